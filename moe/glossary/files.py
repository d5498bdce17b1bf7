"""Users' files as text."""

import zipfile
from contextlib import suppress
from pathlib import Path

from chardet import EncodingEra, detect

from moe.errors import MoeError

MAX_FILE_BYTES = 200 << 20


def detect_encoding(content: bytes) -> str | None:
    """None for what is not text."""
    found = detect(content, encoding_era=EncodingEra.MODERN_WEB, max_bytes=len(content) + 1)
    return found["encoding"]


def check_size(path: Path, limit: int) -> None:
    """A workbook is an archive, and counts at its unpacked size."""
    size = path.stat().st_size
    with suppress(zipfile.BadZipFile):
        if path.is_file() and size <= limit:
            with zipfile.ZipFile(path) as archive:
                size = sum(own.file_size for own in archive.filelist)
    if size > limit:
        raise MoeError(f"{path}: larger than the limit of {limit >> 20} MB; split it")


def read_bytes(path: Path) -> bytes:
    try:
        check_size(path, MAX_FILE_BYTES)
        return path.read_bytes()
    except OSError as error:
        raise MoeError(f"{path}: {error.strerror}; check the path") from error


def read_text(path: Path) -> str:
    """A text file in whatever encoding it was saved, with plain line ends."""
    content = read_bytes(path)
    if (encoding := detect_encoding(content)) is None:
        raise MoeError(f"{path}: not a text file; save it as UTF-8 text")
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        raise MoeError(f"{path}: damaged text at byte {error.start}; save it as UTF-8") from error
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise MoeError(f"{path}: the file is empty")
    return text
