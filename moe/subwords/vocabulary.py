"""The public subword vocabulary: BPE, WordPiece or Unigram, of a given size or VOLT's."""

import json
import logging
from dataclasses import asdict, dataclass
from pathlib import Path

from tokenizers import Tokenizer

from experts.config import MOST_TOKENS
from experts.vocabularies.hugging_face import save_tokenizer
from experts.vocabularies.subwords import SUBWORDS, learned_size
from experts.vocabularies.volt import Search, volt
from moe.errors import MoeError, check_choice, check_range
from moe.glossary.loading import Source, Sources
from moe.storage.manifest import check_destination
from moe.storage.parts import saving
from moe.subwords.texts import read_corpus

log = logging.getLogger("moe")


@dataclass(frozen=True)
class SubwordVocabulary:
    tokenizer: Tokenizer
    search: Search | None = None  # VOLT's, if it chose the size

    @classmethod
    def learn(
        cls,
        texts: Sources,
        out: Source | None = None,
        *,
        method: str = "bpe",
        size: int | str = 4000,
        overwrite: bool = False,
    ) -> SubwordVocabulary:
        """Learn from plain text. `size` is a number of tokens, or `volt` to have one chosen."""
        check_choice("method", method, SUBWORDS)
        if size != "volt":
            check_range("size, if not volt,", size, 1, MOST_TOKENS)
        elif method != "bpe":
            raise MoeError(f"volt chooses among BPE's tokens; give {method} a number as its size")
        if out is not None:
            check_destination(Path(out), overwrite)
        counts = read_corpus(texts).counted()
        search = volt(counts) if size == "volt" else None
        learned = cls(search.tokenizer if search else SUBWORDS[method](counts, int(size)), search)
        log.info("Learned %d tokens from %d word forms", learned.size, len(counts))
        if out is not None:
            learned.save(out, overwrite=overwrite)
        return learned

    @property
    def size(self) -> int:
        """Without the special tokens, and the bytes that spell an unknown letter."""
        return learned_size(self.tokenizer)

    def save(self, out: Source, *, overwrite: bool = False) -> None:
        """A folder for `AutoTokenizer` and `MorphemeSegmenter.load`, with VOLT's steps and plot."""
        with saving(Path(out), overwrite) as folder:
            save_tokenizer(self.tokenizer, folder)
            if self.search:
                from moe.subwords.plots import plot_search

                steps = {"best": self.search.best.size, "steps": [*map(asdict, self.search.steps)]}
                (folder / "volt.json").write_text(json.dumps(steps, indent=1), "utf-8")
                plot_search(self.search).savefig(folder / "volt.png", dpi=110)
