"""The evidence that a match needs, which each glossary derives from its own held-out text."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from experts.matching.fields import Spread
from moe.coining.generator import restocked
from moe.glossary.concept import Concept
from moe.glossary.names import NameTable
from moe.mixture.documents import Document
from moe.mixture.exporting import with_runners
from moe.mixture.indexing import build_index
from moe.mixture.mixture import Index, Mixture, Thresholds
from moe.mixture.scoring import Scorer
from moe.training.holdout import Holdout, hold_out

_REFUSED_SHARE = 0.05
_FEWEST, _FEWEST_FOR_OVERLAP = 20, 5  # descriptions; a median needs fewer than a tail does
_SHARE_OF_USUAL_OVERLAP = 0.5
_MOST_CONCEPTS = 150_000  # that are indexed a second time, without the held-out text
_OF_A_TERM_LIST = 0.24  # with no definition there is nothing to hold out


def derive_thresholds(scorer: Scorer, holdout: Holdout) -> Thresholds:
    """What all but a few of the held-out descriptions reach. `scorer` has not indexed them."""
    texts = [q.text for q in holdout.queries if q.kind != "typed" and not q.echoed]
    if len(texts) < _FEWEST_FOR_OVERLAP:
        return Thresholds(_OF_A_TERM_LIST, _OF_A_TERM_LIST) if scorer.bare.all() else Thresholds()

    def measure(foreign: bool) -> tuple[float, float]:
        parts = (texts[rows] for rows in scorer.batches(len(texts)))
        scored = (scorer.likely(part, [foreign] * len(part)) for part in parts)
        evidence, overlap = np.hstack([[own.evidence, own.overlap] for own in scored])
        overlap = overlap[~np.isnan(overlap)]
        usual = float(np.median(overlap)) if len(overlap) else 0.0
        return float(np.quantile(evidence, _REFUSED_SHARE)), usual

    native, usual = measure(False)
    # Experts trained on few entries find anything near, but spelling still tells.
    fixed = Thresholds(overlap=_SHARE_OF_USUAL_OVERLAP * usual)
    if len(texts) < _FEWEST:
        return fixed
    return replace(
        fixed, native=native, foreign=measure(True)[0] if scorer.multilingual else native
    )


def held_out(
    mixture: Mixture, documents: Sequence[Document], index: Index
) -> tuple[Holdout, Scorer]:
    """Queries from an indexed glossary, and a scorer that has not indexed their text."""
    holdout = hold_out(documents, mixture.lexicon, mixture.config.router, mixture.config.seed)
    without = build_index(mixture, holdout.documents, index)
    return holdout, Scorer(mixture, without, NameTable((), without.shared))


def reindex(
    mixture: Mixture,
    concepts: Sequence[Concept],
    earlier: Index | None = None,
    spread: Spread | None = None,
) -> tuple[Mixture, Index]:
    """The index of another glossary, and the mixture with that glossary's thresholds and words."""
    documents = [Document.of(concept) for concept in concepts]
    mixture = with_runners(mixture, documents)
    index = build_index(mixture, documents, earlier, spread)
    holdout, scorer = held_out(mixture, documents[:: -(-len(documents) // _MOST_CONCEPTS)], index)
    generator = mixture.generator and restocked(mixture.generator, mixture.lexicon, documents)
    thresholds = derive_thresholds(scorer, holdout)
    return replace(mixture, thresholds=thresholds, generator=generator), index
