"""The rules of good sound, which the paper states in the Latin letters of DSTU 9112 system B."""

from collections.abc import Iterator
from itertools import groupby

import regex
import uklatn

_ALLOWED_CLUSTERS = {"str", "zdr", "spr", "zbr", "skr", "skl", "stv", "zdv"}
_ALLOWED_CLUSTERS |= {"ntr", "ndr", "ntv", "ndv"}
_ALLOWED_ENDS = {"sk", "lk", "nt", "st", "stj"}
_HARSH = regex.compile("shr|zhr|ry|ghy|bv|bf|pv|pf|mf|mv|lr|ljr|ljsh|ljs")

# After a consonant, j only softens it. Elsewhere it is the consonant of й, я, ю, є and ї.
_CONSONANT = r"(?:(?:shch|dzh|dz|[gzkcs]h|[bvgdzklmnprstfc])j?|j)"
_SOUND = regex.compile(_CONSONANT)
_CLUSTER = regex.compile(rf"{_CONSONANT}(?:'?{_CONSONANT})*+")
_NGH = regex.compile(r"ngh(?!j?[aeyiou])")
_VOWELS = regex.compile(r"([aeyiou])(?!\1)[aeyio]")


def to_latin(text: str) -> str:
    return str(uklatn.encode(text, uklatn.DSTU_9112_B))


def to_cyrillic(text: str) -> str:
    return str(uklatn.decode(text, uklatn.DSTU_9112_B))


def faults(word: str) -> Iterator[tuple[str, str]]:
    """What breaks a rule in one lower-case Cyrillic word, said in English and in Ukrainian."""
    latin = to_latin(word)
    for cluster in _CLUSTER.finditer(latin):
        sounds = _SOUND.findall(cluster[0])
        different = [sound for sound, _ in groupby(s.removesuffix("j") or s for s in sounds)]
        if len(set(different)) > 2 and "".join(different) not in _ALLOWED_CLUSTERS:
            yield _said(cluster[0], "the cluster {}", "збіг приголосних {}")
        if cluster.end() == len(latin) and len(different) > 1 and cluster[0] not in _ALLOWED_ENDS:
            yield _said(cluster[0], "the final cluster {}", "кінцевий збіг {}")
    for found in _NGH.finditer(latin):
        yield _said(found[0], "{} with no vowel after it", "{} не перед голосним")
    for found in _VOWELS.finditer(latin, overlapped=True):
        yield _said(found[0], "the vowels {}", "збіг голосних {}")
    for found in _HARSH.finditer(latin, overlapped=True):
        yield _said(found[0], "the sequence {}", "сполука {}")


def _said(latin: str, english: str, ukrainian: str) -> tuple[str, str]:
    shown = f"{to_cyrillic(latin)} ({latin})"
    return english.format(shown), ukrainian.format(shown)
