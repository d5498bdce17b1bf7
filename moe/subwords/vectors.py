"""The public word vectors: learned by skip-gram, reconstructed, searched, exported and plotted."""

import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import normalize

from experts.embeddings.compositions import COMPOSITIONS
from experts.embeddings.reconstruction import reconstruct
from experts.embeddings.skipgram import default_epochs, train_skipgram
from experts.embeddings.space import Composer, Space, save_space
from experts.text.normalisation import normalise
from experts.text.numbering import LINE_END, Numbering
from moe.errors import MoeError, check_choice, check_range
from moe.glossary.loading import Source, Sources, listed
from moe.storage.atomic import check_new_file, write_file
from moe.storage.manifest import check_destination
from moe.storage.parts import saving
from moe.subwords.affixes import productive_affixes, words_by_affix
from moe.subwords.segmenting import MorphemeSegmenter
from moe.subwords.spaces import open_space
from moe.subwords.texts import read_corpus
from moe.subwords.word2vec import Vectors, word2vec_chunks

_MOST_BUCKETS, _MOST_WEIGHTS = 1 << 18, 1 << 30  # by default; in any one table
_OTHER_LANGUAGE = 0.2  # share of the words
_PLOT_FORMATS, _MOST_AFFIXES, _LEAST_PLOTTED = (".png", ".svg", ".pdf"), 20, 5


class WordVectors:
    """A vector for any word. Get them from `learn` or `load`."""

    def __init__(self, space: Space) -> None:
        self.space = space

    @classmethod
    def learn(
        cls,
        texts: Sources,
        out: Source | None = None,
        *,
        composition: str = "ngrams",
        dimension: int = 100,
        epochs: int | None = None,
        window: int = 10,
        min_count: int = 1,
        buckets: int | None = None,
        segmenter: Source | None = None,
        seed: int = 0,
        overwrite: bool = False,
    ) -> WordVectors:
        """Hybrid skip-gram on plain text, with a sentence or paragraph a line.

        `segmenter` is a folder, for the composition `morphemes`. Saved if `out` is given.
        """
        check_range("dimension", dimension, 2, 4096)
        check_range("epochs", 1 if epochs is None else epochs, 1, 10_000)
        check_range("window", window, 1, 50)
        check_range("min_count", min_count, 1, 2**31)
        _check(composition, buckets, segmenter, seed, out, overwrite)
        corpus = read_corpus(texts, min_count)
        if not corpus.has_pairs:
            raise MoeError("no line has two words; skip-gram needs running text, not a word list")
        with torch.random.fork_rng([]):
            torch.manual_seed(seed)
            composer = _composer(corpus.counted(), composition, dimension, buckets, segmenter, 4)
            table = train_skipgram(corpus, composer, epochs or default_epochs(corpus), window, seed)
        return cls(Space(corpus.words, corpus.counts, table, composer))._saved(out, overwrite)

    @classmethod
    def load(cls, source: Source, expert: str | None = None) -> WordVectors:
        """Open a folder of vectors, a word2vec file, or one expert of a dictionary model."""
        return cls(open_space(Path(source), expert))

    def reconstruct(
        self,
        out: Source | None = None,
        *,
        composition: str = "ngrams",
        buckets: int | None = None,
        compact: bool = False,
        texts: Sources = (),
        segmenter: Source | None = None,
        seed: int = 0,
        overwrite: bool = False,
    ) -> WordVectors:
        """Subword vectors that add up to these, and so give new words a place in the same space.

        Known words keep their own vectors unless `compact`. `texts` gives the words' frequencies.
        """
        _check(composition, buckets, segmenter, seed, out, overwrite)
        words, counts, known = self.words, self.space.counts, self.space.known
        if listed(texts):
            found = read_corpus(texts).counted()
            counts = np.array([1 + found[word] for word in words])
        counted = Counter(dict(zip(words, counts.tolist(), strict=True)))
        with torch.random.fork_rng([]):
            torch.manual_seed(seed)
            composer = _composer(counted, composition, known.shape[1], buckets, segmenter, 2)
            reconstruct(composer.network, words, known, counts)
        space = Space(words, counts, None if compact else known, composer)
        return type(self)(space)._saved(out, overwrite)

    @property
    def words(self) -> list[str]:
        """The known ones, normalised."""
        return self.space.words

    def __contains__(self, word: str) -> bool:
        return normalise(word) in self.space.numbers

    def vectors(self, words: Sequence[str], *, composed: bool = False) -> Vectors:
        """[words, dimension]. With `composed`, known words too are made from their subwords."""
        if isinstance(words, str):
            raise MoeError("vectors takes a list of words; use embed for a text")
        if composed and self.space.compose is None:
            raise MoeError("these vectors have no subwords; reconstruct them first")
        space = replace(self.space, table=None) if composed else self.space
        return space([normalise(word) for word in words]).numpy()

    def embed(self, text: str) -> tuple[list[str], Vectors]:
        """The words of a text, normalised, and a vector for each."""
        numbering = Numbering()
        numbers = numbering.add(text)
        numbers, words = numbers[numbers != LINE_END], numbering.words
        return [words[n] for n in numbers.tolist()], self.space(words).numpy().take(numbers, 0)

    def nearest(self, word: str, top: int = 10) -> list[tuple[str, float]]:
        """The known words of the highest cosine, other than the word itself."""
        check_range("top", top, 1, 2**31)
        if not (own := normalise(word)):
            raise MoeError("the word is empty")
        if not (vector := self.space([own])[0]).any():
            return []
        cosines, rows = (self._unit @ normalize(vector, dim=0)).topk(min(top + 1, len(self.words)))
        found = zip((self.words[row] for row in rows.tolist()), cosines.tolist(), strict=True)
        return [(other, cosine) for other, cosine in found if other != own][:top]

    def export(
        self, out: Source, words: Sequence[str] | None = None, *, overwrite: bool = False
    ) -> None:
        """Write the known words, or the given ones, in the word2vec form that the name asks for."""
        check_new_file(Path(out), overwrite)
        vectors = self.space.known.numpy() if words is None else self.vectors(words)
        write_file(
            Path(out), word2vec_chunks(self.words if words is None else words, vectors, Path(out))
        )

    def plot(self, out: Source, affixes: Sequence[str] = (), *, overwrite: bool = False) -> None:
        """A t-SNE map coloured by affixes such as `un-` and `-ness`; by default the commonest."""
        from moe.subwords.plots import plot_affixes

        check_choice("the plot's file type", Path(out).suffix.lower(), _PLOT_FORMATS)
        check_new_file(Path(out), overwrite)
        check_range("the number of affixes", len(affixes), 0, _MOST_AFFIXES)
        asked = [normalise(affix) for affix in affixes]
        if odd := [a for a in asked if a.startswith("-") == a.endswith("-")]:
            raise MoeError(f"'{odd[0]}' is no affix; write a prefix as un- and a suffix as -ness")
        groups = words_by_affix(self.words, asked or productive_affixes(self.words))
        if missing := [affix for affix in asked if not groups[affix]]:
            raise MoeError(f"no known word has the affix {missing[0]}; leave it out")
        if sum(map(len, groups.values())) < _LEAST_PLOTTED:
            raise MoeError("too few words have a common affix; use the vectors of a longer text")
        figure = plot_affixes({a: self.space(own).numpy() for a, own in groups.items() if own})
        figure.savefig(picture := io.BytesIO(), format=Path(out).suffix[1:].lower(), dpi=120)
        write_file(Path(out), [picture.getvalue()])

    def save(self, out: Source, *, overwrite: bool = False) -> None:
        if not isinstance(self.space.compose, Composer):
            raise MoeError("these vectors have no subwords to save; reconstruct or export them")
        with saving(Path(out), overwrite) as folder:
            save_space(self.space, self.space.compose, folder)

    def _saved(self, out: Source | None, overwrite: bool) -> WordVectors:
        if out is not None:
            self.save(out, overwrite=overwrite)
        return self

    @cached_property
    def _unit(self) -> torch.Tensor:
        return normalize(self.space.known, dim=1)


def _check(
    composition: str,
    buckets: int | None,
    segmenter: Source | None,
    seed: int,
    out: Source | None,
    overwrite: bool,
) -> None:
    check_choice("composition", composition, COMPOSITIONS)
    check_range("buckets", 1 if buckets is None else buckets, 1, 1 << 24)
    check_range("seed", seed, 0, 2**31 - 1)
    if segmenter is not None and composition != "morphemes":
        raise MoeError("a segmenter is only for the composition morphemes")
    if out is not None:
        check_destination(Path(out), overwrite)


def _composer(
    counts: Counter[str],
    composition: str,
    dimension: int,
    buckets: int | None,
    segmenter: Source | None,
    buckets_a_word: int,
) -> Composer:
    buckets = buckets or min(_MOST_BUCKETS, max(1024, buckets_a_word * len(counts)))
    if buckets * dimension > _MOST_WEIGHTS:
        raise MoeError(f"buckets times dimension is over {_MOST_WEIGHTS:,}; use fewer buckets")
    segmenters = {}
    if segmenter is not None:
        segmenters = MorphemeSegmenter.load(segmenter).morphemic
    elif composition == "morphemes":
        # The Ukrainian inventory would leave another language's words whole; Morfessor reads any.
        latin = sum(word.isascii() for word in counts) > _OTHER_LANGUAGE * len(counts)
        segmenters = MorphemeSegmenter.of_words(counts, {}, "und" if latin else "auto").segmenters
    return Composer.create(composition, dimension, buckets, segmenters)
