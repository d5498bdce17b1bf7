"""Sharing the cores between numpy and exported networks.

The idle threads of either spin, so more threads than cores make an answer slower than one would.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import psutil
from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_limits: list[Any] = []  # the first knows how many threads there were


@cache
def cores() -> int:
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(asked):
        return int(asked)
    allowed = os.process_cpu_count() or 1
    return min(allowed, psutil.cpu_count(logical=False) or allowed)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit holds for the whole process, so the last thread to leave lifts it."""
    with _lock:
        _limits.append(_blas().limit(limits=1))
    try:
        yield
    finally:
        with _lock:
            _limits.pop().restore_original_limits()
