"""The contrastive loss."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from experts.matching.sparse import vocabulary
from moe.training.examples import Example
from moe.training.gradients import Objective


def retrieval(batch: Sequence[Example], temperature: float) -> Objective:
    """Each query is to find its own target among the batch's, and each target its query."""

    def figures(vectors: Tensor) -> dict[str, Tensor]:
        queries, targets = vectors.view(len(batch), 2, -1).unbind(1)
        right = torch.arange(len(batch), device=vectors.device)
        # Pairs of one concept are no negatives for each other, nor are synonyms of one definition.
        texts = vocabulary([pair.query] for pair in batch)
        keys = torch.tensor([(p.concept, texts[p.query]) for p in batch], device=vectors.device)
        alike = (keys[:, None] == keys).any(2) & (right[:, None] != right)
        logits = (queries @ targets.T / temperature).masked_fill(alike, -torch.inf)
        loss = (cross_entropy(logits, right) + cross_entropy(logits.T, right)) / 2
        return {"loss": loss, "accuracy": (logits.argmax(1) == right).float().mean()}

    return Objective([text for pair in batch for text in (pair.query, pair.target)], figures)
