"""What each level of weights and of cache costs: python -m benchmarks.memory.perplexity"""

import math
from typing import Any

import torch
from torch import Tensor

from benchmarks.memory import subjects
from benchmarks.memory.series import level_of
from benchmarks.peers import llama_cpp
from benchmarks.reporting import print_table, save_results
from experts.context.prefill import Context
from experts.encoders.backbone import load_backbone
from experts.quantization.levels import Quantization

_WINDOW, _WINDOWS = 1024, 12


@torch.inference_mode()
def perplexity(model: Any, tokens: Tensor, cache: Quantization | None) -> float:
    """As llama.cpp measures it: each window's second half, given all before it."""
    assert model.config.tie_word_embeddings
    head, losses = model.get_input_embeddings().weight, []
    for window in tokens[: _WINDOW * _WINDOWS].view(_WINDOWS, 2, -1):
        context = Context(model, _WINDOW, cache)
        _, states = (context.read(half[None])[0] for half in window)
        losses.append(float(torch.nn.functional.cross_entropy(states[:-1] @ head.T, window[1, 1:])))
    return math.exp(sum(losses) / len(losses))


def main() -> None:
    text, rows = subjects.text(), []
    for weights in llama_cpp.WEIGHTS:
        backbone = str(subjects.backbone())
        tokenizer, model = load_backbone(backbone, level_of(weights), torch.device("cpu"))
        tokens = torch.tensor(tokenizer.encode(text.read_text("utf-8")))
        for cache in llama_cpp.CACHES if weights == "float32" else ["float16"]:
            ours = perplexity(model, tokens, level_of(cache))
            theirs = llama_cpp.perplexity(subjects.gguf(weights), text, _WINDOW, _WINDOWS, cache)
            rows.append([weights, cache, f"{ours:.2f}", f"{theirs:.2f}"])
    header = ["Weights", "Cache", "Morphemoe", "llama.cpp"]
    found = [dict(zip(header, [*row[:2], *map(float, row[2:])], strict=True)) for row in rows]
    save_results("perplexity", {"window": _WINDOW, "windows": _WINDOWS, "perplexity": found})
    print_table(header, rows)


if __name__ == "__main__":
    main()
