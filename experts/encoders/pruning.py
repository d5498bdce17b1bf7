"""Dropping a backbone's tokens of scripts that a glossary does not use.

A dropped token holds a letter of such a script, so any other text is tokenized as before.
"""

import json
from collections.abc import Collection
from typing import Any

import torch
from torch import nn

from experts.quantization.layers import PackedEmbedding
from experts.text.scripts import other_scripts


def dropped_scripts(model: Any) -> set[str]:
    return set(getattr(model.config, "dropped_scripts", ()))


def drop_scripts(tokenizer: Any, model: Any, kept_scripts: Collection[str]) -> Any:
    """Shrink the model's embedding table in place, and return the tokenizer that goes with it."""
    table = model.get_input_embeddings()
    if not tokenizer.is_fast or type(table) not in (nn.Embedding, PackedEmbedding):
        return tokenizer
    backend, kept, dropped = tokenizer.backend_tokenizer, [], set()
    added, decoder = backend.get_added_tokens_decoder(), backend.decoder
    for token, row in backend.get_vocab().items():
        scripts = other_scripts(decoder.decode([token]) if decoder else token)
        if row in added or not (lost := scripts.difference(kept_scripts)):
            kept.append(row)
        else:
            dropped |= lost
    if not dropped:
        return tokenizer

    renumbered = {old: new for new, old in enumerate(sorted(kept))}
    rows = torch.tensor(list(renumbered), device=model.device)
    padding = renumbered.get(table.padding_idx)
    if isinstance(table, PackedEmbedding):
        model.set_input_embeddings(PackedEmbedding(table.packed.select(rows), padding))
    else:
        smaller = nn.Embedding.from_pretrained(table.weight[rows], padding_idx=padding)
        model.set_input_embeddings(smaller)
    special = {
        key: renumbered.get(row) if isinstance(row, int) else None
        for key, row in model.config.to_dict().items()
        if key.endswith("_token_id")
    }
    scripts = dropped | dropped_scripts(model)
    model.config.update({**special, "vocab_size": len(rows), "dropped_scripts": sorted(scripts)})
    return _renumber(tokenizer, renumbered)


def _renumber(tokenizer: Any, renumbered: dict[int, int]) -> Any:
    from tokenizers import Tokenizer
    from tokenizers.processors import TemplateProcessing
    from transformers import PreTrainedTokenizerFast

    stored = json.loads(tokenizer.backend_tokenizer.to_str())
    model = stored["model"]
    if model["type"] == "Unigram":
        model["vocab"] = [entry for row, entry in enumerate(model["vocab"]) if row in renumbered]
        model["unk_id"] = renumbered.get(model["unk_id"])
    else:
        vocabulary = {t: renumbered[row] for t, row in model["vocab"].items() if row in renumbered}
        model["vocab"] = vocabulary
    if model["type"] == "BPE":
        mark = len(model["continuing_subword_prefix"] or "")
        model["merges"] = [
            (left, right)
            for left, right in model["merges"]
            if {left, right, left + right[mark:]} <= vocabulary.keys()
        ]
    for token in stored["added_tokens"]:
        token["id"] = renumbered[token["id"]]
    smaller = Tokenizer.from_str(json.dumps(stored | {"padding": None, "truncation": None}))

    # Each kind of post-processor holds token numbers in its own way, so it is made anew.
    example = tokenizer("a", return_special_tokens_mask=True)
    marks = example["special_tokens_mask"]
    tokens = tokenizer.convert_ids_to_tokens(example["input_ids"])
    before, after = tokens[: marks.index(0)], tokens[len(marks) - marks[::-1].index(0) :]
    smaller.post_processor = TemplateProcessing(
        [*before, "$A", *after],
        special_tokens=[(token, smaller.token_to_id(token)) for token in {*before, *after}],
    )
    return PreTrainedTokenizerFast(tokenizer_object=smaller, **tokenizer.special_tokens_map)
