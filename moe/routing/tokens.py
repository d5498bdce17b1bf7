"""Text as the switch reads it: words and their beginnings, which need no pair's lemmatiser."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
import xxhash
from numpy.typing import NDArray

from experts.matching.sparse import Arrays, Floats
from experts.text.normalisation import words
from moe.mixture.documents import Document

_BEGINNINGS = (4, 6)  # letters
TOKENS_A_WORD = 1 + len(_BEGINNINGS)
MOST_WORDS = 64  # of a query
_NOT_IN_A_NAME = 0.25  # the weight of such a word, which tells a writer's style more than a subject


@lru_cache(maxsize=1 << 16)
def _tokens(word: str) -> tuple[int, ...]:
    """Hashes, whose seed tells a beginning from a word that is spelled the same."""
    return tuple(xxhash.xxh32_intdigest(word[: n or None].encode(), n) for n in (0, *_BEGINNINGS))


def _counted(texts: Iterable[str]) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    held = chain.from_iterable({*chain(*map(_tokens, {*words(text)}))} for text in texts)
    return np.unique(np.fromiter(held, np.uint32), return_counts=True)


def count_tokens(documents: Sequence[Document]) -> Arrays:
    """Sorted tokens, how many entries hold each, and whether a name does. The last is none."""
    tokens, counts = _counted(document.text for document in documents)
    named, _ = _counted(name for document in documents for name in document.names)
    return {
        "tokens": np.append(tokens, np.uint32(2**32 - 1)),
        "counts": np.append(counts, 0).astype(np.int32),
        "named": np.append(np.isin(tokens, named), False),
    }


def switch_input(queries: Sequence[str], pairs: Sequence[Arrays]) -> tuple[Floats, Floats, Floats]:
    """What `Switch` takes. A token that no pair knows has no weight."""
    rows = [[*chain(*map(_tokens, words(query)[:MOST_WORDS]))] for query in queries]
    asked = np.full((len(rows), max(map(len, rows))), 2**32 - 1, np.uint32)
    for i, row in enumerate(rows):
        asked[i, : len(row)] = row
    counts, named = np.zeros((*asked.shape, len(pairs)), np.float32), np.zeros(asked.shape, bool)
    for i, own in enumerate(pairs):
        at = own["tokens"].searchsorted(asked)
        at[own["tokens"][at] != asked] = -1
        counts[..., i] = own["counts"][at]
        named |= own["named"][at]
    weights = np.where(named, 1, _NOT_IN_A_NAME) * counts.any(2) / TOKENS_A_WORD
    totals = np.array([1 + own["counts"].sum() for own in pairs], np.float32)
    return counts, weights.astype(np.float32), totals
