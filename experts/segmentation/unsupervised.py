"""Splits for a glossary that has no marks."""

import random
from collections import Counter

from experts.segmentation.splitter import Split

# Morfessor is slow, so it sees the commonest words and the boundary classifier does the rest.
_MOST_WORDS, _LONGEST_WORD, _EPOCHS = 8000, 40, 3


def discover_splits(counts: Counter[str], seed: int) -> dict[str, Split]:
    """Morfessor Baseline on word types."""
    import morfessor

    words = [word for word, _ in counts.most_common() if len(word) <= _LONGEST_WORD][:_MOST_WORDS]
    if not words:
        return {}
    morfessor.utils.show_progress_bar = False
    outer_state = random.getstate()
    random.seed(seed)  # Morfessor shuffles with the global generator
    try:
        model = morfessor.BaselineModel()
        model.load_data([(1, word) for word in words])
        model.train_batch(max_epochs=_EPOCHS)
    finally:
        random.setstate(outer_state)
    return {word: tuple(model.segment(word)) for word in words}
