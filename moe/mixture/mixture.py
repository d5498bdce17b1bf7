"""A trained mixture, and its index of one glossary."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from experts.expert import Expert
from experts.lexicon import Lexicon
from experts.matching.sparse import Arrays
from moe.config import Config
from moe.mixture.documents import Document, fields_of, popularity
from moe.mixture.gate_tokens import VOCABULARY
from router.router import Router


@dataclass(frozen=True)
class Index:
    shared: Arrays  # each field's `starts`, and the concepts' popularity
    experts: dict[str, Arrays]


@dataclass
class Mixture:
    """Everything that is learned. It can index any glossary."""

    config: Config
    lexicon: Lexicon
    experts: dict[str, Expert]
    gate_tokens: dict[str, int]
    router: Router
    threshold: float = 0.2  # the least evidence for a match, unless training derives its own
    report: dict[str, Any] = field(default_factory=dict)  # what training saw and measured

    def index(self, documents: Sequence[Document]) -> Index:
        fields = fields_of(documents)
        shared: Arrays = {name: own.starts for name, own in fields.items()}
        shared["popularity"] = popularity(documents, self.lexicon)
        return Index(shared, {name: expert.index(fields) for name, expert in self.experts.items()})


def new_router(config: Config) -> Router:
    weights = [list(expert.channels.values()) for expert in config.experts.values()]
    return Router(config.router, VOCABULARY, weights).eval()
