"""Pretrained encoders on one backbone, which is then held and stored once."""

from collections.abc import Sequence
from typing import Any

from experts.encoders.backbone import same_tokens, same_weights
from experts.encoders.lora import Factors, with_lora
from experts.encoders.pretrained import PretrainedEncoder


def share_backbones(encoders: Sequence[PretrainedEncoder]) -> None:
    """Each encoder gives the same vectors as before. One that shares with none stays as it is."""
    groups: list[tuple[Any, Any, list[tuple[PretrainedEncoder, Factors]]]] = []
    for encoder in encoders if len(encoders) > 1 else ():
        backbone, factors = encoder.parts()
        for tokenizer, held, members in groups:
            if same_weights(held, backbone) and same_tokens(tokenizer, encoder.tokenizer):
                members.append((encoder, factors))
                break
        else:
            groups.append((encoder.tokenizer, backbone, [(encoder, factors)]))
    for tokenizer, held, members in groups:
        for encoder, factors in members if len(members) > 1 else ():
            encoder.model = with_lora(held, encoder.config, factors) if factors else held
            encoder.tokenizer, encoder.folded = tokenizer, {}
            encoder.eval()


def is_shared(one: PretrainedEncoder, other: PretrainedEncoder) -> bool:
    """Whether two encoders hold the very same tokenizer and backbone."""
    held = [
        [id(own) for name, own in encoder.model.named_parameters() if "lora_" not in name]
        for encoder in (one, other)
    ]
    return one.tokenizer is other.tokenizer and held[0] == held[1]
