"""The texts that segmenters, vocabularies and vectors learn from."""

from pathlib import Path

from experts.embeddings.corpus import Corpus
from experts.segmentation.marks import strip_marks
from moe.errors import MoeError
from moe.glossary import physics
from moe.glossary.files import read_text
from moe.glossary.loading import SAMPLE, Source, Sources, listed
from moe.glossary.wordnet import wordnet_glosses


def read_source(source: Source) -> str:
    """A file's text, or that of `physics`, `wordnet` or `sample`, with any marks still in it."""
    if source == "wordnet":
        return wordnet_glosses()
    if source == "physics":
        return read_text(physics.physics_file(physics.COMBINED))
    return read_text(SAMPLE if source == "sample" else Path(source))


def read_corpus(sources: Sources, least: int = 1) -> Corpus:
    corpus = Corpus.of((strip_marks(read_source(own)) for own in listed(sources)), least)
    if not corpus.words:
        names = ", ".join(map(str, listed(sources))) or "no text given"
        often = f" occurs {least} times" if least > 1 else " found"
        raise MoeError(f"{names}: no word{often}; give a longer plain text")
    return corpus
