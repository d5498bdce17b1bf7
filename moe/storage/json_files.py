"""A model's JSON files."""

import json
from pathlib import Path
from typing import Any


def write_json(path: Path, content: Any, indent: int | None = None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(json.dumps(content, ensure_ascii=False, indent=indent).encode())


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())
