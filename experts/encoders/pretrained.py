"""A pretrained language model as an encoder: its own tokenizer, LoRA, pooling."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from experts.config import PretrainedConfig
from experts.context.prefill import hidden_states, is_causal
from experts.encoders.backbone import load_backbone, restore_backbone, save_backbone
from experts.encoders.encoder import Encoder, in_like_lengths
from experts.encoders.pruning import drop_scripts, dropped_scripts
from experts.errors import ExpertError
from experts.quantization.layers import pack_layers, sharing_weights
from experts.quantization.levels import Quantization
from experts.text.normalisation import normalise

_TOKENS_AT_ONCE = {"cpu": 512}  # small groups waste less on padding; a GPU wants large ones
_TOKENS_ON_ACCELERATOR = 32_768
_PICKLES = (".bin", ".pt", ".pth", ".pkl", ".ckpt")
# Positions and lengths -> the weight of each state. A causal model's later states have read more.
_POOLINGS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "mean": lambda steps, lengths: steps < lengths,
    "weighted": lambda steps, lengths: steps + (lengths == 1),
    "last": lambda steps, lengths: steps == lengths - 1,
}


class PretrainedEncoder(Encoder):
    config: PretrainedConfig

    def __init__(self, config: PretrainedConfig, tokenizer: Any, model: Any) -> None:
        super().__init__()
        self.config = config
        self.tokenizer = tokenizer
        self.model = model
        self.dimension = model.config.hidden_size
        self.pooling = config.pooling or ("weighted" if is_causal(model) else "mean")

    @classmethod
    def create(cls, config: PretrainedConfig, device: torch.device) -> "PretrainedEncoder":
        from peft import LoraConfig, get_peft_model

        tokenizer, model = load_backbone(config.backbone, config.quantization, device)
        lora = LoraConfig(
            r=config.lora_rank,
            lora_alpha=config.lora_alpha,
            target_modules="all-linear",
            exclude_modules=r".*pooler.*" if getattr(model, "pooler", None) else None,  # never run
        )
        return cls(config, tokenizer, get_peft_model(model, lora))

    @classmethod
    def load(
        cls, config: PretrainedConfig, folder: Path, device: torch.device
    ) -> "PretrainedEncoder":
        # transformers and peft follow a folder's own index and adapter files to such weights.
        if pickle := next((path for path in folder.rglob("*") if path.suffix in _PICKLES), None):
            raise ExpertError(f"{pickle.name} may be a pickle, which a model never holds")
        tokenizer, model = restore_backbone(folder / "backbone", config.quantization, device)
        if (folder / "adapter").exists():
            model = _with_adapter(model, folder / "adapter")
        return cls(config, tokenizer, model).eval()

    def save(self, folder: Path) -> None:
        backbone = self.model
        if self._has_adapter:
            self.model.save_pretrained(folder / "adapter", save_embedding_layers=False)
            backbone = sharing_weights(self.model).unload()
        save_backbone(self.tokenizer, backbone, folder / "backbone")

    def quantized(
        self, level: Quantization, scripts: Collection[str] | None
    ) -> "PretrainedEncoder":
        tokenizer, model = self.tokenizer, sharing_weights(self.model)
        backbone = model.get_base_model() if self._has_adapter else model
        if getattr(backbone, "is_quantized", False):  # format 2 used bitsandbytes' own layers
            backbone.dequantize(torch.float32)
        if scripts is not None:
            tokenizer = drop_scripts(tokenizer, backbone, scripts)
        pack_layers(model, level)
        config = self.config.model_copy(update={"quantization": level})
        return PretrainedEncoder(config, tokenizer, model).eval()

    @property
    def dropped_scripts(self) -> set[str]:
        return dropped_scripts(self.model)

    @property
    def _has_adapter(self) -> bool:
        return hasattr(self.model, "unload")

    def finish(self) -> None:
        """Fold LoRA into the backbone. Rounding would undo that in a quantized one."""
        if not self.config.quantization:
            self.model = self.model.merge_and_unload()
        self.eval()

    def train(self, mode: bool = True) -> "PretrainedEncoder":
        super().train(mode)
        self.model.eval()  # the backbone's dropout would cost a sixth of a CPU step
        return self

    def parameter_groups(self) -> list[dict[str, Any]]:
        lora = [parameter for parameter in self.model.parameters() if parameter.requires_grad]
        return [{"params": lora, "lr": self.config.training.learning_rate}]

    def forward(self, texts: Sequence[str]) -> Tensor:
        limit = self.config.training_tokens if self.training else self.config.max_tokens
        rows, device = self._tokens(texts, limit), self.model.device
        padding = self.tokenizer.pad_token_id or 0

        def run(group: list[int]) -> Tensor:
            width = max(1, len(rows[group[0]]))
            padded = [rows[i] + [padding] * (width - len(rows[i])) for i in group]
            lengths = torch.tensor([[max(1, len(rows[i]))] for i in group], device=device)
            steps = torch.arange(width, device=device)
            mask = steps < lengths
            weights = _POOLINGS[self.pooling](steps, lengths) * mask
            pooled = torch.zeros((), device=device)
            tokens = torch.tensor(padded, device=device)
            for states in hidden_states(self.model, tokens, mask, self.config):
                own, weights = weights.tensor_split([states.shape[1]], 1)
                pooled = pooled + (states * own[..., None]).sum(1)
            return pooled

        budget = _TOKENS_AT_ONCE.get(device.type, _TOKENS_ON_ACCELERATOR)
        return nn.functional.normalize(in_like_lengths([*map(len, rows)], budget, run), dim=1)

    def _tokens(self, texts: Sequence[str], limit: int) -> list[list[int]]:
        encoded = self.tokenizer([*map(normalise, texts)], truncation=True, max_length=limit)
        rows: list[list[int]] = encoded["input_ids"]
        start = self.tokenizer.bos_token_id
        start = self.tokenizer.eos_token_id if start is None else start
        if self.pooling != "weighted" or start is None:
            return rows
        # A causal model's first state is much the same for any token, so a mark takes that place.
        return [row if row[:1] == [start] else [start, *row][:limit] for row in rows]


def _with_adapter(backbone: Any, folder: Path) -> Any:
    from peft import PeftModel

    if not (folder / "adapter_model.safetensors").is_file():  # peft would ask the hub next
        raise ExpertError(f"{folder}: adapter_model.safetensors is missing")
    return PeftModel.from_pretrained(backbone, folder)
