"""The path of a query: gate, the picked experts, fusion."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from experts.config import LexicalConfig, PretrainedConfig
from experts.expert import field_of
from experts.matching import quotation
from experts.matching.fields import FIELDS, best_rows
from experts.text.normalisation import words
from moe.glossary.names import NameTable
from moe.mixture.gate_tokens import gate_tokens
from moe.mixture.indexing import Index
from moe.mixture.mixture import Mixture, slots
from router.router import standardise

_CELLS_AT_ONCE = 8_000_000  # queries x channels x concepts
_FULL_LIFT_FROM = 100  # concepts; among fewer, standardised scores are too small to outweigh it
_ALONE = 2.2  # the weight of the pretrained experts when they answer without the others


@dataclass(frozen=True)
class Scores:
    logits: Tensor  # [queries, concepts]
    parts: Tensor  # [queries, experts, concepts]
    gates: Tensor  # [queries, experts]
    evidence: Tensor  # [queries]: how near the nearest concepts are, on an absolute scale
    overlap: Tensor  # [queries]: the same by the lexical matchers alone; NaN if none of them ran


class Scorer:
    def __init__(self, mixture: Mixture, index: Index, names: NameTable) -> None:
        self.mixture = mixture
        self.names = names
        self.slots = slots(mixture.config)
        self.starts = {name: index.shared[name] for name in FIELDS if name in index.shared}
        self.popularity = torch.from_numpy(index.shared["popularity"])
        # Format 1 has no weights for bare terms, and so does not say which they are.
        self.bare = torch.as_tensor(index.shared.get("bare", False)).expand(len(self.popularity))
        size = min(1.0, len(self.bare) / _FULL_LIFT_FROM)
        self._lift = mixture.config.router.bare_lift * size * self.bare
        kinds = {None: torch.ones_like(self.bare), False: ~self.bare, True: self.bare}
        self._applies = torch.stack([kinds[slot.bare] for slot in self.slots])
        self._flags = [i for i, slot in enumerate(self.slots) if slot.channel == quotation.CHANNEL]
        rows = {name: int(starts[-1]) for name, starts in self.starts.items()}
        self.matchers = {
            name: expert.matcher(index.experts[name], rows)
            for name, expert in mixture.experts.items()
        }
        self._pretrained = torch.tensor(
            [isinstance(own, PretrainedConfig) for own in mixture.config.experts.values()]
        )
        of_definitions = torch.tensor(
            [
                s.weight > 0 and field_of(s.channel) != "name" and "covered" not in s.channel
                for s in self.slots
            ]
        )
        # Matches of definitions tell a stray query best; the others count only in their absence.
        self._telling = torch.where(of_definitions, 1.0, 1e-6)
        self._lexical = of_definitions & torch.tensor(
            [isinstance(mixture.config.experts[s.expert], LexicalConfig) for s in self.slots]
        )

    def batches(self, count: int) -> Iterator[slice]:
        """Slices of queries whose scores fit in a bounded amount of memory."""
        cells = len(self.slots) * len(self.popularity)
        size = max(1, _CELLS_AT_ONCE // cells)
        return (slice(start, start + size) for start in range(0, count, size))

    def gate_input(self, queries: Sequence[str]) -> tuple[Tensor, Tensor]:
        tokens = gate_tokens(queries, self.mixture.gate_tokens, self.mixture.lexicon)
        return tokens, torch.tensor([self.names.likeness(query) for query in queries])

    def channels(self, queries: Sequence[str], picked: Tensor) -> tuple[Tensor, Tensor]:
        """Standardised scores, [queries, slots, concepts], and the best raw score of each slot.

        An expert runs only where it is picked.
        """
        raw = torch.zeros(len(queries), len(self.slots), len(self.popularity))
        cells = raw.numpy()
        for (name, match), wanted in zip(self.matchers.items(), picked.T.tolist(), strict=True):
            if rows := [row for row, use in enumerate(wanted) if use]:
                best = {
                    channel: best_rows(found, self.starts[field_of(channel)])
                    for channel, found in match([queries[row] for row in rows]).items()
                }
                for place, slot in enumerate(self.slots):
                    if slot.expert == name:
                        cells[rows, place] = best[slot.channel]
        scores = standardise(raw)
        scores[:, self._flags] = raw[:, self._flags]  # a yes means the same in any glossary
        return scores.mul_(self._applies), raw.amax(2)

    @torch.inference_mode()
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
                gates[torch.tensor(foreign)] = self._pretrained * _ALONE / len(mixture.experts)
        else:
            chosen = torch.tensor([name in only for name in mixture.experts]).float()
            gates = (chosen / chosen.sum()).expand(len(queries), -1)
        channels, peaks = self.channels(queries, gates > 0)
        logits, parts = router(channels, gates, self.popularity * (only is None))
        logits += self._lift * (only is None)

        # Standardising hides whether anything is near at all, so evidence uses the raw scores.
        ran = (gates > 0).float() @ router.fusion.members
        # A few words come near something by chance more easily than many do.
        lengths = torch.tensor([len(words(query)) for query in queries])
        evidence, overlap = (
            (peaks * counted).sum(1) / counted.sum(1) * lengths / (lengths + 1)
            for counted in (ran * self._telling, ran * self._lexical)
        )
        return Scores(logits, parts, gates, evidence, overlap)
