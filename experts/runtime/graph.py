"""An exported network, run by onnxruntime."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from experts.matching.sparse import Floats
from experts.runtime.files import Content

GRAPH = "runtime.onnx"
_TOKENS_AT_ONCE = 512


class Graph:
    """Its inputs are [texts, tokens, ...] with no padding, and its output is [texts, dimension]."""

    def __init__(self, stored: Content | bytes) -> None:
        self.stored = stored

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        threads = os.environ.get("OMP_NUM_THREADS", "")
        options.intra_op_num_threads = int(threads) if threads.isdecimal() else 0
        # Waiting threads would spin on the cores that the other experts are using.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        return onnxruntime.InferenceSession(bytes(self.stored), options, ["CPUExecutionProvider"])

    def __call__(
        self,
        lengths: Sequence[int],
        inputs: Callable[[list[int], int], dict[str, Floats]],
        dimension: int,
    ) -> Floats:
        """`inputs` gets rows of one length, and that length. A text of no tokens gives zeros."""
        found, groups = np.zeros((len(lengths), dimension), np.float32), defaultdict(list)
        for row, length in enumerate(lengths):
            groups[length].append(row)
        groups.pop(0, None)
        for length, rows in groups.items():
            size = max(1, _TOKENS_AT_ONCE // length)
            for start in range(0, len(rows), size):
                own = rows[start : start + size]
                (found[own],) = self._session.run(None, inputs(own, length))
        return found
