"""A query as the gate reads it."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from experts.lexicon import Lexicon
from router.gate import MAX_TOKENS, PADDING

_UNKNOWN = PADDING + 1
_RARITIES, _COMMON = 8, 100
VOCABULARY = _UNKNOWN + 1 + _RARITIES + _COMMON


def learn_gate_tokens(entries: Sequence[str], lexicon: Lexicon) -> dict[str, int]:
    """The commonest lemmas have tokens of their own; the rest share one for their frequency.

    The gate has only some thousand queries to learn from, too few to know every word.
    """
    counts = Counter(lemma for entry in entries for lemma in dict.fromkeys(lexicon.lemmas(entry)))
    return {
        lemma: VOCABULARY - 1 - rank
        if rank < _COMMON
        else _UNKNOWN + min(count.bit_length(), _RARITIES)
        for rank, (lemma, count) in enumerate(counts.most_common())
    }


def gate_tokens(
    queries: Sequence[str], tokens: dict[str, int], lexicon: Lexicon
) -> NDArray[np.int64]:
    """[queries, tokens], padded."""
    rows = [
        [tokens.get(lemma, _UNKNOWN) for lemma in lexicon.lemmas(query)[:MAX_TOKENS]] or [_UNKNOWN]
        for query in queries
    ]
    width = max(map(len, rows))
    return np.array([row + [PADDING] * (width - len(row)) for row in rows], np.int64)
