"""From an expert's config to the expert: a new one for training, or a saved one."""

from collections.abc import Sequence
from pathlib import Path

import torch

from experts.config import ExpertConfig, LexicalConfig, PretrainedConfig, SmallConfig
from experts.embeddings.space import Space
from experts.encoders.pretrained import PretrainedEncoder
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


def load_expert(
    config: ExpertConfig,
    lexicon: Lexicon,
    folder: Path,
    device: torch.device,
    lender: PretrainedEncoder | None = None,
) -> Expert:
    """`lender` has the backbone, if the folder does not."""
    if isinstance(config, LexicalConfig):
        return LexicalExpert(config, lexicon)
    if isinstance(config, PretrainedConfig):
        return DenseExpert(PretrainedEncoder.load(config, lexicon, folder, device, lender))
    return DenseExpert(SmallEncoder.load(config, lexicon, folder).to(device))
