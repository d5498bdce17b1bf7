"""The subword parts that a config names: segmenters, corrections and word vectors."""

from dataclasses import replace
from pathlib import Path

from experts.config import LevelConfig, SmallConfig
from experts.embeddings.space import Space
from experts.lexicon import Lexicon
from moe.config import Config
from moe.glossary.concept import Glossary
from moe.subwords.marked import read_corrections
from moe.subwords.segmenting import MorphemeSegmenter
from moe.subwords.spaces import open_space


def learn_lexicon(glossary: Glossary, config: Config) -> Lexicon:
    wanted = config.segmentation
    corrections = read_corrections(Path(wanted.corrections)) if wanted.corrections else {}
    lexicon = Lexicon.learn(
        list(glossary.texts()),
        glossary.splits,
        (glossary.language or "auto") if config.language == "auto" else config.language,
        config.seed,
        method=wanted.method,
        segmenters=MorphemeSegmenter.load(wanted.model).morphemic if wanted.model else None,
        levels=[
            o for o in (*config.experts.values(), config.coining) if isinstance(o, LevelConfig)
        ],
    )
    corrected = {level: own.corrected(corrections) for level, own in lexicon.segmenters.items()}
    return replace(lexicon, segmenters=corrected)


def starting_vectors(config: Config) -> dict[str, Space]:
    """By the name of the expert that starts from them."""
    paths = _vector_paths(config)
    spaces = {path: open_space(Path(path)) for path in set(paths.values())}
    return {name: spaces[path] for name, path in paths.items()}


def input_stamps(config: Config) -> list[tuple[int, float]]:
    """These change with the files that the config names, so that a stale run is not resumed."""
    named = [config.segmentation.model, config.segmentation.corrections]
    paths = map(Path, filter(None, [*named, *_vector_paths(config).values()]))
    return [(path.stat().st_size, path.stat().st_mtime) for path in paths if path.exists()]


def _vector_paths(config: Config) -> dict[str, str]:
    small = {name: own for name, own in config.experts.items() if isinstance(own, SmallConfig)}
    return {name: own.vectors for name, own in small.items() if own.vectors}
