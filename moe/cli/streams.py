"""The standard streams."""

import json
import logging
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from moe.errors import MoeError
from moe.glossary.files import MAX_FILE_BYTES

log = logging.getLogger("moe")

_BYTES_AT_ONCE = 1 << 20


def print_json(content: Any) -> None:
    print(json.dumps(content, ensure_ascii=False))


def announce(command: str, out: Path) -> None:
    """`command` uses what was saved, and has {} in its place."""
    log.info("Saved. Try: %s", command.format(shlex.quote(str(out))))


def passages() -> Iterator[str]:
    """Whole lines of standard input, as many as have come, with their own line ends."""
    held, line = bytearray(), 1
    while True:
        chunk = sys.stdin.buffer.read1(_BYTES_AT_ONCE)  # type: ignore[union-attr]
        head, end, rest = chunk.rpartition(b"\n") if chunk else (b"", b"", b"")
        if end or not chunk:
            held += head + end
            try:
                if b"\0" in held:  # valid, but a sure sign of UTF-16
                    raise UnicodeDecodeError("utf-8", b"", held.index(0), 0, "")
                yield held.decode()
            except UnicodeDecodeError as error:
                line += held.count(b"\n", 0, error.start)
                raise MoeError(f"line {line} of the input is not UTF-8; save it as UTF-8") from None
            held, line = bytearray(), line + held.count(b"\n")
        if not chunk:
            return
        held += rest
        if len(held) > MAX_FILE_BYTES:
            raise MoeError(f"line {line} is longer than the limit of {MAX_FILE_BYTES >> 20} MB")
