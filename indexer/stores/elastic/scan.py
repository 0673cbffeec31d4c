"""Reading more than one search can return."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise

import orjson

from duoyi.indexer.stores.contract import Key, Sentence
from duoyi.indexer.stores.elastic import queries
from duoyi.indexer.stores.elastic.address import path_of
from duoyi.indexer.stores.elastic.connection import Connection, Json, hits_of
from duoyi.indexer.stores.elastic.documents import closes, sentence_of
from duoyi.senses.errors import StoreError

_PAGE = 4096
_SLICE = 50_000
_KEEP_ALIVE = "10m"


class Moment:
    """An index as it was at one point in time."""

    def __init__(self, connection: Connection, index: str) -> None:
        self._connection = connection
        self._id = connection.request("POST", path_of(index, "_pit"), keep_alive=_KEEP_ALIVE)["id"]

    def search(self, search: Json) -> Json:
        moment = {"pit": {"id": self._id, "keep_alive": _KEEP_ALIVE}}
        (answer,) = self._connection.search(None, [search | moment])
        self._id = answer.get("pit_id", self._id)
        return answer

    def pages(self, query: Json, order: list[str]) -> Iterator[list[Json]]:
        search = queries.hits(query, _PAGE) | {"sort": order}
        while hits := hits_of(self.search(search)):
            yield hits
            if len(hits) < _PAGE:
                return
            search["search_after"] = hits[-1]["sort"]

    def sentences(self, query: Json, count: int) -> Iterator[list[Json]]:
        """By document. Each page sorts all that match, so many are taken by ranges of keys."""
        slices = count // _SLICE + 1
        edges = [f"{(n << 32) // slices:08x}" for n in range(1, slices)]
        for low, high in pairwise([None, *edges, None]):
            within = [{"range": {"key": {"gte": low, "lt": high}}}] if edges else []
            yield from self.pages(queries.every(query, *within), ["key", "ordinal"])

    def close(self) -> None:
        # It expires by itself.
        with suppress(StoreError):
            self._connection.send("DELETE", "/_pit", {"id": self._id})


def documents(connection: Connection, index: str, query: Json) -> Iterator[Key]:
    """Those of which any sentence matches."""
    after = ""
    while True:
        hits = hits_of(connection.search(index, [queries.one_of_each(query, after, _PAGE)])[0])
        for hit in hits:
            source, name, *_ = orjson.loads(hit["_source"]["head"])
            yield source, name
        if len(hits) < _PAGE:
            return
        (after,) = hits[-1]["sort"]


class Wholeness:
    """Follows sentences in order, and notes the documents that a broken run left in part."""

    def __init__(self) -> None:
        self.broken: dict[Key, None] = {}
        self._open: Sentence | None = None

    def read(self, hits: list[Json]) -> list[Sentence]:
        sentences = list(map(sentence_of, hits))
        for sentence, hit in zip(sentences, hits, strict=True):
            before = self._open
            if before is not None and before[:2] == sentence[:2]:
                follows = (before.digest, before.ordinal + 1) == (sentence.digest, sentence.ordinal)
            else:
                self.end()
                follows = sentence.ordinal == 0
            if not follows:
                self.broken[sentence[:2]] = None
            self._open = None if closes(hit) else sentence
        return sentences

    def end(self) -> None:
        if self._open is not None:
            self.broken[self._open[:2]] = None
        self._open = None


def partly_stored(key: Key) -> str:
    source, name = key
    what = repr(name) if source in ("", name) else f"{name!r} of {source}"
    return f"the document {what} is only partly stored; index it again, or delete it"


def whole_documents(pages: Iterable[list[Json]]) -> Iterator[list[Sentence]]:
    """Stops at a document that is not whole, which a copy would pass off as complete."""
    wholeness = Wholeness()
    for page in pages:
        sentences = wholeness.read(page)
        if wholeness.broken:
            break
        yield sentences
    else:
        wholeness.end()
    if wholeness.broken:
        raise StoreError(partly_stored(next(iter(wholeness.broken))))
