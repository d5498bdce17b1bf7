"""The words that bear an affix, which is written `un-` or `-ness`."""

from collections import Counter
from collections.abc import Iterator, Sequence

_SHORTEST_STEM, _LENGTHS = 4, range(2, 8)
_AFFIXES, _WORDS_AN_AFFIX = 8, 150


def productive_affixes(words: Sequence[str]) -> list[str]:
    """Those that most often leave another of the words when they are taken off."""
    known = set(words)
    counts = Counter(a for word in words for a, stem in _readings(word) if stem in known)
    return [affix for affix, _ in counts.most_common(_AFFIXES)]


def words_by_affix(words: Sequence[str], affixes: Sequence[str]) -> dict[str, list[str]]:
    """The first words with just one of the affixes, those whose stem is a word before the rest."""
    known = set(words)
    groups: dict[str, list[tuple[bool, str]]] = {affix: [] for affix in affixes}
    lengths = sorted({len(affix) - 1 for affix in affixes})
    for word in words:
        found = [(affix, stem) for affix, stem in _readings(word, lengths) if affix in groups]
        # Of -ly and -ally the longer counts, but a prefix and a suffix have no one colour.
        if len({affix[0] == "-" for affix, _ in found}) == 1:
            affix, stem = found[-1]
            groups[affix].append((stem not in known, word))
    return {
        affix: [word for _, word in sorted(own, key=lambda item: item[0])[:_WORDS_AN_AFFIX]]
        for affix, own in groups.items()
    }


def _readings(word: str, lengths: Sequence[int] = _LENGTHS) -> Iterator[tuple[str, str]]:
    for length in lengths:
        if len(word) - length >= _SHORTEST_STEM and word.isalpha():
            yield f"{word[:length]}-", word[length:]
            yield f"-{word[-length:]}", word[:-length]
