"""What the API takes and gives, beyond the Python API's own types."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from moe.evaluation.queries import MAX_QUERY_CHARACTERS
from moe.glossary.editing import Edit
from moe.mixture.answers import Result
from moe.mixture.filters import Filters

MAX_TOP, MAX_COMPARED, MAX_BATCH_ROWS = 100, 20, 1000
MAX_REQUEST_BYTES, MAX_UPLOAD_BYTES, MAX_UNPACKED_BYTES = 128 << 10, 2 << 20, 10 << 20

Text = Annotated[str, Field(max_length=MAX_QUERY_CHARACTERS)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Question(Strict):
    q: Text = Field(
        "", description="A description or a term. `find` needs none if it has a filter."
    )
    top: int = Field(10, ge=1, le=MAX_TOP)
    subject: Text = ""
    pos: Text = Field("", description="noun, adjective, verb or adverb")
    pattern: Text = Field("", description="`*` stands for any letters, and `?` for one")
    length: Text = Field("", description="Letters: `5`, `5-8`, `5-` or `-8`")
    words: Text = Field("", description="The number of words, as `length`")

    @property
    def filters(self) -> Filters:
        return Filters(**self.model_dump(exclude={"q", "top"}))


class Comparison(Strict):
    terms: list[Text] = Field(min_length=1, max_length=MAX_COMPARED)
    definition: Text
    weights: dict[str, float] = {}
    language: Literal["en", "uk"] = Field("en", description="Of the reasons")


class EntryFields(Strict):
    """A field that is left out stays as it is, and an empty one is cleared."""

    term: str | None = None
    definition: str | None = None
    synonyms: str | list[str] | None = None
    subject: str | None = None
    columns: dict[str, str] | None = None

    @property
    def edit(self) -> Edit:
        return Edit(**self.model_dump())


class Marking(Strict):
    description: Text
    term: Text | None = Field(description="The right headword, or null to take a mark back")
    pair: Text = Field("", description="Needed if several pairs have that headword")


@dataclass(frozen=True)
class Hit(Result):
    morphemes: list[list[str]]  # of each word


@dataclass(frozen=True)
class About:
    name: str
    concepts: int
    language: str
    subjects: list[str]
    columns: list[str]
    experts: list[str]
    parts_of_speech: bool
    pairs: list[str]  # if it has several
    coins: bool
    editable: bool
    feedback: str | None  # the file's name; null if marking is off
    limits: dict[str, int]


class Refusal(BaseModel):
    detail: str
