"""The settings of the generator of new terms."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from experts.config import LevelConfig


class CoiningConfig(LevelConfig):
    """`level` gives the pieces that new words are built from."""

    enabled: bool = True
    level: Literal["individual", "combined", "bpe", "wordpiece", "unigram"] = "individual"
    width: PositiveInt = 64
    epochs: int = Field(6, ge=0)
    least_steps: int = Field(100, ge=0)  # a small glossary gets more epochs
    batch_size: PositiveInt = 32
    learning_rate: PositiveFloat = 0.01
    most_definitions: PositiveInt = 6000
