"""The gradient of one global batch, however it is divided among processes and chunks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from accelerate import Accelerator
from torch import Tensor


@dataclass(frozen=True)
class Objective:
    texts: list[str]
    figures: Callable[[Tensor], dict[str, Tensor]]  # from their vectors; one of them is `loss`
    name: str = ""  # before its figures' keys
    weight: float = 1.0


def backward(
    encode: Callable[[list[str]], Tensor],
    objectives: Sequence[Objective],
    chunk_size: int | None,
    seed: int,
    accelerator: Accelerator,
) -> dict[str, float]:
    """Leave the gradient of this process's texts, and return the figures of all.

    The losses need every vector, but only one chunk's activations need be held: the vectors are
    first computed with no graph, and each chunk again once its vectors' gradient is known.
    """
    texts = [text for own in objectives for text in own.texts]
    places = _shares(texts, accelerator.num_processes)
    own = [texts[i] for i in places[accelerator.process_index].tolist()]
    size = chunk_size or len(own)
    chunks = [own[start : start + size] for start in range(0, len(own), size)]

    def run(number: int) -> Tensor:
        torch.manual_seed(seed + number)  # the same dropout both times
        return encode(chunks[number]).float()

    with torch.set_grad_enabled(len(chunks) == 1):
        first = torch.cat([*map(run, range(len(chunks)))])
    everyone = accelerator.gather(first.detach()).requires_grad_()
    vectors = everyone[places.flatten().argsort(stable=True)[-len(texts) :]]
    figures, loss = dict[str, float](), torch.zeros((), device=vectors.device)
    parts = vectors.split([len(objective.texts) for objective in objectives])
    for objective, part in zip(objectives, parts, strict=True):
        found = objective.figures(part)
        loss = loss + objective.weight * found["loss"]
        figures |= {objective.name + key: value.item() for key, value in found.items()}
    accelerator.backward(loss)
    gradients = everyone.grad.view(len(places), *first.shape)[accelerator.process_index]
    for number, gradient in enumerate(gradients.split(size)):
        (first if len(chunks) == 1 else run(number)).backward(gradient)
    return figures


def _shares(texts: Sequence[str], processes: int) -> Tensor:
    """[processes, rows]: texts dealt out by length. All must send one shape, so -1 fills up."""
    order = [*range(len(texts))]
    if processes > 1:
        order.sort(key=lambda i: len(texts[i]))
    return torch.tensor([-1] * (-len(order) % processes) + order).view(-1, processes).T


def sum_gradients(parameters: Sequence[Tensor], accelerator: Accelerator) -> None:
    """Over processes, in one message. A weight that some process did not use holds none up."""
    if accelerator.num_processes > 1:
        own = [torch.zeros_like(p) if p.grad is None else p.grad for p in parameters]
        total = accelerator.reduce(torch.cat([gradient.flatten() for gradient in own]), "sum")
        for parameter, part in zip(parameters, total.split([*map(torch.numel, own)]), strict=True):
            parameter.grad = part.view_as(parameter)
