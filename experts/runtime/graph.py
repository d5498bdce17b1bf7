"""An exported network, run by onnxruntime."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import batched
from typing import Any

import numpy as np

from experts.matching.sparse import Floats
from experts.runtime.files import Content
from experts.runtime.threads import cores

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
        # This counts one caller. The last core is for the other experts, or for a second caller.
        options.intra_op_num_threads = max(1, cores() - 1)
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
        parts = [
            [*rows]
            for length in sorted(groups, reverse=True)
            for rows in batched(groups[length], max(1, _TOKENS_AT_ONCE // length), strict=False)
        ]

        def run(rows: list[int]) -> None:
            (found[rows],) = session.run(None, inputs(rows, lengths[rows[0]]))

        session = self._session
        with ThreadPoolExecutor(min(2, cores())) as callers:
            list((callers.map if len(parts) > 1 else map)(run, parts))
        return found
