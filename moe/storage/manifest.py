"""A model folder's format version and checksums."""

import hashlib
import json
import os
import re
from importlib.metadata import version
from pathlib import Path

import xxhash

from moe.errors import MoeError
from moe.storage.atomic import restore, write_file

FORMAT = 7
MANIFEST, INDEX, SWITCH, LOCK = "manifest.json", "index", "switch", ".lock"
# What an edit that was killed may leave behind.
LEFT_OVER = re.compile(
    rf"\.?{INDEX}(?:-[0-9a-f]{{8}}(?:\.[0-9a-f]{{8}}\.partial)?)?|{MANIFEST}\.partial"
)


def write_manifest(folder: Path, index: str | None = None) -> None:
    """With `index`, that subfolder takes the place of the index, and the rest stays as listed."""
    kept = {n: own for n, own in _files(folder).items() if not n.startswith(INDEX)} if index else {}
    files = {
        path.relative_to(folder).as_posix(): _checksum(path)
        for path in sorted((folder / (index or "")).rglob("*"))
        if path.is_file()
    }
    manifest = {"format": FORMAT, "morphemoe": version("morphemoe"), "files": kept | files}
    write_file(folder / MANIFEST, [json.dumps(manifest, indent=1).encode()])


def index_of(folder: Path) -> Path:
    """The subfolder that holds the index. Each edit makes a new one."""
    listed = (name.partition("/")[0] for name in _files(folder) if name.startswith(INDEX))
    return folder / next(listed, INDEX)


def verify(folder: Path, within: str = "") -> None:
    """Refuse a folder that is not a whole model of a known format. `within` is a part to check."""
    for name, checksum in _files(folder).items():
        path = folder / name
        if name.startswith(within) and (not path.is_file() or _checksum(path) != checksum):
            fault = "has changed" if path.is_file() else "is missing"
            raise MoeError(f"{folder}: damaged model, {name} {fault}; copy or train it again")


def check_single(folder: Path) -> None:
    if (folder / SWITCH).is_dir():
        raise MoeError(
            f"{folder}: has several pairs, and this takes a model of one; "
            "'moe route MODEL --pair NAME --out DIR' makes that"
        )


def check_destination(folder: Path, overwrite: bool) -> None:
    """Refuse, before any work, a place where saving would fail or destroy something."""
    restore(folder)
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        if not (folder / MANIFEST).is_file():
            raise MoeError(f"{folder}: exists and is not a model; choose another --out")
        if not overwrite:
            raise MoeError(f"{folder}: already holds a model; choose another --out or --overwrite")
        own = {MANIFEST, LOCK, "README.md", ".DS_Store", *_files(folder)}
        found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
        current = index_of(folder).name
        found = (p for p in found if p.parts[0] == current or not LEFT_OVER.fullmatch(p.parts[0]))
        if other := next((path for path in found if path.as_posix() not in own), None):
            raise MoeError(f"{folder}: {other} is not part of the model; move it out first")
    if folder.resolve() == Path.cwd():
        raise MoeError(f"{folder}: is the current folder; give --out a folder of its own")
    parent = next(path for path in folder.resolve().parents if path.exists())
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise MoeError(f"{folder}: cannot write in {parent}; choose another --out")


def folder_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def _files(folder: Path) -> dict[str, str]:
    restore(folder)
    if not (folder / MANIFEST).is_file():
        cause = f"not a model folder (no {MANIFEST})" if folder.exists() else "no such folder"
        raise MoeError(f"{folder}: {cause}; 'moe train GLOSSARY --out DIR' makes a model")
    try:
        manifest = json.loads((folder / MANIFEST).read_text("utf-8"))
        if manifest["format"] > FORMAT:
            raise MoeError(f"{folder}: saved in format {manifest['format']}; upgrade morphemoe")
        files = dict(manifest["files"])
        if any(Path(name).is_absolute() or ".." in Path(name).parts for name in files):
            raise ValueError("a path leaves the folder")
    except (ValueError, KeyError, TypeError) as error:
        raise MoeError(
            f"{folder}: damaged model, {MANIFEST} is unreadable; copy it again"
        ) from error
    return files


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()
