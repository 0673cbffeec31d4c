"""What the API takes, with its caps, and the few results that the Python API has no class for.

The options that name a server's files (`under`, `rerank`, a model) are left out on purpose.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from duoyi.search.query import MAX_QUERY
from duoyi.search.results import Occurrence, Profile, Token
from duoyi.search.scatter import Point

Text = Annotated[str, Field(min_length=1, max_length=MAX_QUERY, examples=["苹果发布新手机"])]
Word = Annotated[str, Field(min_length=1, max_length=100, examples=["苹果"])]
Name = Annotated[str, Field(min_length=1, max_length=4096)]
Condition = Annotated[str, Field(max_length=1000, examples=["team=数码"])]
Ranker = Literal["default", "paper"]


class Asked(BaseModel):
    # A mistyped filter must not pass for no filter.
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    def besides(self, *names: str) -> dict[str, Any]:
        return self.model_dump(exclude=set(names))


class Scoped(Asked):
    where: list[Condition] = Field([], max_length=50)
    """Conditions on metadata, as `team=a` or `price>=10`. Several `=` on one key mean "one of"."""
    sources: list[Name] = Field([], max_length=50)
    """Only these sources, spelled as in a hit, and those below them."""


class SearchAsked(Scoped):
    q: Text
    """The query. 苹果#2 or 苹果#水果 pins a sense."""
    k: int = Field(10, ge=1, le=100)
    offset: int = Field(0, ge=0, le=1000)
    min_score: float = Field(0, ge=0, le=1)
    context: int = Field(0, ge=0, le=10)
    """Neighbouring sentences on either side of a hit."""
    per_document: bool = False
    """Only each document's best hit."""
    fold: bool = False
    """One hit for all copies of a sentence."""
    explain: bool = False
    ranker: Ranker = "default"


class CompareAsked(Asked):
    first: Text
    second: Text
    explain: bool = False
    ranker: Ranker = "default"


class TagAsked(Asked):
    text: str = Field(max_length=100_000)


class SensesAsked(Scoped):
    word: Word
    examples: int = Field(3, ge=0, le=20)
    """For each sense."""


class CountAsked(Scoped):
    word: list[Word] = Field(min_length=1, max_length=100)
    """Words, or senses such as 苹果#2."""


class ConcordanceAsked(Scoped):
    word: Word
    limit: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=100_000)


class ScatterAsked(Scoped):
    word: Word
    per_sense: int = Field(200, ge=1, le=1000)


class AddAsked(Asked):
    documents: list[dict[str, Any] | str] = Field(
        max_length=10_000, examples=[[{"id": "T-113", "text": "苹果很甜。", "team": "生鲜"}]]
    )
    """Records with `text`, an optional `id` and metadata, or plain texts."""


class DeleteAsked(Asked):
    id: Name
    """A hit's `document`."""
    source: str | None = Field(None, max_length=4096)
    """A hit's `source`, needed if several have the id."""


@dataclass(frozen=True)
class Health:
    status: Literal["ok"]


@dataclass(frozen=True)
class Tagged:
    text: str
    tokens: list[Token]


@dataclass(frozen=True)
class Senses:
    word: str
    senses: list[Profile]


@dataclass(frozen=True)
class Counts:
    counts: list[int]


@dataclass(frozen=True)
class Concordance:
    occurrences: list[Occurrence]
    more: bool


@dataclass(frozen=True)
class Scatter:
    points: list[Point]


@dataclass(frozen=True)
class Removed:
    removed: int
