"""The word2vec file format, as text or binary and gzipped or not. GloVe's has no header."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from moe.errors import MoeError
from moe.glossary.files import detect_encoding

Vectors = NDArray[np.float32]
_File = gzip.GzipFile | io.BufferedReader

_HEADER = re.compile(r"\s*(\d+)\s+(\d+)\s*")
_SAMPLE_BYTES, _ROWS_AT_ONCE = 4 << 20, 10_000


def read_word2vec(path: Path) -> tuple[list[str], Vectors]:
    """It is binary if its name ends in `.bin` or `.bin.gz`."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            rows = list(_binary(file, path) if _is_binary(path) else _text(file, path))
    except (OSError, EOFError, zlib.error) as error:
        raise MoeError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    except UnicodeDecodeError as error:
        raise MoeError(f"{path}: damaged text; save it as UTF-8") from error
    if not rows:
        raise MoeError(f"{path}: holds no vectors")
    words, vectors = [word for word, _ in rows], np.stack([vector for _, vector in rows])
    if not (finite := np.isfinite(vectors).all(1)).all():
        raise MoeError(f"{path}: the vector of '{words[finite.argmin()]}' is not finite")
    return words, vectors


def word2vec_chunks(words: Sequence[str], vectors: Vectors, path: Path) -> Iterator[bytes]:
    """The content for a file of this name."""
    pack = gzip.compress if path.suffix.lower() == ".gz" else bytes
    yield pack(f"{len(words)} {vectors.shape[1]}\n".encode())
    form, binary = " ".join(["%.6g"] * vectors.shape[1]).encode(), _is_binary(path)
    for start in range(0, len(words), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        yield pack(
            b"".join(
                b"%s %s\n"
                % (
                    "_".join(word.split()).encode(),
                    vector.astype("<f4").tobytes() if binary else form % tuple(vector.tolist()),
                )
                for word, vector in zip(words[rows], vectors[rows], strict=True)
            )
        )


def _is_binary(path: Path) -> bool:
    return path.name.lower().endswith((".bin", ".bin.gz"))


def _text(file: _File, path: Path) -> Iterator[tuple[str, Vectors]]:
    encoding = detect_encoding(file.read(_SAMPLE_BYTES) + file.readline())
    if encoding is None:
        raise MoeError(f"{path}: not a text file; the name of a binary one must end in .bin")
    file.seek(0)
    promised, dimension, count = None, 0, 0
    lines = io.TextIOWrapper(file, "utf-8" if encoding == "ascii" else encoding)
    for number, line in enumerate(lines, 1):
        if not (line := line.replace("\t", " ").strip(" \n\ufeff")):
            continue
        if "  " in line:
            line = re.sub(" +", " ", line)
        if not dimension and (header := _HEADER.fullmatch(line)):
            promised, dimension = int(header[1]), int(header[2])
            continue
        dimension = dimension or max(1, line.count(" "))
        word, *cells = line.rsplit(" ", dimension)
        try:
            if len(cells) < dimension or re.search(r" -?\d*\.\d+$", word):
                raise ValueError
            yield word, np.array(cells, np.float32)
        except ValueError:
            raise MoeError(
                f"{path}:{number}: expected a word and {dimension} numbers, with spaces between"
            ) from None
        count += 1
    if promised not in (None, count):
        raise MoeError(f"{path}: the first line promises {promised} vectors, and there are {count}")


def _binary(file: _File, path: Path) -> Iterator[tuple[str, Vectors]]:
    if not (header := _HEADER.fullmatch(file.readline(100).decode("latin-1"))):
        raise MoeError(f"{path}: not in word2vec's binary format; for fastText use the .vec file")
    content, start, size = file.read(), 0, 4 * int(header[2])
    for row in range(int(header[1])):
        space = content.find(b" ", start)
        if space < 0 or space + 1 + size > len(content):
            raise MoeError(f"{path}: ends after {row} of its {header[1]} vectors; copy it again")
        # The original tool cuts long words off in the middle of a letter.
        word = content[start:space].lstrip(b"\n").decode(errors="replace")
        yield word, np.frombuffer(content, "<f4", size // 4, space + 1)
        start = space + 1 + size
