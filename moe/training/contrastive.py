"""The contrastive loss, over the batches of all processes together."""

from collections.abc import Callable, Sequence

import torch
from accelerate import Accelerator
from torch import Tensor
from torch.nn.functional import cross_entropy

from experts.matching.sparse import vocabulary
from moe.training.examples import Example


def contrastive_loss(
    encode: Callable[[list[str]], Tensor],
    batch: Sequence[Example],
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
    # Pairs of one concept are no negatives for each other, nor are synonyms with one definition.
    texts = vocabulary([pair.query] for pair in batch)
    keys = torch.tensor([(p.concept, texts[p.query]) for p in batch], device=vectors.device)
    alike = (keys[:, None] == keys).any(2) & (right[:, None] != right)
    logits = (queries @ targets.T / temperature).masked_fill(alike, -torch.inf)
    loss = (cross_entropy(logits, right) + cross_entropy(logits.T, right)) / 2
    return loss, (logits.argmax(1) == right).float().mean()
