"""What the Python API returns. The JSON of the CLI and of the server has the same fields."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True, slots=True)
class Sense:
    number: int
    gloss: str


@dataclass(frozen=True, slots=True)
class Token:
    """A word of a text. `word` is its normalised form; `start` and `end` count in the original."""

    word: str
    start: int
    end: int
    lemma: str | None
    """The ambiguous word that this one is or holds; 苹果 for 苹果公司."""
    sense: Sense | None
    probability: float | None


@dataclass(frozen=True, slots=True)
class Reading:
    """How an ambiguous word of a query was read."""

    word: str
    start: int
    end: int
    """The word's place in the query, its pin included."""
    sense: Sense | None
    """None if the context is too weak to tell, so that every sense matches."""
    probability: float
    pinned: bool
    senses: tuple[Sense, ...]


@dataclass(frozen=True, slots=True)
class Match:
    """How one word fared on the other side."""

    token: Token
    kind: Literal["shared", "other sense", "paired", "unmatched"]
    partner: int | None
    """A position in the other side's list of matches."""
    similarity: float
    added: float


@dataclass(frozen=True, slots=True)
class Explanation:
    """The score is the sum of what every word added and of the `parts`."""

    query: tuple[Match, ...]
    sentence: tuple[Match, ...]
    parts: Mapping[str, float]
    """The sentence vectors' share, a reranker's, and the penalties, which are negative."""


@dataclass(frozen=True, slots=True)
class Place:
    """A stored sentence. `start` and `end` count in its document; 0 is no line, page or row."""

    document: str
    text: str
    start: int
    end: int
    metadata: Mapping[str, Any]
    source: str
    sentence: int
    """Its position in the document, from 0."""
    line: int
    page: int
    row: int


@dataclass(frozen=True, slots=True)
class Hit(Place):
    score: float
    sense: Sense | None = None
    """For a query of one ambiguous word, its sense here."""
    repeats: int | None = None
    """With `fold`, how many times the sentence stands in the index."""
    before: tuple[str, ...] | None = None
    after: tuple[str, ...] | None = None
    explanation: Explanation | None = None


@dataclass(frozen=True, slots=True)
class Results:
    query: str
    hits: tuple[Hit, ...]
    readings: tuple[Reading, ...] = ()
    error: str | None = None
    """In a batch, why this query could not be searched."""


@dataclass(frozen=True, slots=True)
class Comparison:
    score: float
    explanation: Explanation | None = None


@dataclass(frozen=True, slots=True)
class Occurrence(Place):
    """`left`, `word` and `right` join up to the sentence."""

    left: str
    word: str
    right: str
    sense: Sense | None
    probability: float | None


@dataclass(frozen=True, slots=True)
class Neighbour:
    word: str
    sense: Sense | None
    similarity: float


@dataclass(frozen=True, slots=True)
class Profile:
    """One sense of a word, or the whole of a word that has one."""

    word: str
    sense: Sense | None
    share: float
    """Of the word's occurrences in the model's training text."""
    cues: tuple[str, ...]
    neighbours: tuple[Neighbour, ...]
    sentences: int | None = None
    """How many sentences of the index hold it."""
    examples: tuple[Hit, ...] = ()
