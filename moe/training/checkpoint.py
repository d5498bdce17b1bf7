"""An expert's weights and optimiser state part-way through training."""

from collections import defaultdict
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch.optim import Optimizer

from moe.errors import MoeError
from moe.storage.atomic import write_file


def _parameters(optimiser: Optimizer) -> list[torch.Tensor]:
    return [parameter for group in optimiser.param_groups for parameter in group["params"]]


def save_checkpoint(path: Path, step: int, optimiser: Optimizer, finished: bool) -> None:
    """Batches, random numbers and learning rates follow from the step, so need no saving."""
    tensors = {"step": torch.tensor(step)}
    for i, parameter in enumerate(_parameters(optimiser)):
        tensors[f"{i}.value"] = parameter.detach()
        if not finished:
            tensors |= {f"{i}.{key}": value for key, value in optimiser.state[parameter].items()}
    write_file(path, [save(tensors)])


@torch.no_grad()
def load_checkpoint(path: Path, optimiser: Optimizer) -> int:
    """Restore a checkpoint if there is one, and return the number of steps that are done."""
    if not path.exists():
        return 0
    try:
        tensors = load_file(path)
        step = int(tensors.pop("step"))
        for i, parameter in enumerate(_parameters(optimiser)):
            parameter.copy_(tensors.pop(f"{i}.value"))
    except (SafetensorError, KeyError, RuntimeError) as error:
        raise MoeError(f"{path}: this checkpoint is damaged; delete it and train again") from error
    state: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
    for name, tensor in tensors.items():
        number, key = name.split(".")
        state[int(number)][key] = tensor
    optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
    return step
