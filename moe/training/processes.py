"""Indexing under `accelerate launch`: every process encodes its share of the texts."""

import atexit
import os
from collections.abc import Sequence
from datetime import timedelta
from functools import cache
from typing import Any

import numpy as np

from experts.matching.fields import Embed, Spread
from experts.matching.sparse import Floats

PATIENCE = timedelta(hours=6)  # of the other processes, while the main one works alone


@cache
def launched() -> Any:
    """accelerate's state, if this is one of several processes."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        return None
    from accelerate import PartialState
    from accelerate.utils import parse_flag_from_env

    state = PartialState(parse_flag_from_env("ACCELERATE_USE_CPU"), timeout=PATIENCE)
    atexit.register(state.destroy_process_group)  # not sooner: a script may go on
    return state if state.num_processes > 1 else None


def spread() -> Spread | None:
    """All processes must call it with the same texts."""
    if not (state := launched()):
        return None
    from accelerate.utils import gather_object

    def together(embed: Embed, texts: Sequence[str]) -> Floats:
        count, own = state.num_processes, texts[state.process_index :: state.num_processes]
        dealt = np.argsort(np.arange(len(texts)) % count, stable=True)
        return np.concatenate(gather_object([embed(own)] if own else []))[dealt.argsort()]

    return together
