"""What a user can ask of a search besides the query."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from duoyi.indexer.fields import Condition, condition, split_condition
from duoyi.indexer.stores.contract import Filter
from duoyi.search.weights import RANKERS
from duoyi.senses.errors import InputError

MAX_HITS = 10_000
MAX_CONTEXT = 50
MAX_CONDITIONS = 1000


@dataclass(frozen=True)
class Scope:
    """The part of an index to look in. It acts before any cut."""

    where: Sequence[str] = ()
    """Conditions on metadata, as `team=a` or `price>=10`. Several `=` on one key mean "one of"."""
    under: Sequence[str | os.PathLike[str]] = ()
    """Files or folders, one of which a hit must come from."""
    sources: Sequence[str] = ()
    """More of those, spelled as a hit's `source` is. They are never looked up on disk."""

    def filter(self) -> Filter:
        where = [self.where] if isinstance(self.where, str) else self.where
        under = [self.under] if isinstance(self.under, str | os.PathLike) else self.under
        sources = [self.sources] if isinstance(self.sources, str) else self.sources
        if len(where) + len(under) + len(sources) > MAX_CONDITIONS:
            raise InputError(f"a search takes at most {MAX_CONDITIONS} filters")
        conditions: dict[str | int, Condition] = {}
        for at, text in enumerate(where):
            name, operator, value = split_condition(text)
            group = name.casefold() if operator == "=" else at
            conditions[group] = conditions.get(group, ()) + condition(name, operator, value)
        named = (*sources, *(source for path in under for source in _sources(path)))
        return Filter(tuple(conditions.values()), named)


def _sources(path: str | os.PathLike[str]) -> tuple[str, ...]:
    """A file's source is its full path, but a user may also give sources names."""
    return tuple({os.fspath(path): 0, os.path.abspath(path): 0, str(Path(path).resolve()): 0})  # noqa: PTH100


@dataclass(frozen=True)
class Options(Scope):
    k: int = 10
    offset: int = 0
    """Hits to skip, for paging."""
    min_score: float = 0.0
    context: int = 0
    """Neighbouring sentences on either side of a hit."""
    per_document: bool = False
    """Only each document's best hit."""
    fold: bool = False
    """One hit for all copies of a sentence."""
    explain: bool = False
    ranker: str = "default"
    rerank: bool | str = False
    """True, or the name or folder of an encoder or a cross-encoder."""

    def __post_init__(self) -> None:
        if self.k < 1 or self.offset < 0 or self.k + self.offset > MAX_HITS:
            raise InputError(
                f"k and the offset must name hits from 1 to {MAX_HITS};"
                " a concordance lists every occurrence of a word"
            )
        if not 0 <= self.min_score <= 1:
            raise InputError("the least score must lie between 0 and 1")
        if not 0 <= self.context <= MAX_CONTEXT:
            raise InputError(f"the context must be from 0 to {MAX_CONTEXT} sentences")
        if self.ranker not in RANKERS:
            raise InputError(f"there is no ranker {self.ranker!r}; use {' or '.join(RANKERS)}")
