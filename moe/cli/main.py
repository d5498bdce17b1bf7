"""The `moe` command's entry point: messages and exit codes."""

import logging
import os
import sys
from collections.abc import Sequence

from moe.cli.parser import build_parser
from moe.errors import MoeError


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    log, handler = logging.getLogger("moe"), logging.StreamHandler()
    quiet = arguments.quiet or os.environ.get("RANK", "0") != "0"
    log.setLevel(logging.ERROR if quiet else logging.INFO)
    log.addHandler(handler)
    log.propagate = False
    if hasattr(sys.stdout, "reconfigure"):  # a Windows pipe would otherwise refuse Cyrillic
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        from moe.cli.commands import COMMANDS

        COMMANDS[arguments.command](arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (MoeError, OSError) as error:
        print(f"moe: {' '.join(str(error).split())}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        if arguments.command == "serve":
            return 0
        resume = "; the same command resumes it" if arguments.command == "train" else ""
        print(f"moe: interrupted{resume}", file=sys.stderr)
        return 130
    finally:
        log.removeHandler(handler)
        log.setLevel(logging.NOTSET)
        log.propagate = True
    return 0
