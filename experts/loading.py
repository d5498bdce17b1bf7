"""Opening a saved expert. One that has a runner imports torch only when its weights are needed."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from experts.config import ExpertConfig, LexicalConfig, PretrainedConfig, SmallConfig
from experts.expert import Expert
from experts.lexicon import Lexicon
from experts.matching.dense import DenseExpert
from experts.matching.lexical import LexicalExpert
from experts.runtime.files import Snapshot
from experts.runtime.graph import GRAPH
from experts.runtime.runners import PretrainedRunner, Runner, SmallRunner

if TYPE_CHECKING:
    from experts.encoders.encoder import Encoder


def load_expert(
    config: ExpertConfig,
    lexicon: Lexicon,
    folder: Path,
    device: str,
    lender: Any = None,
    guard: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> Expert:
    """`lender` is the expert that has the backbone, if the folder does not.

    `guard` is entered around whatever is loaded later.
    """
    if isinstance(config, LexicalConfig):
        return LexicalExpert(config, lexicon)
    runs = (folder / GRAPH).exists() or (isinstance(config, SmallConfig) and config.is_a_sum)
    if not runs or device != "cpu" or (lender and not lender.runner):
        return DenseExpert(_encoder(config, lexicon, folder, device, lender))
    files = Snapshot(folder)
    runner: Runner
    if isinstance(config, SmallConfig):
        runner = SmallRunner.load(config, lexicon, files)
    else:
        runner = PretrainedRunner.load(config, files, lender and lender.runner)

    def encoder() -> Encoder:
        with guard(), files.as_folder() as held:
            return _encoder(config, lexicon, held, device, lender)

    return DenseExpert(runner, encoder)


def _encoder(
    config: SmallConfig | PretrainedConfig, lexicon: Lexicon, folder: Path, device: str, lender: Any
) -> Encoder:
    import torch

    if isinstance(config, SmallConfig):
        from experts.encoders.small import SmallEncoder

        return SmallEncoder.load(config, lexicon, folder).to(device)
    from experts.encoders.pretrained import PretrainedEncoder

    return PretrainedEncoder.load(
        config, lexicon, folder, torch.device(device), lender and lender.encoder
    )
