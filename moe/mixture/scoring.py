"""The path of a query: gate, the picked experts, fusion."""

from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from experts.config import LexicalConfig, PretrainedConfig
from experts.expert import field_of
from experts.matching import quotation
from experts.matching.fields import FIELDS, best_rows
from experts.matching.sparse import Floats
from experts.runtime.runners import PretrainedRunner
from experts.text.normalisation import words
from moe.glossary.names import NameTable
from moe.mixture.gate_tokens import gate_tokens
from moe.mixture.indexing import Index
from moe.mixture.mixture import Mixture, slots
from moe.mixture.quantizing import dense_experts
from router.router import standardise

_CELLS_AT_ONCE = 4_000_000  # queries x channels x concepts
_FULL_LIFT_FROM = 100  # concepts; among fewer, standardised scores are too small to outweigh it
_ALONE = 2.2  # the weight of the pretrained experts when they answer without the others


@dataclass(frozen=True)
class Scores:
    logits: Floats  # [queries, concepts]
    parts: Floats  # [queries, experts, concepts]
    gates: Floats  # [queries, experts]
    evidence: Floats  # [queries]: how near the nearest concepts are, on an absolute scale
    overlap: Floats  # [queries]: the same by the lexical matchers alone; NaN if none of them ran


class Scorer:
    def __init__(self, mixture: Mixture, index: Index, names: NameTable) -> None:
        self.mixture = mixture
        self.names = names
        self.slots = slots(mixture.config)
        starts = {name: index.shared[name] for name in FIELDS if name in index.shared}
        self._best = {name: best_rows(own) for name, own in starts.items()}
        self.popularity = index.shared["popularity"]
        # Format 1 has no weights for bare terms, and so does not say which they are.
        self.bare = np.broadcast_to(index.shared.get("bare", False), len(self.popularity)).copy()
        size = min(1.0, len(self.bare) / _FULL_LIFT_FROM)
        self._lift = np.float32(mixture.config.router.bare_lift * size) * self.bare
        kinds = {None: np.ones_like(self.bare), False: ~self.bare, True: self.bare}
        self._applies = np.stack([kinds[slot.bare] for slot in self.slots])
        self._flags = [i for i, slot in enumerate(self.slots) if slot.channel == quotation.CHANNEL]
        rows = {name: int(own[-1]) for name, own in starts.items()}
        self.matchers = {
            name: expert.matcher(index.experts[name], rows)
            for name, expert in mixture.experts.items()
        }
        configs = mixture.config.experts
        self._pretrained = np.array([isinstance(own, PretrainedConfig) for own in configs.values()])
        self._apart = [
            name
            for name, own in dense_experts(mixture).items()
            if isinstance(own.runner, PretrainedRunner)
        ]
        of_definitions = np.array(
            [
                s.weight > 0 and field_of(s.channel) != "name" and "covered" not in s.channel
                for s in self.slots
            ]
        )
        lexical = [isinstance(configs[slot.expert], LexicalConfig) for slot in self.slots]
        # Matches of definitions tell a stray query best; the others count only in their absence.
        self._telling = np.stack([np.where(of_definitions, 1.0, 1e-6), of_definitions & lexical])

    def batches(self, count: int) -> Iterator[slice]:
        """Slices of queries whose scores fit in a bounded amount of memory."""
        cells = len(self.slots) * len(self.popularity)
        size = max(1, _CELLS_AT_ONCE // cells)
        return (slice(start, start + size) for start in range(0, count, size))

    def gate_input(self, queries: Sequence[str]) -> tuple[NDArray[np.int64], Floats]:
        tokens = gate_tokens(queries, self.mixture.gate_tokens, self.mixture.lexicon)
        return tokens, np.array([self.names.likeness(query) for query in queries], np.float32)

    def channels(self, queries: Sequence[str], picked: NDArray[np.bool_]) -> tuple[Floats, Floats]:
        """Standardised scores, [queries, slots, concepts], and the best raw score of each slot.

        An expert runs only where it is picked.
        """
        raw = np.zeros((len(queries), len(self.slots), len(self.popularity)), np.float32)
        wanted = dict(zip(self.matchers, picked.T, strict=True))

        def run(name: str) -> None:
            if asked := [*compress(queries, wanted[name])]:
                found = self.matchers[name](asked).items()
                best = {channel: self._best[field_of(channel)](own) for channel, own in found}
                rows = slice(None) if len(asked) == len(queries) else wanted[name]
                for place, slot in enumerate(self.slots):
                    if slot.expert == name:
                        raw[rows, place] = best[slot.channel]

        # An exported backbone needs no Python, so it runs on other cores than the rest.
        with ThreadPoolExecutor(1) as thread:
            deep = thread.map(run, self._apart)
            for name in (name for name in wanted if name not in self._apart):
                run(name)
            list(deep)
        scores = standardise(raw)
        scores[:, self._flags] = raw[:, self._flags]  # a yes means the same in any glossary
        scores *= self._applies
        return scores, raw.max(2)

    def score(
        self,
        queries: Sequence[str],
        only: Collection[str] | None = None,
        foreign: Sequence[bool] = (),
    ) -> Scores:
        """`only` names experts to use alone, with equal gates and no popularity.

        Experts trained from scratch know no `foreign` language, so pretrained ones answer it alone.
        """
        mixture, router = self.mixture, self.mixture.router
        if only is None:
            _, gates = router.route(*self.gate_input(queries))
            if any(foreign) and self._pretrained.any():
                gates[np.array(foreign)] = self._pretrained * _ALONE / len(mixture.experts)
        else:
            chosen = np.array([name in only for name in mixture.experts], np.float32)
            gates = np.tile(chosen / chosen.sum(), (len(queries), 1))
        channels, peaks = self.channels(queries, gates > 0)
        logits, parts = router(channels, gates, self.popularity * (only is None))
        logits += self._lift * (only is None)

        # Standardising hides whether anything is near at all, so evidence uses the raw scores.
        counted = (gates > 0) @ router.weights["fusion.members"] * self._telling[:, None]
        # A few words come near something by chance more easily than many do.
        lengths = np.array([len(words(query)) for query in queries])
        with np.errstate(invalid="ignore"):
            evidence, overlap = (peaks * counted).sum(2) / counted.sum(2) * lengths / (lengths + 1)
        return Scores(logits, parts, gates, evidence, overlap)
