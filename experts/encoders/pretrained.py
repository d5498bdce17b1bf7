"""A pretrained language model as an encoder: its own tokenizer, LoRA, pooling."""

from collections.abc import Callable, Collection, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from experts.config import PretrainedConfig
from experts.context.prefill import hidden_states, is_causal
from experts.encoders import lora
from experts.encoders.backbone import (
    load_backbone,
    restore_backbone,
    same_shapes,
    same_tokens,
    same_weights,
    save_backbone,
)
from experts.encoders.encoder import Encoder, in_like_lengths
from experts.encoders.morphology import NO_WORD, Morphology, Token
from experts.encoders.pruning import drop_scripts, dropped_scripts
from experts.errors import ExpertError
from experts.lexicon import Lexicon
from experts.quantization.layers import pack_layers, sharing_weights
from experts.quantization.levels import Quantization
from experts.text.normalisation import normalise

_TOKENS_AT_ONCE = {"cpu": 512}  # small groups waste less on padding; a GPU wants large ones
_TOKENS_ON_ACCELERATOR = 32_768
_FOLDED, _MORPHOLOGY = "folded.safetensors", "morphology.safetensors"
_PICKLES = (".bin", ".pt", ".pth", ".pkl", ".ckpt")
# Positions and lengths -> the weight of each state. A causal model's later states have read more.
_POOLINGS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "mean": lambda steps, lengths: steps < lengths,
    "weighted": lambda steps, lengths: steps + (lengths == 1),
    "last": lambda steps, lengths: steps == lengths - 1,
}


class PretrainedEncoder(Encoder):
    config: PretrainedConfig

    def __init__(
        self,
        config: PretrainedConfig,
        tokenizer: Any,
        model: Any,
        morphology: Morphology | None = None,
    ) -> None:
        super().__init__()
        self.config = config
        self.tokenizer = tokenizer
        self.model = model
        self.morphology = morphology
        self.in_one_pass = False  # through the backbone, and not in groups of like length
        # The LoRA that is folded into the weights. It lets them be shared, merged or trained on.
        self.folded: lora.Factors = {}
        self.dimension = model.config.hidden_size
        self.pooling = config.pooling or ("weighted" if is_causal(model) else "mean")

    @classmethod
    def create(cls, config: PretrainedConfig, device: torch.device) -> PretrainedEncoder:
        tokenizer, model = load_backbone(config.backbone, config.quantization, device)
        return cls(config, tokenizer, lora.with_lora(model, config, {}))

    def read_morphemes(self, lexicon: Lexicon) -> None:
        """From now on, if its config asks for that."""
        if not (self.config.morpheme_inputs or self.config.word_attention):
            return
        try:
            self.morphology = Morphology(self.config, lexicon, self.model).to(self.model.device)
            self.embed(["a b", "a"])
        except (AttributeError, KeyError, NotImplementedError, RuntimeError, ValueError) as error:
            raise ExpertError(
                f"the backbone '{self.config.backbone}' cannot take morpheme_inputs or "
                f"word_attention ({str(error).partition(chr(10))[0][:120]}); turn them off"
            ) from error

    def with_model(self, model: Any, config: PretrainedConfig | None = None) -> PretrainedEncoder:
        return PretrainedEncoder(config or self.config, self.tokenizer, model, self.morphology)

    @classmethod
    def load(
        cls,
        config: PretrainedConfig,
        lexicon: Lexicon,
        folder: Path,
        device: torch.device,
        lender: PretrainedEncoder | None = None,
    ) -> PretrainedEncoder:
        """A folder with no backbone of its own takes that of `lender`."""
        # transformers and peft follow a folder's own index and adapter files to such weights.
        if pickle := next((path for path in folder.rglob("*") if path.suffix in _PICKLES), None):
            raise ExpertError(f"{pickle.name} may be a pickle, which a model never holds")
        if lender:
            tokenizer, model = lender.tokenizer, lora.without_lora(lender.model)
        else:
            tokenizer, model = restore_backbone(folder / "backbone", config.quantization, device)
        if (folder / "adapter").exists():
            model = lora.with_saved_lora(model, folder / "adapter")
        encoder = cls(config, tokenizer, model)
        if (folder / _FOLDED).exists():
            encoder.folded = load_file(folder / _FOLDED)
        encoder.read_morphemes(lexicon)
        if encoder.morphology:
            encoder.morphology.load_state_dict(load_file(folder / _MORPHOLOGY))
        return encoder.eval()

    def save(self, folder: Path) -> None:
        self.save_lora(folder)
        save_backbone(self.tokenizer, lora.without_lora(self.model), folder / "backbone")

    def save_lora(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        if self.morphology:
            save_file(self.morphology.state_dict(), folder / _MORPHOLOGY)
        if self.folded:
            save_file(self.folded, folder / _FOLDED)
        if lora.has_lora(self.model):
            self.model.save_pretrained(folder / "adapter", save_embedding_layers=False)

    def quantized(self, level: Quantization, scripts: Collection[str] | None) -> PretrainedEncoder:
        tokenizer, model = self.tokenizer, sharing_weights(self.model)
        backbone = model.get_base_model() if lora.has_lora(model) else model
        if getattr(backbone, "is_quantized", False):  # format 2 used bitsandbytes' own layers
            backbone.dequantize(torch.float32)
        if scripts is not None:
            tokenizer = drop_scripts(tokenizer, backbone, scripts)
        pack_layers(model, level)
        config = self.config.model_copy(update={"quantization": level})
        return PretrainedEncoder(config, tokenizer, model, self.morphology).eval()

    @property
    def dropped_scripts(self) -> set[str]:
        return dropped_scripts(self.model)

    def parts(self) -> tuple[Any, lora.Factors]:
        """The backbone and its LoRA. Packing and merging make a LoRA part of the backbone."""
        if self.folded:
            twice = lora.with_lora(self.model, self.config, self.folded)
            return lora.folded(twice, lora.tuned_weights(twice, -1)), self.folded
        model = self.model
        if getattr(model, "is_quantized", False) and self.config.quantization:
            model = self.quantized(self.config.quantization, None).model
        return lora.without_lora(model), lora.factors_of(model) if lora.has_lora(model) else {}

    def resumed(self, config: PretrainedConfig) -> PretrainedEncoder:
        backbone, factors = self.parts()
        copy = self.with_model(lora.with_lora(backbone, config, factors), config)
        if self.morphology:
            copy.morphology = deepcopy(self.morphology, {id(own := self.morphology.lexicon): own})
        return copy

    @property
    def is_tuned(self) -> bool:
        """Whether all that it has learned is a LoRA, which it knows apart from its backbone."""
        return (bool(self.folded) or lora.has_lora(self.model)) and not self.morphology

    def untuned(self) -> PretrainedEncoder:
        return PretrainedEncoder(self.config, self.tokenizer, self.parts()[0])

    def weights(self) -> dict[str, Tensor]:
        """Whole layers, since a sum of LoRA's products is no product of sums of its factors."""
        added = self.morphology.state_dict() if self.morphology else {}
        return lora.tuned_weights(self.resumed(self.config).model) | added

    def with_weights(self, weights: dict[str, Tensor]) -> PretrainedEncoder:
        copy = self.resumed(self.config)
        if copy.morphology:
            copy.morphology.load_state_dict(weights, strict=False)
        if self.config.quantization:
            lora.fit_lora(copy.model, weights)
        else:
            copy.model = lora.folded(copy.model, weights)
        return copy.eval()

    def unlike(self, other: PretrainedEncoder) -> str | None:
        if not same_tokens(self.tokenizer, other.tokenizer):
            return "tokenizers"
        ours, theirs = self.parts()[0], other.parts()[0]
        # LoRA leaves the embeddings as they were, so they tell a backbone however it was tuned.
        tables = (own.get_input_embeddings() for own in (ours, theirs))
        if not (same_shapes(ours, theirs) and same_weights(*tables)):
            return f"backbones ('{self.config.backbone}' and '{other.config.backbone}')"
        if self.config.quantization and not same_weights(ours, theirs):
            return "packed backbones (merge models before quantizing them)"
        return None

    def finish(self) -> None:
        """Fold LoRA into the backbone. Rounding would undo that in a quantized one."""
        if not self.config.quantization:
            self.folded = lora.factors_of(self.model)
            self.model = lora.folded(self.model, lora.tuned_weights(self.model))
        self.eval()

    def train(self, mode: bool = True) -> PretrainedEncoder:
        super().train(mode)
        self.model.eval()  # the backbone's dropout would cost a sixth of a CPU step
        return self

    def parameter_groups(self) -> list[dict[str, Any]]:
        factors = [own for own in self.model.parameters() if own.requires_grad]
        rate = self.config.training.learning_rate
        added = self.morphology.parameter_groups(rate) if self.morphology else []
        return [{"params": factors, "lr": rate}, *added]

    def forward(self, texts: Sequence[str]) -> Tensor:
        limit = self.config.training_tokens if self.training else self.config.max_tokens
        (rows, marks), device = self._tokens([*map(normalise, texts)], limit), self.model.device
        padding = self.tokenizer.pad_token_id or 0

        def run(group: list[int]) -> Tensor:
            width = max(1, len(rows[group[0]]))
            padded = [rows[i] + [padding] * (width - len(rows[i])) for i in group]
            lengths = torch.tensor([[max(1, len(rows[i]))] for i in group], device=device)
            steps = torch.arange(width, device=device)
            mask = steps < lengths
            weights = _POOLINGS[self.pooling](steps, lengths) * mask
            pooled = torch.zeros((), device=device)
            inputs = torch.tensor(padded, device=device)
            if self.morphology:
                read = [marks[i] for i in group]
                inputs = self.morphology.inputs(self.model.get_input_embeddings()(inputs), read)
                mask = self.morphology.attention(mask, read, is_causal(self.model))
            for states in hidden_states(self.model, inputs, mask, self.config):
                own, weights = weights.tensor_split([states.shape[1]], 1)
                pooled = pooled + (states * own[..., None]).sum(1)
            return pooled

        budget = _TOKENS_AT_ONCE.get(device.type, _TOKENS_ON_ACCELERATOR)
        budget = len(rows) * limit if self.in_one_pass else budget
        return nn.functional.normalize(in_like_lengths([*map(len, rows)], budget, run), dim=1)

    def _tokens(self, texts: list[str], limit: int) -> tuple[list[list[int]], list[list[Token]]]:
        """Their numbers, and their morphemes if it reads those."""
        encoded = self.tokenizer(
            texts, truncation=True, max_length=limit, return_offsets_mapping=bool(self.morphology)
        )
        rows: list[list[int]] = encoded["input_ids"]
        marks = self.morphology.read(texts, encoded["offset_mapping"]) if self.morphology else []
        start = self.tokenizer.bos_token_id
        start = self.tokenizer.eos_token_id if start is None else start
        # A causal model's first state is much the same for any token, so a mark takes that place.
        for i, row in enumerate(rows if self.pooling == "weighted" and start is not None else ()):
            if row[:1] != [start]:
                rows[i] = [start, *row][:limit]
                if marks:
                    marks[i] = [NO_WORD, *marks[i]][:limit]
        return rows, marks
