"""The path of a query: gate, the picked experts, fusion."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from experts.expert import field_of
from experts.matching.fields import best_rows
from experts.text.normalisation import words
from moe.glossary.names import NameTable
from moe.mixture.gate_tokens import gate_tokens
from moe.mixture.mixture import Index, Mixture
from router.router import standardise

_CELLS_AT_ONCE = 8_000_000  # queries x channels x concepts
_TELLING = ("lead", "text", "aligned_lead", "aligned_text")


@dataclass(frozen=True)
class Scores:
    logits: Tensor  # [queries, concepts]
    parts: Tensor  # [queries, experts, concepts]
    gates: Tensor  # [queries, experts]
    evidence: Tensor  # [queries]: how near the nearest concepts are, on an absolute scale


class Scorer:
    def __init__(self, mixture: Mixture, index: Index, names: NameTable) -> None:
        self.mixture = mixture
        self.names = names
        self.starts = {name: index.shared[name] for name in ("name", "lead", "text")}
        self.popularity = torch.from_numpy(index.shared["popularity"])
        rows = {name: int(starts[-1]) for name, starts in self.starts.items()}
        self.matchers = {
            name: expert.matcher(index.experts[name], rows)
            for name, expert in mixture.experts.items()
        }
        # Matches of definitions tell a foreign query best; the others count only in their absence.
        self._telling = torch.tensor(
            [
                1.0 if channel in _TELLING and weight > 0 else 1e-6
                for expert in mixture.config.experts.values()
                for channel, weight in expert.channels.items()
            ]
        )

    def batches(self, count: int) -> Iterator[slice]:
        """Slices of queries whose scores fit in a bounded amount of memory."""
        cells = len(self.mixture.router.fusion.start) * len(self.popularity)
        size = max(1, _CELLS_AT_ONCE // cells)
        return (slice(start, start + size) for start in range(0, count, size))

    def gate_input(self, queries: Sequence[str]) -> tuple[Tensor, Tensor]:
        tokens = gate_tokens(queries, self.mixture.gate_tokens, self.mixture.lexicon)
        return tokens, torch.tensor([self.names.likeness(query) for query in queries])

    def channels(self, queries: Sequence[str], picked: Tensor) -> Tensor:
        """Raw scores, [queries, channels, concepts]. An expert runs only where it is picked."""
        scores = torch.zeros(
            len(queries), len(self.mixture.router.fusion.start), len(self.popularity)
        )
        cells, first = scores.numpy(), 0
        for (name, match), wanted in zip(self.matchers.items(), picked.T.tolist(), strict=True):
            own = self.mixture.config.experts[name].channels
            if rows := [row for row, use in enumerate(wanted) if use]:
                found = match([queries[row] for row in rows])
                for slot, channel in enumerate(own, first):
                    cells[rows, slot] = best_rows(found[channel], self.starts[field_of(channel)])
            first += len(own)
        return scores

    @torch.inference_mode()
    def score(self, queries: Sequence[str], only: Collection[str] | None = None) -> Scores:
        """`only` names experts to use alone, with equal gates and no popularity."""
        mixture, router = self.mixture, self.mixture.router
        if only is None:
            _, gates = router.route(*self.gate_input(queries))
        else:
            chosen = torch.tensor([name in only for name in mixture.experts]).float()
            gates = (chosen / chosen.sum()).expand(len(queries), -1)
        raw = self.channels(queries, gates > 0)
        logits, parts = router(standardise(raw), gates, self.popularity * (only is None))

        # Standardising hides whether anything is near at all, so evidence uses the raw scores.
        counted = (gates > 0).float() @ router.fusion.members * self._telling
        evidence = (raw.amax(2) * counted).sum(1) / counted.sum(1).clamp(1e-9)
        # A few words come near something by chance more easily than many do.
        lengths = torch.tensor([len(words(query)) for query in queries])
        return Scores(logits, parts, gates, evidence * lengths / (lengths + 1))
