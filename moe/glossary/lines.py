"""Splitting the lines of a plain glossary into terms and definitions."""

from collections.abc import Sequence

import regex

# In order of strength: a term may hold a dash of its own, and a definition a colon.
# The dash between two surnames (`закон Бойля – Маріотта`) is part of the term.
_SEPARATORS = [
    regex.compile(pattern)
    for pattern in (
        r"\t+",
        r"\s(?==\s)|\s[–—−-]$"
        r"|(?!(?<=\s\p{Lu}[\w'’-]*\(?)\s[–—−-]\s\p{Lu}[\w'’-]*\)?(?:\s[–—−=-]\s|$))\s[–—−-]\s",
        r"(?<!\s)—(?!\s)|(?<!\s)[–—]\s|\s[–—](?!\s)",
        r":\s|：",
    )
]
_SHORTEST_SURE_DEFINITION = 4  # words


def split_lines(lines: Sequence[str]) -> list[tuple[str, str]]:
    """Each line's term and definition, by the separator that most of the lines have.

    A line without it may use another. A list of terms has none, whatever dashes it holds.
    """
    tried = [[_split(line, separator) for line in lines] for separator in _SEPARATORS]
    counts = [sum(bool(body) for _, body in splits) for splits in tried]
    usual = next(s for s, count in zip(tried, counts, strict=True) if count >= 0.8 * max(counts))
    common = max(counts) > len(lines) / 10
    chosen = []
    for line, first, *others in zip(lines, usual, *tried, strict=True):
        sure = (split for split in others if len(split[1].split()) >= _SHORTEST_SURE_DEFINITION)
        if common and first[0] != line:
            chosen.append(first)
        else:
            chosen.append(next(sure, (line, "")))
    return chosen


def _split(line: str, separator: regex.Pattern[str]) -> tuple[str, str]:
    term, *body = separator.split(line, 1)
    return term, "".join(body).strip()
