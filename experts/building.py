"""From an expert's config to an expert that can be trained."""

from collections.abc import Sequence

import torch

from experts.config import ExpertConfig, LexicalConfig, SmallConfig
from experts.embeddings.space import Space
from experts.encoders.small import SmallEncoder
from experts.expert import Expert
from experts.lexicon import Lexicon
from experts.matching.dense import DenseExpert
from experts.matching.lexical import LexicalExpert


def create_expert(
    config: SmallConfig | LexicalConfig,
    lexicon: Lexicon,
    entries: Sequence[str],
    device: torch.device,
    vectors: Space | None = None,
) -> Expert:
    """An untrained expert whose vocabulary covers `entries`, one text a concept."""
    if isinstance(config, LexicalConfig):
        return LexicalExpert(config, lexicon)
    return DenseExpert(SmallEncoder.create(config, lexicon, entries, vectors).to(device))


def resume_expert(trained: Expert, config: ExpertConfig, lexicon: Lexicon) -> Expert:
    """A copy to train further."""
    if isinstance(config, LexicalConfig):
        return LexicalExpert(config, lexicon)
    assert isinstance(trained, DenseExpert)
    return DenseExpert(trained.encoder.resumed(config))
