"""Packed linear layers and embedding tables, in the place of a model's own."""

import copy
from itertools import chain

import torch
from torch import Tensor, nn

from experts.quantization.levels import Quantization
from experts.quantization.matrix import PackedMatrix


class _Packed:
    packed: PackedMatrix

    @property
    def weight(self) -> Tensor:
        """An unpacked copy, for code that reads a layer's weight and does not call the layer."""
        return self.packed[:]


class PackedLinear(_Packed, nn.Linear):  # type: ignore[override]
    """An `nn.Linear` to peft, which therefore puts LoRA on it."""

    def __init__(self, packed: PackedMatrix, bias: nn.Parameter | None) -> None:
        nn.Module.__init__(self)
        self.out_features, self.in_features = packed.shape
        self.packed = packed
        self.register_parameter("bias", bias)

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = self.packed(inputs)
        return outputs if self.bias is None else outputs + self.bias.to(outputs.dtype)


class PackedEmbedding(_Packed, nn.Module):
    def __init__(self, packed: PackedMatrix, padding_idx: int | None) -> None:
        super().__init__()
        self.num_embeddings, self.embedding_dim = packed.shape
        self.packed = packed
        self.padding_idx = padding_idx

    def forward(self, tokens: Tensor) -> Tensor:
        return self.packed[tokens.flatten()].unflatten(0, tokens.shape)


def pack_layers(model: nn.Module, level: Quantization, device: torch.device | None = None) -> None:
    """Replace the layers one by one, so that the model is never in memory twice.

    LoRA stays as it is, and so does a layer of a model's own class, which may do more than
    multiply or look up.
    """
    for name, layer in model.named_children():
        if name.startswith("lora_"):
            continue
        if isinstance(layer, _Packed):
            source: Tensor | PackedMatrix = layer.packed
        elif type(layer).__name__ == "Conv1D":  # GPT-2's linear layer, which is stored transposed
            source = layer.get_parameter("weight").T
        elif type(layer) in _PLAIN:
            source = layer.get_parameter("weight")
        else:
            pack_layers(layer, level, device)
            continue
        packed = PackedMatrix.of(source, level, device)
        if isinstance(layer, nn.Embedding | PackedEmbedding):
            setattr(model, name, PackedEmbedding(packed, layer.padding_idx))
        else:
            setattr(model, name, PackedLinear(packed, layer._parameters["bias"]))


_PLAIN = (nn.Linear, nn.modules.linear.NonDynamicallyQuantizableLinear, nn.Embedding)


def unpacked_state(model: nn.Module) -> dict[str, Tensor]:
    """The `state_dict` that the model had before it was packed, but for rounding."""
    state = dict(model.state_dict())
    for name, matrix in model.named_modules():
        if isinstance(matrix, PackedMatrix):
            del state[f"{name}.codes"], state[f"{name}.scales"]
            layer, _, last = name.rpartition(".")
            state[f"{layer}.weight" if last == "packed" else name] = matrix[:]
    return state


def sharing_weights[Model: nn.Module](model: Model) -> Model:
    """A copy whose layers can be replaced, and which takes no memory until they are."""
    return copy.deepcopy(model, {id(t): t for t in chain(model.parameters(), model.buffers())})


def weight_bytes(model: nn.Module) -> int:
    return sum(parameter.nbytes for parameter in model.parameters())
