"""A backbone's tokenizer, of which most texts need only the part that is in their own alphabet.

A multilingual one takes a second and 300 MB to load, and the part a tenth of that.
"""

import json
import string
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from experts.runtime.files import Content, Snapshot

_PART = "runtime-tokenizer.json"
_LEAST_TOKENS = 50_000  # for a part to be worth having
_LEAST_SHARE = 0.02  # of a glossary's letters, for a script to be its own
_ALWAYS = string.digits + string.punctuation + " ▁«»“”„…°№"


class Tokens:
    def __init__(self, whole: Content | bytes, part: dict[str, Any] | None, limit: int) -> None:
        self.whole, self.part, self.limit = whole, part, limit

    @classmethod
    def of(cls, tokenizer: Tokenizer, words: Iterable[str], limit: int) -> Tokens:
        """A Unigram model's choice of tokens does not depend on those that a text cannot hold."""
        whole = tokenizer.to_str()
        stored = json.loads(whole)
        model, added = stored["model"], stored["added_tokens"]
        if (
            model["type"] != "Unigram"
            or model["byte_fallback"]
            or len(model["vocab"]) < _LEAST_TOKENS
        ):
            return cls(whole.encode(), None, limit)
        alphabet, special = _alphabet(words), {own["id"] for own in added} | {model["unk_id"]}
        kept = [
            i for i, (own, _) in enumerate(model["vocab"]) if i in special or {*own} <= alphabet
        ]
        model["vocab"], model["unk_id"] = (
            [model["vocab"][i] for i in kept],
            kept.index(model["unk_id"]),
        )
        # Numbers are translated back, and then the whole tokenizer's own marks go around them.
        plain = tokenizer.encode("a", add_special_tokens=False).ids
        marked = tokenizer.encode("a").ids
        at = next(i for i in range(len(marked)) if marked[i : i + len(plain)] == plain)
        stored |= {"added_tokens": [], "post_processor": None, "padding": None, "truncation": None}
        part = {
            "tokenizer": json.dumps(stored, ensure_ascii=False),
            "numbers": kept,
            "alphabet": "".join(sorted(alphabet - {own["content"][0] for own in added})),
            "marks": [marked[:at], marked[at + len(plain) :]],
        }
        return cls(whole.encode(), part, limit)

    @classmethod
    def load(cls, whole: Content | bytes, files: Snapshot, limit: int) -> Tokens:
        return cls(whole, json.loads(files[_PART][:]) if _PART in files else None, limit)

    def save(self, folder: Path) -> None:
        if self.part:
            (folder / _PART).write_text(json.dumps(self.part, ensure_ascii=False), "utf-8")

    def __call__(self, texts: Sequence[str]) -> list[list[int]]:
        rows = [*map(self._by_part, texts)]
        others = [text for text, row in zip(texts, rows, strict=True) if row is None]
        encoded = iter(self._whole.encode_batch_fast(others) if others else ())
        return [next(encoded).ids if row is None else row for row in rows]

    def _by_part(self, text: str) -> list[int] | None:
        if not self.part:
            return None
        tokenizer, alphabet = self._small
        read = tokenizer.normalizer.normalize_str(text) if tokenizer.normalizer else text
        if not alphabet.issuperset(read):
            return None
        numbers, (before, after) = self.part["numbers"], self.part["marks"]
        own = tokenizer.encode(text).ids[: self.limit - len(before) - len(after)]
        return [*before, *(numbers[i] for i in own), *after]

    @cached_property
    def _small(self) -> tuple[Tokenizer, frozenset[str]]:
        assert self.part
        return Tokenizer.from_str(self.part["tokenizer"]), frozenset(self.part["alphabet"])

    @cached_property
    def _whole(self) -> Tokenizer:
        tokenizer = Tokenizer.from_buffer(bytes(self.whole))
        tokenizer.no_padding()
        tokenizer.enable_truncation(self.limit)
        return tokenizer


def _alphabet(words: Iterable[str]) -> set[str]:
    """The letters of a glossary's words, but for scripts that it only quotes."""
    from fontTools.unicodedata import script

    letters, scripts = Counter("".join(words)), Counter[str]()
    for letter, count in letters.items():
        scripts[script(letter)] += count
    least = _LEAST_SHARE * letters.total()
    return {letter for letter in letters if scripts[script(letter)] >= least} | {*_ALWAYS}
