"""Standard input and output."""

import json
import sys
from collections.abc import Iterator
from typing import Any

from moe.errors import MoeError
from moe.glossary.files import MAX_FILE_BYTES

_BYTES_AT_ONCE = 1 << 20


def print_json(content: Any) -> None:
    print(json.dumps(content, ensure_ascii=False))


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
