"""The generator of terms: a glossary's stock of words, two networks, and their stored form."""

from collections.abc import Sequence
from functools import cached_property

import torch
from torch import nn

from experts.lexicon import Lexicon
from experts.matching import sparse
from experts.matching.sparse import Arrays
from experts.segmentation.segmenter import Segmenter
from experts.vocabularies.subwords import SUBWORDS
from moe.coining.config import CoiningConfig
from moe.coining.grammar import PROPER, Grammar, grammar_of
from moe.coining.phraser import Phraser
from moe.coining.shortlist import Shortlister
from moe.coining.speller import Pieces, Speller
from moe.coining.stock import Stock
from moe.mixture.documents import Document


class Generator(nn.Module):
    def __init__(self, width: int, grammar: Grammar, stock: Stock, pieces: Pieces) -> None:
        super().__init__()
        self.grammar, self.stock, self.pieces = grammar, stock, pieces
        self.phraser = Phraser(width)
        self.speller = Speller(len(pieces.known), width)

    @classmethod
    def create(
        cls, config: CoiningConfig, lexicon: Lexicon, documents: Sequence[Document]
    ) -> Generator:
        grammar = grammar_of(lexicon.lemmatiser)
        stock = Stock.learn(documents, grammar)
        common = (text for kind, text in stock.listed if kind != PROPER)
        return cls(config.width, grammar, stock, Pieces.learn(_segmenter(config, lexicon), common))

    @classmethod
    def of(cls, arrays: Arrays, config: CoiningConfig, lexicon: Lexicon) -> Generator:
        pieces = Pieces(_segmenter(config, lexicon), sparse.unpack_strings(arrays["pieces"]))
        generator = cls(config.width, grammar_of(lexicon.lemmatiser), Stock.of(arrays), pieces)
        generator.load_state_dict({k: torch.tensor(arrays[k]) for k in generator.state_dict()})
        return generator.eval()

    def arrays(self) -> Arrays:
        weights = {name: own.half().numpy() for name, own in self.state_dict().items()}
        return {**weights, **self.stock.arrays(), "pieces": sparse.pack_strings(self.pieces.known)}

    @cached_property
    def shortlister(self) -> Shortlister:
        return Shortlister(self.stock, self.grammar)


def restocked(arrays: Arrays, lexicon: Lexicon, documents: Sequence[Document]) -> Arrays:
    """A stored generator over another glossary's words. Its networks need no training for that."""
    return arrays | Stock.learn(documents, grammar_of(lexicon.lemmatiser)).arrays()


def _segmenter(config: CoiningConfig, lexicon: Lexicon) -> Segmenter:
    return lexicon.vocabulary(config) if config.level in SUBWORDS else lexicon.nearest(config.level)
