"""What an expert is made of, and how it is trained."""

from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from experts.quantization.levels import Quantization, parse_level

MOST_TOKENS = 1_000_000  # in a learned vocabulary

Share = Annotated[float, Field(ge=0, lt=1)]
Level = Literal[
    "word", "morpheme", "individual", "combined", "character", "bpe", "wordpiece", "unigram"
]
CompositionName = Literal["ngrams", "morphemes", "cnn", "bilstm", "attention"]

PooledChannel = Literal["name", "lead", "gloss", "text", "context"]
LexicalChannel = PooledChannel | Literal["quoted_name"]
AlignedChannel = Literal[
    "aligned_name",
    "aligned_lead",
    "aligned_text",
    "aligned_context",
    "covered_name",
    "covered_lead",
]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Joint(_Strict):
    """The weight of each task that is learned beside retrieval."""

    boundaries: NonNegativeFloat = 0
    part_of_speech: NonNegativeFloat = 0
    sense: NonNegativeFloat = 0


class Schedule(_Strict):
    """Contrastive training of one expert. `batch_size` counts pairs over all processes."""

    epochs: int = Field(6, ge=0)
    batch_size: int = Field(512, ge=2)
    learning_rate: PositiveFloat = 0.01
    temperature: PositiveFloat = 0.15
    sentences: PositiveInt = 8  # of each definition, from its start
    most_pairs: PositiveInt | None = None  # past it, those with the shortest terms are kept
    synonyms: bool = True
    related: bool = True
    hard_negatives: bool = True
    chunk_size: PositiveInt | None = None  # texts whose activations a process holds at once
    joint: Joint = Joint()


class PretrainedSchedule(Schedule):
    """Each step costs far more here, so there are fewer pairs and smaller batches."""

    epochs: int = Field(3, ge=0)
    batch_size: int = Field(64, ge=2)
    learning_rate: PositiveFloat = 1e-3
    temperature: PositiveFloat = 0.05
    sentences: PositiveInt = 1
    synonyms: bool = False
    related: bool = False
    gradient_checkpointing: bool = False


class Body(_Strict):
    """A transformer over an expert's word vectors."""

    causal: bool = False  # a Llama decoder, which has no longest text of its own
    layers: PositiveInt = 1
    width: PositiveInt = 128
    heads: PositiveInt = 4
    max_words: PositiveInt = 48
    learning_rate: PositiveFloat = 3e-4

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Body:
        if self.width % self.heads:
            raise ValueError("width must be a multiple of heads")
        if self.causal and self.width // self.heads % 2:
            raise ValueError("a causal body's width must be an even multiple of heads")
        return self


class _Expert(_Strict):
    """`channels` maps each score to its starting weight, and `bare` does so for bare terms."""

    channels: dict[Any, float]
    bare: dict[Any, float] | None = None  # unset: `channels` serves concepts of both kinds

    @property
    def scored(self) -> list[str]:
        return list(self.channels | (self.bare or {}))


class LevelConfig(_Strict):
    """The pieces that an expert sees in a word."""

    level: Level
    vocabulary_size: int | Literal["volt"] = 4000  # at the levels that learn one

    @field_validator("vocabulary_size", mode="before")
    @classmethod
    def _a_number_or_volt(cls, value: Any) -> Any:
        if value != "volt" and not (isinstance(value, int) and 1 <= value <= MOST_TOKENS):
            raise ValueError(f"expected volt, or a number from 1 to {MOST_TOKENS:,}")
        return value

    @model_validator(mode="after")
    def _volt_chooses_for_bpe(self) -> LevelConfig:
        if self.vocabulary_size == "volt" and self.level != "bpe":
            raise ValueError("volt chooses a vocabulary for the level bpe only")
        return self


class DenseConfig(_Expert):
    """What the experts that have weights share."""

    quantization: Quantization | None = None  # of the weights and of the index's vectors
    prefill_tokens: PositiveInt = 256  # a causal model reads a longer text in chunks of this size
    cache_quantization: Quantization | None = None  # of its keys and values; unset: float16
    training: Schedule = Schedule()

    @field_validator("quantization", "cache_quantization", mode="before")
    @classmethod
    def _by_any_name(cls, value: Any) -> Any:
        return None if value is None else parse_level(value)


class SmallConfig(DenseConfig, LevelConfig):
    """An expert trained from scratch."""

    kind: Literal["small"] = "small"
    dimension: PositiveInt = 256
    most_pieces: PositiveInt = 200_000  # rows of its table, for the commonest
    fallback: bool = True  # at the level word, to the n-grams of an unknown one
    composition: CompositionName | None = None  # of unknown words; unset: the known n-grams' sum
    vectors: str | None = None  # a folder or file of word vectors to start from
    body: Body | None = None
    word_dropout: Share = 0.3
    channels: dict[PooledChannel | AlignedChannel, float] = Field(
        {"name": 0.3, "lead": 0.3, "aligned_text": 0.3}, min_length=1
    )
    bare: dict[PooledChannel | AlignedChannel, float] | None = None

    @property
    def is_a_sum(self) -> bool:
        """Of rows of a plain table, with no network."""
        return not (self.body or self.composition or self.quantization)

    @model_validator(mode="after")
    def _only_words_are_composed(self) -> SmallConfig:
        if self.composition and self.level != "word":
            raise ValueError("a composition is for the level word; the others sum their pieces")
        return self


class PretrainedConfig(DenseConfig):
    """A Hugging Face model with its own tokenizer, tuned with LoRA."""

    kind: Literal["pretrained"] = "pretrained"
    backbone: str = Field(min_length=1)
    pooling: Literal["mean", "weighted", "last"] | None = None  # unset: weighted if it is causal
    lora_rank: PositiveInt = 32
    lora_alpha: PositiveInt = 32
    morpheme_inputs: bool = False  # add the vectors of a token's morphemes to its own
    word_attention: bool = False  # let each head favour the tokens of the same word
    max_tokens: PositiveInt = 96
    training_tokens: PositiveInt = 40
    channels: dict[PooledChannel, float] = Field({"name": 0.5, "lead": 0.5}, min_length=1)
    bare: dict[PooledChannel, float] | None = None
    training: PretrainedSchedule = PretrainedSchedule()


class LexicalConfig(_Expert, LevelConfig):
    """A sparse matcher, which needs no training."""

    kind: Literal["lexical"] = "lexical"
    weighting: Literal["bm25", "cosine"] = "bm25"
    channels: dict[LexicalChannel, float] = Field({"lead": 0.3, "text": 0.7}, min_length=1)
    bare: dict[LexicalChannel, float] | None = None


ExpertConfig = Annotated[
    SmallConfig | PretrainedConfig | LexicalConfig, Field(discriminator="kind")
]
