"""llama.cpp with its default settings: its programs on PATH, and its source in LLAMA_CPP."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import torch
from gguf import GGUFReader

from benchmarks.processes import measure_command
from moe.errors import MoeError

WEIGHTS = {"float32": "F32", "q8": "Q8_0", "q6": "Q6_K", "q5": "Q5_0", "q4": "Q4_0"}
CACHES = {"float16": "f16", "q8": "q8_0", "q5": "q5_0", "q4": "q4_0"}


def gguf_file(backbone: Path, level: str, folder: Path) -> Path:
    path = folder / f"{WEIGHTS[level]}.gguf"
    if path.exists():
        return path
    converter = Path(os.environ.get("LLAMA_CPP", ""), "convert_hf_to_gguf.py")
    if not converter.is_file() or not shutil.which("llama-quantize"):
        raise MoeError("put llama.cpp's programs on PATH, and set LLAMA_CPP to its source folder")
    folder.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    if level == "float32":
        _run(sys.executable, converter, backbone, "--outtype", "f32", "--outfile", partial)
    else:
        _run("llama-quantize", gguf_file(backbone, "float32", folder), partial, WEIGHTS[level])
    return partial.rename(path)


def weights(path: Path) -> tuple[int, int]:
    """Their bytes and their number."""
    tensors = GGUFReader(path).tensors
    return sum(int(t.n_bytes) for t in tensors), sum(int(t.n_elements) for t in tensors)


def measure(path: Path, tokens: int, run: int, singles: int, cache: str) -> dict[str, Any]:
    """It allocates and clears its whole cache at the start, and here reads `run` tokens."""
    cost, printed = measure_command(
        *("llama-batched-bench", "-m", str(path), "-c", str(tokens), *_settings(cache)),
        *("-npp", str(run - singles), "-ntg", str(singles), "-npl", "1"),
        *("--output-format", "jsonl", "--verbosity", "4"),
        stderr=subprocess.STDOUT,
    )
    speeds = json.loads(_found(r'(\{"n_kv_max.*\})', printed))
    return {
        "peak MB": cost["peak MB"],
        "cache MB": float(_found(r"KV buffer size = +([\d.]+) MiB", printed)) * 2**20 / 1e6,
        "prefill tokens/s": speeds["speed_pp"] if run == tokens else None,
        "single tokens/s": speeds["speed_tg"] if run == tokens else None,
    }


def perplexity(path: Path, text: Path, window: int, windows: int, cache: str) -> float:
    """Of the second half of each window."""
    options = ("-c", str(window), "--chunks", str(windows), *_settings(cache))
    printed = _run("llama-perplexity", "-m", path, "-f", text, *options)
    return float(_found(r"Final estimate: PPL = ([\d.]+)", printed))


def version() -> str:
    return _found(r"version: (.*)", _run("llama-perplexity", "--version"))


def _settings(cache: str) -> tuple[str, ...]:
    return ("-ctk", CACHES[cache], "-ctv", CACHES[cache], "-t", str(torch.get_num_threads()))


def _run(*command: str | Path) -> str:
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    )
    if done.returncode:
        raise MoeError(f"{command[0]} failed: {done.stdout[-500:]}")
    return done.stdout


def _found(pattern: str, printed: str) -> str:
    if not (match := re.search(pattern, printed)):
        raise MoeError(f"llama.cpp printed nothing like {pattern}: {printed[-500:]}")
    return match[1]
