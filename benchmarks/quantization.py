"""`base` at every level, and its rounding beside GGUF's: python -m benchmarks.quantization"""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from gguf import GGMLQuantizationType, quants
from safetensors.torch import load_file

from benchmarks.accuracy import lead
from benchmarks.memory.subjects import backbone
from benchmarks.models import trained
from benchmarks.processes import measure_process
from benchmarks.reporting import CACHE, print_table, save_results, share
from benchmarks.speed.queries import asked, peer_folder, time_model, time_peer
from benchmarks.tasks import descriptions
from experts.quantization.layers import weight_bytes
from experts.quantization.levels import BITS, BLOCK
from experts.quantization.matrix import PackedMatrix
from moe import ReverseDictionary
from moe.storage.manifest import folder_bytes

_GGUF = {"q8": "Q8_0", "q5": "Q5_0", "q4": "Q4_0"}  # gguf-py cannot write Q6_K


def rounding(path: Path) -> dict[str, dict[str, float]]:
    """Each level's bits a weight and relative error, over all matrices of a model."""
    matrices = [m.float() for m in load_file(path).values() if m.ndim == 2 and m.shape[1] >= BLOCK]
    whole = np.linalg.norm([float(matrix.norm()) for matrix in matrices])
    found = {}
    for level in BITS:
        size, ours, theirs = 0, [], []
        for matrix in matrices:
            size += weight_bytes(packed := PackedMatrix.of(matrix, level))
            ours.append(float(torch.dist(packed[:], matrix)))
            if level in _GGUF:
                kind = GGMLQuantizationType[_GGUF[level]]
                restored = quants.dequantize(quants.quantize(matrix.numpy(), kind), kind)
                theirs.append(float(torch.dist(torch.from_numpy(restored), matrix)))
        bits = 8 * size / sum(matrix.numel() for matrix in matrices)
        found[str(level)] = {"bits": bits, "error": float(np.linalg.norm(ours) / whole)}
        if theirs:
            found[level]["GGUF's error"] = float(np.linalg.norm(theirs) / whole)
            found[level]["worst ratio"] = float(np.max(np.divide(ours, theirs)))
    return found


def levels() -> dict[str, dict[str, Any]]:
    task = descriptions()
    queries = asked(task)
    results: dict[str, dict[str, Any]] = {}
    for preset, chosen in (("base", list(BITS)), ("fast", ["q5"])):
        source = trained(task, preset)
        whole = np.array(ReverseDictionary.load(source).evaluate(task.queries).ranks)
        for level in (None, *chosen):
            folder, ranks, row = source, whole, {}
            if level:
                folder = CACHE / f"quantized-{preset}-{level}"
                options = ["--model", str(source), "--level", level, "--out", str(folder)]
                row["quantizing"] = measure_process(
                    "-m", "moe", "quantize", *options, "--overwrite"
                )
                ranks = np.array(ReverseDictionary.load(folder).evaluate(task.queries).ranks)
                row["change at 10"] = vars(lead(ranks, whole, 10))
            accuracy = {f"acc@{rank}": float(np.mean(ranks <= rank)) for rank in (1, 10)}
            figures = {"MB on disk": folder_bytes(folder) / 1e6, **time_model(folder, *queries)}
            results[f"{preset}, {level or 'float32'}"] = figures | accuracy | row
    peer = "sentence-transformers"
    folder = peer_folder(peer, "physics", task.indexed)
    results[peer] = {"MB on disk": folder_bytes(folder) / 1e6, **time_peer(peer, folder, *queries)}
    return results


def main() -> None:
    systems = levels()
    tuned = trained(descriptions(), "base") / "experts/pretrained/backbone"
    sources = {"MiniLM": tuned, "SmolLM2": backbone()}
    errors = {name: rounding(folder / "model.safetensors") for name, folder in sources.items()}
    save_results("quantization", {"systems": systems, "rounding": errors})

    costs = ("MB on disk", "peak MB", "median ms", "batch ms", "seconds")
    rows = []
    for name, own in systems.items():
        accuracy = [share(own[key]) if key in own else "" for key in ("acc@1", "acc@10")]
        change = [100 * value for value in own.get("change at 10", {}).values()]
        paired = "{:+.1f} ({:+.1f} to {:+.1f})".format(*change) if change else ""
        rows.append([name, *(f"{own[key]:,.1f}" for key in costs), *accuracy, paired])
    header = ["Disk, MB", "Memory, MB", "One query, ms", "In a batch", "Whole process, s"]
    print_table(["Model", *header, "At 1", "At 10", "Change at 10, points"], rows)
    forms = {"bits": ".2f", "error": ".4f", "GGUF's error": ".4f", "worst ratio": ".2f"}
    rows = [
        [
            f"{name}, {level}",
            *(format(own[k], form) if k in own else "" for k, form in forms.items()),
        ]
        for name, found in errors.items()
        for level, own in found.items()
    ]
    print_table(["Model", "Bits a weight", "Error", "GGUF's error", "Worst matrix, ratio"], rows)


if __name__ == "__main__":
    main()
