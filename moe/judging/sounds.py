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


def faults(word: str) -> Iterator[str]:
    """What breaks a rule in one lower-case Cyrillic word."""
    latin = to_latin(word)
    for cluster in _CLUSTER.finditer(latin):
        sounds = _SOUND.findall(cluster[0])
        different = [sound for sound, _ in groupby(s.removesuffix("j") or s for s in sounds)]
        if len(set(different)) > 2 and "".join(different) not in _ALLOWED_CLUSTERS:
            yield f"the cluster {_shown(cluster[0])}"
        if cluster.end() == len(latin) and len(different) > 1 and cluster[0] not in _ALLOWED_ENDS:
            yield f"the final cluster {_shown(cluster[0])}"
    for found in _NGH.finditer(latin):
        yield f"{_shown(found[0])} with no vowel after it"
    for found in _VOWELS.finditer(latin, overlapped=True):
        yield f"the vowels {_shown(found[0])}"
    for found in _HARSH.finditer(latin, overlapped=True):
        yield f"the sequence {_shown(found[0])}"


def _shown(latin: str) -> str:
    return f"{to_cyrillic(latin)} ({latin})"
