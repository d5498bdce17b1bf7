"""A segmenter as a Hugging Face tokenizer that needs no code of ours.

`tokenizers` can split by a regular expression, so the splits become one: a tree of questions about
the letters around a gap, nearest first, which goes only as deep as it must to get every given word
right (the IGTree of Daelemans et al., 1997). Other words take the answer of the deepest question
that they reach.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from tokenizers import Regex, Tokenizer, pre_tokenizers

from experts.segmentation.gaps import Letters, boundaries
from experts.segmentation.splitter import Split
from experts.vocabularies.hugging_face import WORD_START
from experts.vocabularies.subwords import unigram_of

_OUTSIDE = 0


def export_tokenizer(splits: Sequence[Split]) -> Tokenizer:
    """Each morpheme is a token. A piece that is none is spelt with the fewest tokens."""
    counts = Counter(piece for split in splits for piece in split)
    counts.update(WORD_START + split[0] for split in splits)
    counts.update({WORD_START, *"".join(counts), *map(chr, range(0x21, 0x7F))})
    # Every score is between -2 and -1, so that a whole morpheme beats any two tokens.
    scores = {token: -1 - 1 / (1 + count) for token, count in counts.items()}
    cuts = Regex(f"(?<=[^{WORD_START}]){_Tree(splits).pattern()}.")
    return unigram_of(scores, pre_tokenizers.Split(cuts, "merged_with_next"))


class _Tree:
    def __init__(self, splits: Sequence[Split]) -> None:
        letters = Letters.of(["".join(split) for split in splits])
        gaps = np.flatnonzero(letters.inner)
        self.codes, self.cuts = letters.padded[letters.places], boundaries(splits)[gaps]
        self.after = gaps + 1
        self.first = np.repeat(letters.starts, letters.lengths)[gaps]
        self.end = self.first + np.repeat(letters.lengths, letters.lengths)[gaps]

    def pattern(self) -> str:
        tree = self._node(np.arange(len(self.cuts)), 0) if len(self.cuts) else False
        return tree if isinstance(tree, str) else "" if tree else "(?!)"

    def _node(self, gaps: NDArray[np.int64], depth: int) -> str | bool:
        """A pattern of no width that matches at the cuts among `gaps`, or their common answer."""
        share = self.cuts[gaps].mean()
        if share in (0, 1):
            return bool(share)
        distance, behind = divmod(depth, 2)
        at = self.after[gaps] + (-1 - distance if behind else distance)
        inside = (at >= self.first[gaps]) & (at < self.end[gaps])
        seen = np.where(inside, self.codes.take(at, mode="clip"), _OUTSIDE)
        codes, sizes = np.unique(seen, return_counts=True)
        groups = np.split(gaps[np.argsort(seen, kind="stable")], sizes.cumsum()[:-1])
        answers = {int(c): self._node(g, depth + 1) for c, g in zip(codes, groups, strict=True)}

        def among(found: list[int]) -> list[str]:
            """Tests that the letter is one of these."""
            letters, skip = "".join(map(chr, filter(None, found))), "." * distance
            inner, outer = f"(?={skip}[{letters}])", f"(?!{skip}.)"
            if behind:
                inner, outer = f"(?<=[{letters}]{skip})", f"(?<![^{WORD_START}]{skip})"
            return [inner] * bool(letters) + [outer] * (_OUTSIDE in found)

        deeper = [among([c])[0] + own for c, own in answers.items() if isinstance(own, str)]
        if share <= 0.5:
            rest = among([code for code, own in answers.items() if own is True])
        else:
            tests = among([code for code, own in answers.items() if own is not True])
            rest = [f"(?!{'|'.join(tests)})"]
        return f"(?:{'|'.join(rest + deeper)})"
