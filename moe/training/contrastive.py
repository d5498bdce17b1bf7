"""The contrastive loss, over the batches of all processes together."""

from collections.abc import Callable, Sequence

import torch
from accelerate import Accelerator
from torch import Tensor
from torch.nn.functional import cross_entropy

from moe.training.pairs import Pair


def contrastive_loss(
    encode: Callable[[list[str]], Tensor],
    batch: Sequence[Pair],
    temperature: float,
    accelerator: Accelerator,
) -> tuple[Tensor, Tensor]:
    """The loss and accuracy of a whole batch, of which this process encodes its own share."""
    share = -(-len(batch) // accelerator.num_processes)
    first = accelerator.process_index * share
    # All processes must send the same shape, so the last share is filled up and cut off again.
    own = [batch[row % len(batch)] for row in range(first, first + share)]
    vectors = encode([text for pair in own for text in (pair.query, pair.target)]).float()
    vectors = vectors.view(share, 2, -1)
    if accelerator.num_processes > 1:
        # Gathering carries no gradient, so this process's own rows are put back in.
        everyone = accelerator.gather(vectors.detach())
        vectors = torch.cat([everyone[:first], vectors, everyone[first + share :]])
    queries, targets = vectors[: len(batch)].unbind(1)

    right = torch.arange(len(batch), device=vectors.device)
    concepts = torch.tensor([pair.concept for pair in batch], device=vectors.device)
    same_concept = (concepts[:, None] == concepts) & (right[:, None] != right)
    logits = (queries @ targets.T / temperature).masked_fill(same_concept, -torch.inf)
    loss = (cross_entropy(logits, right) + cross_entropy(logits.T, right)) / 2
    return loss, (logits.argmax(1) == right).float().mean()
