"""The path of a query: gate, the picked experts, fusion."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from experts.config import LexicalConfig, PretrainedConfig
from experts.expert import field_of
from experts.matching import quotation
from experts.matching.fields import FIELDS, best_rows
from experts.matching.postings import Integers
from experts.matching.selection import Selection
from experts.matching.sparse import Floats
from experts.runtime.runners import PretrainedRunner
from experts.runtime.threads import cores, one_blas_thread
from experts.text.normalisation import words
from moe.glossary.names import NameTable
from moe.mixture.gate_tokens import gate_tokens
from moe.mixture.mixture import Index, Mixture, slots
from moe.mixture.quantizing import dense_experts
from moe.mixture.shortlist import ARRAY, Shortlist
from router.router import standardise

_CELLS_AT_ONCE = 4_000_000  # queries x channels x concepts
_FEWEST_AT_ONCE = 8  # queries, which share one reading of the index
_FULL_LIFT_FROM = 100  # concepts; among fewer, standardised scores are too small to outweigh it
_WORTH_A_THREAD = 2000  # concepts; with fewer, most of a small expert's time is Python's
_ALONE = 2.2  # the weight of the pretrained experts when they answer without the others


@dataclass(frozen=True)
class Scores:
    logits: Floats  # [queries, concepts]
    parts: Floats  # [queries, experts, concepts]
    gates: Floats  # [queries, experts]
    evidence: Floats  # [queries]: how near the nearest concepts are, on an absolute scale
    overlap: Floats  # [queries]: the same by the lexical matchers alone; NaN if none of them ran
    concepts: Integers | None = None  # that were scored, if not all
    rest: float = -np.inf  # the logit of all the others together


def _apart(mixture: Mixture, concepts: int) -> list[str]:
    """The experts for a second thread: exported backbones, or else half of the small ones."""
    runners = {name: own.runner for name, own in dense_experts(mixture).items() if own.runner}
    deep = [name for name, own in runners.items() if isinstance(own, PretrainedRunner)]
    return deep or ([*runners][::2] if concepts >= _WORTH_A_THREAD and cores() > 1 else [])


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
        self._applies = np.stack([~self.bare, self.bare, np.ones_like(self.bare)])
        self._kinds = [2 if slot.bare is None else int(slot.bare) for slot in self.slots]
        self._flags = [i for i, slot in enumerate(self.slots) if slot.channel == quotation.CHANNEL]
        rows = {name: int(own[-1]) for name, own in starts.items()}
        self.matchers = {
            name: expert.matcher(index.experts[name], rows)
            for name, expert in mixture.experts.items()
        }
        self.shortlist = Shortlist(mixture, index, starts) if ARRAY in index.shared else None
        configs = mixture.config.experts
        self._pretrained = np.array([isinstance(own, PretrainedConfig) for own in configs.values()])
        self.multilingual = bool(self._pretrained.any())
        self._apart = _apart(mixture, len(self.popularity))
        self._sharing_cores = one_blas_thread if self._apart else nullcontext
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
        size = 1 if self.shortlist else max(_FEWEST_AT_ONCE, _CELLS_AT_ONCE // cells)
        return (slice(start, start + size) for start in range(0, count, size))

    def gate_input(self, queries: Sequence[str]) -> tuple[NDArray[np.int64], Floats]:
        tokens = gate_tokens(queries, self.mixture.gate_tokens, self.mixture.lexicon)
        return tokens, np.array([self.names.likeness(query) for query in queries], np.float32)

    def channels(self, queries: Sequence[str], picked: NDArray[np.bool_]) -> tuple[Floats, Floats]:
        """Standardised scores, [queries, slots, concepts], and the best raw score of each slot.

        An expert runs only where it is picked.
        """
        raw = self._raw(queries, picked, None)
        return self._standardised(raw, slice(None), None), raw.max(2)

    def _raw(
        self, queries: Sequence[str], picked: NDArray[np.bool_], among: Selection | None
    ) -> Floats:
        count = len(among.concepts if among else self.popularity)
        raw = np.zeros((len(queries), len(self.slots), count), np.float32)
        best_of = among.best if among else self._best
        wanted = dict(zip(self.matchers, picked.T, strict=True))

        def run(name: str) -> None:
            if asked := [*compress(queries, wanted[name])]:
                found = self.matchers[name](asked, among).items()
                best = {channel: best_of[field_of(channel)](own) for channel, own in found}
                rows = slice(None) if len(asked) == len(queries) else wanted[name]
                for place, slot in enumerate(self.slots):
                    if slot.expert == name:
                        raw[rows, place] = best[slot.channel]

        with ThreadPoolExecutor(1) as thread:
            apart = thread.map(run, self._apart)
            for name in (name for name in wanted if name not in self._apart):
                run(name)
            list(apart)
        return raw

    def _standardised(
        self, raw: Floats, concepts: Integers | slice, shares: Floats | None
    ) -> Floats:
        scores: Floats = standardise(raw, shares)
        scores[:, self._flags] = raw[:, self._flags]  # a yes means the same in any glossary
        scores *= self._applies[:, concepts][self._kinds]
        return scores

    def score(
        self,
        queries: Sequence[str],
        only: Collection[str] | None = None,
        foreign: Sequence[bool] = (),
    ) -> Scores:
        """Of all concepts. `only` names experts to use alone, with equal gates and no popularity.

        Experts trained from scratch know no `foreign` language, so pretrained ones answer it alone.
        """
        with self._sharing_cores():
            gates = self._gates(queries, only, foreign)
            channels, peaks = self.channels(queries, gates > 0)
            return self._fused(queries, gates, channels, peaks, priors=only is None)

    def likely(
        self, queries: Sequence[str], foreign: Sequence[bool], named: Iterable[int] = ()
    ) -> Scores:
        """For one of `batches`: the scores of its shortlist and of the `named`, or else of all."""
        if not self.shortlist:
            return self.score(queries, None, foreign)
        with self._sharing_cores():
            return self._shortlisted(self.shortlist, queries, foreign, named)

    def _shortlisted(
        self,
        shortlist: Shortlist,
        queries: Sequence[str],
        foreign: Sequence[bool],
        named: Iterable[int],
    ) -> Scores:
        (query,), gates = queries, self._gates(queries, None, foreign)
        sample, sampled = shortlist.sample.concepts, self._raw(queries, gates > 0, shortlist.sample)
        chosen = shortlist.candidates(query, gates[0], sampled[0], named)
        raw = np.concatenate([self._raw(queries, gates > 0, chosen), sampled], 2)
        concepts, count = np.append(chosen.concepts, sample), len(chosen.concepts)
        others = ~np.isin(sample, chosen.concepts, assume_unique=True)
        stands_for = others * (shortlist.count - count) / max(1, int(others.sum()))
        shares = np.append(np.ones(count), stands_for).astype(np.float32) / shortlist.count
        channels = self._standardised(raw, concepts, shares)
        scores = self._fused(queries, gates, channels, raw.max(2), concepts)
        with np.errstate(divide="ignore"):
            rest = np.logaddexp.reduce(scores.logits[0, count:] + np.log(stands_for))
        own = {"logits": scores.logits[:, :count], "parts": scores.parts[..., :count]}
        return replace(scores, **own, concepts=chosen.concepts, rest=float(rest))

    def _gates(
        self, queries: Sequence[str], only: Collection[str] | None, foreign: Sequence[bool]
    ) -> Floats:
        experts = self.mixture.experts
        if only is not None:
            chosen = np.array([name in only for name in experts], np.float32)
            return np.tile(chosen / chosen.sum(), (len(queries), 1))
        gates: Floats = self.mixture.router.route(*self.gate_input(queries))[1]
        if any(foreign) and self.multilingual:
            gates[np.array(foreign)] = self._pretrained * _ALONE / len(experts)
        return gates

    def _fused(
        self,
        queries: Sequence[str],
        gates: Floats,
        channels: Floats,
        peaks: Floats,
        concepts: Integers | slice = slice(None),
        priors: bool = True,
    ) -> Scores:
        router = self.mixture.router
        logits, parts = router(channels, gates, self.popularity[concepts] * priors)
        logits += self._lift[concepts] * priors

        # Standardising hides whether anything is near at all, so evidence uses the raw scores.
        counted = (gates > 0) @ router.weights["fusion.members"] * self._telling[:, None]
        # A few words come near something by chance more easily than many do.
        lengths = np.array([len(words(query)) for query in queries])
        with np.errstate(invalid="ignore"):
            evidence, overlap = (peaks * counted).sum(2) / counted.sum(2) * lengths / (lengths + 1)
        return Scores(logits, parts, gates, evidence, overlap)
