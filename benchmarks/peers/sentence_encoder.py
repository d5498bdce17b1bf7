"""sentence-transformers with the backbone of each preset, as published and fully fine-tuned."""

import json
import random
import time
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss
from tqdm import tqdm
from transformers import get_linear_schedule_with_warmup

from benchmarks.peers.fields import Scores, field_scores, first_sentences
from benchmarks.peers.searchers import BACKBONE
from benchmarks.tasks import Task
from experts.matching.sparse import pack_strings, unpack_strings
from moe.training.hardware import cpu_has_bf16

EPOCHS, BATCH, LEARNING_RATE, TRAINING_TOKENS = 3, 64, 1e-4, 64
PEER_COST = "cost.json"
BACKBONES = {"uk": BACKBONE, "en": "sentence-transformers/all-MiniLM-L6-v2"}


def encoder_scores(task: Task, cache: Path, fine_tuned: bool) -> list[Scores]:
    folder = cache / f"{task.trained_on}-{'fine-tuned' if fine_tuned else 'published'}"
    folder.mkdir(parents=True, exist_ok=True)
    started = time.perf_counter()
    if new_model := fine_tuned and not (folder / "model").exists():
        _fine_tune(task).save(str(folder / "model"), create_model_card=False)
    tuned = time.perf_counter() - started
    model = SentenceTransformer(str(folder / "model") if fine_tuned else BACKBONES[task.language])
    stored, vectors = folder / "vectors.npz", {}
    if stored.exists():
        with np.load(stored) as arrays:
            vectors = dict(zip(unpack_strings(arrays["texts"]), arrays["vectors"], strict=True))

    def encode(texts: list[str]) -> Scores:
        if new := sorted(set(texts) - vectors.keys()):
            encoded = model.encode(new, normalize_embeddings=True, show_progress_bar=True)
            vectors.update(zip(new, encoded, strict=True))
            np.savez(stored, texts=pack_strings(vectors), vectors=list(vectors.values()))
        return np.stack([vectors[text] for text in texts])

    queries = encode([query.description for query in task.queries])
    # A WordNet word's whole text is only its glosses in a row, which are scored one by one.
    scores = field_scores(task, lambda texts: queries @ encode(texts).T, task.language != "en")
    if new_model:
        seconds = {"MiniLM fine-tuned": tuned, "and its index": time.perf_counter() - started}
        (folder / PEER_COST).write_text(json.dumps({k: {"seconds": s} for k, s in seconds.items()}))
    return scores


def _fine_tune(task: Task) -> SentenceTransformer:
    """First sentence -> term with in-batch negatives, in batches of like length to save padding."""
    torch.manual_seed(0)
    generator = random.Random(0)
    model = SentenceTransformer(BACKBONES[task.language])
    longest, model.max_seq_length = model.max_seq_length, TRAINING_TOKENS
    pairs = [(first, c.term) for c in task.training.concepts for first in first_sentences(c)[:1]]
    length = {text: len(model.tokenizer.tokenize(text)) for text, _ in pairs}
    batches = []
    for _ in range(EPOCHS):
        pairs.sort(key=lambda pair: length[pair[0]] + generator.uniform(0, 4))
        epoch = [pairs[start : start + BATCH] for start in range(0, len(pairs), BATCH)]
        batches += generator.sample(epoch, len(epoch))

    loss = MultipleNegativesRankingLoss(model)
    optimiser = torch.optim.AdamW(model.parameters(), LEARNING_RATE, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, len(batches) // 10, len(batches))
    model.train()
    if cpu_has_bf16():  # as Morphemoe's own training does, for speed
        model[0].auto_model.set_attn_implementation("eager")
    for batch in tqdm(batches, desc="fine-tuning the peer"):
        sides = [model.preprocess(list(side)) for side in zip(*batch, strict=True)]
        on_device = [
            {k: v.to(model.device) if torch.is_tensor(v) else v for k, v in side.items()}
            for side in sides
        ]
        with torch.autocast(model.device.type, torch.bfloat16, enabled=cpu_has_bf16()):
            value = loss(on_device, None)
        value.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    model.max_seq_length = longest
    model[0].auto_model.set_attn_implementation("sdpa")
    return model.eval()
