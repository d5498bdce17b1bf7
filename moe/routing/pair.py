"""A pair: the word and subword experts of one domain, with their index of its glossary."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

from experts.matching.sparse import Arrays
from moe.glossary.concept import Concept
from moe.glossary.names import name_arrays
from moe.mixture.documents import Document
from moe.mixture.indexing import build_index
from moe.mixture.mixture import Index, Mixture
from moe.mixture.quantizing import check_concepts
from moe.mixture.search import Search
from moe.routing.tokens import count_tokens

if TYPE_CHECKING:
    from moe.coining.proposals import Coiner
    from moe.judging.judge import Judge


@dataclass(eq=False)
class Pair:
    """What answers is made when it is first asked for."""

    mixture: Mixture
    concepts: Sequence[Concept]
    index: Index

    @property
    def language(self) -> str:
        return self.mixture.lexicon.lemmatiser.language

    @cached_property
    def tokens(self) -> Arrays:
        """Its glossary as the switch knows it."""
        return count_tokens([*map(Document.of, self.concepts)])

    @cached_property
    def equivalents(self) -> Arrays:
        """Its terms in other languages."""
        return name_arrays([*chain(*own.equivalents.values())] for own in self.concepts)

    @cached_property
    def search(self) -> Search:
        return Search(self.mixture, self.concepts, self.index, self.equivalents)

    @cached_property
    def judge(self) -> Judge:
        from moe.judging.judge import Judge

        return Judge(self.search, self.index)

    @cached_property
    def coiner(self) -> Coiner:
        from moe.coining.proposals import Coiner

        return Coiner(self.search, self.judge)

    def edited(self, concepts: list[Concept]) -> Pair:
        """Only the texts that have changed are encoded."""
        known = {*map(id, self.concepts)}
        check_concepts(self.mixture, (own for own in concepts if id(own) not in known))
        index = build_index(self.mixture, [*map(Document.of, concepts)], self.index)
        return Pair(self.mixture, concepts, index)
