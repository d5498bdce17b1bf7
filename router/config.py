"""The router's shape and training."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveFloat, PositiveInt


class RouterConfig(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    fusion: Literal["concat", "attention", "mlp"] = "concat"
    top_k: PositiveInt | None = None  # experts that run for a query; all of them when unset
    width: int = Field(32, gt=0, multiple_of=4)
    popularity: float = 0.4  # starting weight of how often other entries mention a concept
    bare_lift: float = 0.0  # logits for a term with no definition, which fewer channels speak for

    held_out: float = Field(0.1, gt=0, le=0.5)  # share of concepts that give the router queries
    most_held_out: PositiveInt = 500
    steps: int = Field(200, ge=0)
    batch_size: PositiveInt = 128
    learning_rate: PositiveFloat = 0.003
    balance: NonNegativeFloat = 2.0
    anchor: NonNegativeFloat = 10000.0  # pull to the starting weights, against the sum of losses


class SwitchConfig(BaseModel):
    """The part of the router that picks among pairs, in a model that has several."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    top_k: PositiveInt = 3  # pairs that may run for a query
    least_share: float = Field(0.02, ge=0, le=1)  # that any but the best needs, to run
    least_concepts: PositiveInt = 5  # for a subject to get a pair
    steps: int = Field(200, ge=0)
    batch_size: PositiveInt = 256
    learning_rate: PositiveFloat = 0.02
    anchor: NonNegativeFloat = 10.0  # pull to the starting weights, against the sum of losses
