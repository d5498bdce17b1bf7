"""Building a mixture's index of a glossary."""

from collections.abc import Sequence

import numpy as np

from experts.expert import field_of
from experts.matching.fields import Fields, Spread
from experts.matching.sparse import Arrays
from moe.glossary.names import name_arrays
from moe.mixture.documents import Document
from moe.mixture.mentions import Mentions
from moe.mixture.mixture import Index, Mixture
from moe.mixture.shortlist import shortlisted


def build_index(
    mixture: Mixture,
    documents: Sequence[Document],
    earlier: Index | None = None,
    spread: Spread | None = None,
) -> Index:
    """Texts that an `earlier` index by the same experts holds are not encoded again."""
    with mixture.lexicon.remembering():
        index = _whole_index(mixture, documents, earlier, spread)
    return shortlisted(mixture, index)


def _whole_index(
    mixture: Mixture, documents: Sequence[Document], earlier: Index | None, spread: Spread | None
) -> Index:
    mentions = Mentions.of(documents, mixture.lexicon)
    rows = {
        "name": [document.names for document in documents],
        "lead": [document.leads for document in documents],
        "gloss": [document.openings or document.names[:1] for document in documents],
        "text": [[document.text] for document in documents],
        "context": [[f"{d.text} {c}"] for d, c in zip(documents, mentions.contexts, strict=True)],
    }
    used = {field_of(c) for own in mixture.config.experts.values() for c in own.scored} | {"text"}
    fields = Fields(
        {name: own for name, own in rows.items() if name in used}, mixture.lexicon, spread
    )
    shared: Arrays = {
        **fields.starts,
        **name_arrays(rows["name"]),
        "popularity": mentions.popularity,
        "bare": np.array([not document.openings for document in documents]),
    }
    return Index(
        shared,
        {
            name: expert.index(fields, earlier.experts[name] if earlier else {})
            for name, expert in mixture.experts.items()
        },
    )
