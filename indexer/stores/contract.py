"""What a store does: it keeps sentences and returns candidates. Analysis and ranking are above."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from duoyi.indexer.fields import Condition
from duoyi.senses.analysis import Analysis
from duoyi.senses.model import Model
from duoyi.senses.ragged import Floats, Ints

FORMAT = 1
"""The version of both stores' layouts."""

# Both stores pick candidates by BM25 over distinct terms, with these constants.
K1, B = 1.2, 0.75

HEAVY = 1 << 21
"""Bytes of metadata that fill a batch or a page, however few its sentences."""

Key = tuple[str, str]
"""A document's source and id."""


class Sentence(NamedTuple):
    """A stored sentence, with enough to rebuild its document."""

    source: str
    document: str
    row: int
    metadata: Mapping[str, Any]
    digest: int
    ordinal: int
    """Its position in the document, from 0."""
    text: str
    gap: str
    """What stood between the sentence before and this one."""
    start: int
    line: int
    page: int
    opens: int
    """0 inside a part of the document; 1 if it opens a wrapped part; 2 if it opens another."""


class Head(NamedTuple):
    """A document, or the stretch of a long one, that a batch holds."""

    source: str
    id: str
    row: int
    metadata: Mapping[str, Any]
    digest: int
    """Of the document's content; 63 bits."""
    first: int
    """The ordinal of the first sentence here. Above 0, the document began in an earlier batch."""
    size: int
    """How many sentences it has here: at least one."""
    ends: bool


@dataclass
class Batch:
    """Documents' sentences in order, by column. A document that spans batches shares none."""

    heads: list[Head] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    places: list[int] = field(default_factory=list)
    """Four numbers for each sentence: start, line, page, opens."""
    weight: int = 0
    """Of the heads' metadata, in bytes of JSON."""


@dataclass(frozen=True)
class Filter:
    """What a sentence must satisfy, all of it. The empty filter lets everything through."""

    conditions: tuple[Condition, ...] = ()
    under: tuple[str, ...] = ()
    """Its source is one of these, or lies below one of them as a path."""
    terms: tuple[tuple[int, str], ...] = ()
    """It has every one of these terms, given by id and by name."""

    def __bool__(self) -> bool:
        return bool(self.conditions or self.under or self.terms)


@dataclass(frozen=True)
class Request:
    """One query's call for candidates."""

    terms: Ints
    """Distinct ids."""
    names: Callable[[], list[str]]
    """The terms, spelled."""
    boosts: Floats
    """A term with boost 0 is only counted."""
    vector: Ints
    """int8; all zeros if no word of the query is known."""
    filter: Filter
    by_terms: int
    by_vector: int
    """How many sentences to take each way; at most 10,000."""


@dataclass(frozen=True)
class Candidates:
    """The distinct sentences that a request found, either way."""

    analysis: Analysis
    fetch: Callable[[list[int]], list[Sentence]]
    """The sentences at some positions of the analysis."""
    sentences: int
    """How many sentences the index holds, whatever the filter."""
    frequencies: Ints
    """How many of those hold each of the request's terms."""


@dataclass(frozen=True)
class Status:
    location: str
    """The folder, or the URL without any secret."""
    store: str
    documents: int
    sentences: int
    bytes: int | None
    """None if the user may not see the size."""
    model: str


class ModelSwitched(Exception):
    """A reindex has changed the model since the caller analysed its query; it should ask again."""


class Writer(Protocol):
    """The one writer of an index. Only `prepare` may be called from other threads."""

    def sources(self) -> dict[str, str]:
        """Every source that may have documents here, with the stamp that `stamp` last gave it.

        Writing or removing a source's document first clears its stamp to "".
        """

    def stamp(self, stamps: Mapping[str, str | None]) -> None:
        """Record that sources are stored whole, after all earlier writes. None forgets one."""

    def digests(self, keys: Sequence[Key]) -> list[int | None]:
        """None for a document that is absent; -1 for one that is only partly stored."""

    def ids(self, source: str) -> Iterator[str]:
        """The documents of a source: at least those stored before this writer opened."""

    def prepare(self, batch: Batch, analysis: Analysis) -> Any:
        """Do the part of writing that needs no turn."""

    def write(self, prepared: Any) -> None:
        """Store a batch, replacing its documents whole. Batches come in order."""

    def abandon(self) -> None:
        """Give up the long document that the last batch left unfinished."""

    def remove(self, keys: Sequence[Key]) -> None: ...

    def commit(self) -> None:
        """Make durable all that was written. Called only between documents."""


class Store(Protocol):
    """Safe to read from many threads. Reading a missing index raises StoreError."""

    def exists(self) -> bool: ...

    def model(self) -> Model:
        """The index's own model. Cheap after the first call."""

    def writer(self, model: Callable[[], Model]) -> AbstractContextManager[Writer]:
        """Lock the index, making it with `model()` if need be; a second writer is refused.

        On a clean exit all is committed and searchable.
        """

    def rebuild(self, model: Model) -> AbstractContextManager[Writer]:
        """Like `writer`, for an empty index that takes this one's place on a clean exit."""

    def candidates(self, model: Model, requests: Sequence[Request]) -> list[Candidates]:
        """Raises ModelSwitched if `model` is no longer the index's."""

    def count(self, model: Model, filters: Sequence[Filter]) -> list[int]:
        """Exact numbers of sentences. Raises ModelSwitched likewise."""

    def scan(self, model: Model, only: Filter) -> Iterator[list[Sentence]]:
        """Every matching sentence at one moment, in pages, a document's together and in order.

        Raises ModelSwitched likewise, before the first page.
        """

    def stretches(self, wanted: Sequence[tuple[Key, range]]) -> list[list[Sentence]]:
        """For each document, those of its sentences whose ordinals lie in the range."""

    def find(self, ids: Sequence[str]) -> list[Key]:
        """The documents with these ids, in whichever source."""

    def status(self) -> Status: ...

    def check(self) -> list[str]:
        """What is wrong with the index, each with its fix; nothing if it is sound."""

    def drop(self) -> None: ...

    def close(self) -> None: ...
