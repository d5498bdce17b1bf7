"""One measurement, as a process of its own: FOLDER SYSTEM TEXT TOKENS CACHE DEVICE

It imports only what answering needs, and prints its figures as JSON.
"""

import json
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from experts.context.prefill import Context
from experts.encoders.encoder import Encoder
from experts.encoders.pretrained import PretrainedEncoder
from experts.encoders.small import SmallEncoder
from experts.lexicon import Lexicon
from experts.loading import load_expert
from experts.matching.dense import DenseExpert
from experts.quantization.blockwise import encode
from experts.quantization.layers import weight_bytes
from experts.quantization.levels import parse_level
from moe import ReverseDictionary
from moe.config import Config
from moe.mixture.gate_tokens import gate_tokens

SYSTEMS = {"expert": ["subword"], "pair": ["word", "subword"], "mixture": []}
REALLY_RUN, SINGLES = 8192, 8  # tokens; the last few are read one at a time


def load(folder: Path, system: str, text: str, device: str) -> tuple[Any, list[str]]:
    """The experts by name, with whatever else the system holds, and the names of those that run."""
    if names := SYSTEMS[system]:
        config = Config.model_validate_json((folder / "config.json").read_bytes())
        lexicon = Lexicon.load(folder / "lexicon")
        experts = {
            n: load_expert(config.experts[n], lexicon, folder / "experts" / n, device)
            for n in names
        }
        return (experts, None), names
    dictionary = ReverseDictionary.load(folder, device)
    mixture = dictionary.mixture
    tokens = gate_tokens([text], mixture.gate_tokens, mixture.lexicon)
    _, gates = mixture.router.route(tokens, np.zeros(1, "f"))
    picked = [name for name, gate in zip(mixture.experts, gates[0], strict=True) if gate > 0]
    return (mixture.experts, dictionary), picked


def model_and_chunks(encoder: Encoder, text: str, sizes: list[int]) -> tuple[Any, Iterable[Tensor]]:
    if isinstance(encoder, PretrainedEncoder):
        tokens = torch.tensor([encoder.tokenizer.encode(text)], device=encoder.model.device)
        return encoder.model, tokens[:, : sum(sizes)].split(sizes, 1)
    assert isinstance(encoder, SmallEncoder) and encoder.body
    lemmas, body = iter(encoder.vocabulary.lexicon.lemmas(text)), encoder.body
    words = (encoder.embed_words([next(lemmas) for _ in range(size)]) for size in sizes)
    return body.decoder, (body.inward(own.to(encoder.rarity.device))[None] for own in words)


def stores(context: Context) -> list[Tensor]:
    found = (store for layer in context.layers for store in layer.stores)
    return [t for own in found for t in ([own] if isinstance(own, Tensor) else own.parameters())]


def fill(context: Context, length: int) -> None:
    """Repeat what has been read, as if the text had gone on."""
    step = context.length
    for store in stores(context):
        for start in range(step, length, step):
            store[start : start + step] = store[: min(step, len(store) - start)]
    context.length = length


@torch.inference_mode()
def measure(
    folder: Path, system: str, text: str, tokens: int, cache: str, device: str
) -> dict[str, Any]:
    (experts, _held), running = load(folder, system, text, device)
    encoders = {n: own.encoder for n, own in experts.items() if isinstance(own, DenseExpert)}
    for encoder in encoders.values():  # weights are mapped from their file; count them all
        for parameter in encoder.parameters():
            parameter.max()
    level = None if cache == "float16" else parse_level(cache)
    if level:
        encode(torch.ones(1, 1, device=device), level)  # so that no import is timed
    contexts, seconds = [], {"prefill": 0.0, "singles": 0.0}
    for name in running:
        chunk, prefill = encoders[name].config.prefill_tokens, tokens - SINGLES
        sizes = [min(chunk, prefill - start) for start in range(0, prefill, chunk)]
        if filled := tokens > REALLY_RUN:
            sizes = [sizes[0], sizes[-1]]
        model, chunks = model_and_chunks(encoders[name], text, sizes + [1] * SINGLES)
        context = Context(model, tokens, level)
        contexts.append(context)  # all stay, as they would to go on with the text
        for step, inputs in enumerate(chunks):
            if filled and step == 1:
                fill(context, prefill - sizes[1])
            started = time.perf_counter()
            if not context.read(inputs).isfinite().all():  # this also waits for a GPU
                raise ArithmeticError(f"{name} gave no numbers at token {context.length}")
            seconds["prefill" if step < len(sizes) else "singles"] += time.perf_counter() - started
        assert context.length == tokens
    figures = {
        "ran": running,
        "weights MB": sum(map(weight_bytes, encoders.values())) / 1e6,
        "cache MB": sum(store.nbytes for own in contexts for store in stores(own)) / 1e6,
        "prefill tokens/s": None if filled else prefill / seconds["prefill"],
        "single tokens/s": SINGLES / seconds["singles"],
    }
    if device != "cpu":
        figures["peak MB"] = torch.cuda.max_memory_allocated() / 1e6
    return figures


if __name__ == "__main__":
    folder, system, path, tokens, cache, device = sys.argv[1:]
    text = Path(path).read_text("utf-8")
    print(json.dumps(measure(Path(folder), system, text, int(tokens), cache, device)))
