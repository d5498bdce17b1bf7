"""A pretrained language model as an encoder: its own tokenizer, LoRA, mean pooling."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from experts.config import PretrainedConfig
from experts.encoders.backbone import load_backbone
from experts.encoders.encoder import Encoder, in_like_lengths
from experts.errors import ExpertError
from experts.text.normalisation import normalise

_TOKENS_AT_ONCE = {"cpu": 512}  # small groups waste less on padding; a GPU wants large ones
_TOKENS_ON_ACCELERATOR = 32_768
_PICKLES = (".bin", ".pt", ".pth", ".pkl", ".ckpt")


class PretrainedEncoder(Encoder):
    def __init__(self, config: PretrainedConfig, tokenizer: Any, model: Any) -> None:
        super().__init__()
        self.config = config
        self.tokenizer = tokenizer
        self.model = model

    @classmethod
    def create(cls, config: PretrainedConfig, device: torch.device) -> "PretrainedEncoder":
        from peft import LoraConfig, get_peft_model

        tokenizer, model = load_backbone(config.backbone, config.quantization, device)
        lora = LoraConfig(
            r=config.lora_rank,
            lora_alpha=config.lora_alpha,
            target_modules="all-linear",
            exclude_modules=r".*pooler.*",  # mean pooling never runs it
        )
        return cls(config, tokenizer, get_peft_model(model, lora))

    @classmethod
    def load(
        cls, config: PretrainedConfig, folder: Path, device: torch.device
    ) -> "PretrainedEncoder":
        # transformers and peft follow a folder's own index and adapter files to such weights.
        if pickle := next((path for path in folder.rglob("*") if path.suffix in _PICKLES), None):
            raise ExpertError(f"{pickle.name} may be a pickle, which a model never holds")
        # A quantized backbone was saved with its quantization settings.
        tokenizer, model = load_backbone(str(folder / "backbone"), None, device)
        if config.quantization:
            model = _with_adapter(model, folder / "adapter")
        return cls(config, tokenizer, model).eval()

    def save(self, folder: Path) -> None:
        self.tokenizer.save_pretrained(folder / "backbone")
        if not self.config.quantization:
            self.model.save_pretrained(folder / "backbone")
            return
        self.model.save_pretrained(folder / "adapter", save_embedding_layers=False)
        # peft changes a backbone in place, so the adapter comes off while that is written.
        backbone = self.model.unload()
        try:
            backbone.save_pretrained(folder / "backbone")
        finally:
            self.model = _with_adapter(backbone, folder / "adapter").eval()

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
        encoded = self.tokenizer([*map(normalise, texts)], truncation=True, max_length=limit)
        rows, device = encoded["input_ids"], self.model.device
        padding = self.tokenizer.pad_token_id or 0

        def run(group: list[int]) -> Tensor:
            width = max(1, len(rows[group[0]]))
            padded = [rows[i] + [padding] * (width - len(rows[i])) for i in group]
            lengths = torch.tensor([[max(1, len(rows[i]))] for i in group], device=device)
            mask = torch.arange(width, device=device) < lengths
            tokens = torch.tensor(padded, device=device)
            states: Tensor = self.model(input_ids=tokens, attention_mask=mask.long())[0]
            return (states * mask[..., None]).sum(1)

        budget = _TOKENS_AT_ONCE.get(device.type, _TOKENS_ON_ACCELERATOR)
        return nn.functional.normalize(in_like_lengths([*map(len, rows)], budget, run), dim=1)


def _with_adapter(backbone: Any, folder: Path) -> Any:
    from peft import PeftModel

    if not (folder / "adapter_model.safetensors").is_file():  # peft would ask the hub next
        raise ExpertError(f"{folder}: adapter_model.safetensors is missing")
    return PeftModel.from_pretrained(backbone, folder)
