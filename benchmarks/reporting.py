"""Where data and results are, and the forms that results take."""

import argparse
import json
import os
import platform
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from moe.errors import MoeError

DATA = Path(__file__).parent / "data"
CACHE = Path(__file__).parent / "cache"
RESULTS = Path(__file__).parent / "results"


def data_folder() -> Path:
    if "MOE_DATA" not in os.environ:
        raise MoeError("set MOE_DATA to the folder that holds descriptions/, english/ and physics/")
    return Path(os.environ["MOE_DATA"])


def asked_parts(description: str, known: Sequence[str]) -> Sequence[str]:
    """Those that the command line names, or all."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(known))
    asked: Sequence[str] = parser.parse_args().parts or known
    if unknown := set(asked) - set(known):
        parser.error(f"no part {', '.join(sorted(unknown))}; choose from {', '.join(known)}")
    return asked


def save_results(name: str, results: dict[str, Any]) -> None:
    RESULTS.mkdir(exist_ok=True)
    machine = {
        "cores": os.cpu_count(),
        "architecture": platform.machine(),
        "python": platform.python_version(),
        **{name: version(name) for name in ("torch", "transformers", "sentence-transformers")},
    }
    text = json.dumps({"machine": machine, **results}, ensure_ascii=False, indent=1)
    (RESULTS / f"{name}.json").write_text(text + "\n", "utf-8")


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """In Markdown, as docs/results.md has it."""
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(row) + " |")
    print()


def share(value: float) -> str:
    return f"{value:.3f}".removeprefix("0")
