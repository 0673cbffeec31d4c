"""What goes into an index: documents, and the places that their text came from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Part(NamedTuple):
    """A stretch of a document's text. No sentence crosses from one part into the next.

    `line` is the line on which the part begins, `page` its page; both count from 1, and 0 means
    that the format has no such thing. A `wrapped` part is prose whose line breaks may fall inside
    sentences.
    """

    text: str
    line: int = 0
    page: int = 0
    wrapped: bool = True


@dataclass(slots=True)
class Document:
    """A file or a record. `source` and `id` together name it in an index.

    A long text comes as parts, which are read once, in order; offsets count through all of them.
    """

    id: str
    text: str | Iterable[Part]
    metadata: Mapping[str, Any] = field(default_factory=dict)
    source: str = ""
    row: int = 0
    """A record's row or line in its file, from 1."""


@dataclass(frozen=True, slots=True)
class Failure:
    """A file or record that could not be indexed."""

    source: str
    reason: str
    row: int = 0
    harmless: bool = False
    """Only a notice, as of a workbook's cover sheet or of dates that filters cannot read."""

    def __str__(self) -> str:
        place = f"{self.source}, row {self.row}" if self.row else self.source
        return f"{place}: {self.reason}" if place else self.reason
