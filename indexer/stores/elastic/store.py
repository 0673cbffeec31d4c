"""An index in Elasticsearch. No request needs a cluster privilege."""

import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path

from duoyi.indexer.stores.contract import (
    Candidates,
    Filter,
    Key,
    ModelSwitched,
    Request,
    Sentence,
    Status,
    Writer,
)
from duoyi.indexer.stores.elastic import candidates, changes, indices, models, queries, scan
from duoyi.indexer.stores.elastic.address import parse, path_of
from duoyi.indexer.stores.elastic.connection import Connection, Json, hits_of
from duoyi.indexer.stores.elastic.documents import key_of, sentence_of
from duoyi.indexer.stores.elastic.failures import Missing, Passing
from duoyi.indexer.stores.elastic.indices import Inner
from duoyi.indexer.stores.elastic.mapping import Layout
from duoyi.indexer.stores.locate import Elasticsearch
from duoyi.senses.errors import ModelError, StoreError
from duoyi.senses.model import Model

_REQUESTS_AT_ONCE = 32
_AT_ONCE = 256
"""Clauses or searches. The smallest server allows 1,024 clauses."""
_FAULTS_LISTED = 100


class ElasticStore:
    def __init__(self, url: str, options: Elasticsearch) -> None:
        self.address, self._options = parse(url), options
        Layout().overridden(options)
        self._connection = Connection(self.address, options)
        self._loading = threading.Lock()
        self._inner: Inner | None = None
        self._model: Model | None = None
        self._sentences: int | None = None

    def __repr__(self) -> str:
        return f"<ElasticStore {self.address}>"

    def _forget(self) -> None:
        self._inner = self._sentences = None

    def _known(self) -> Inner:
        """The inner index when it was last looked up."""
        self._inner = inner = self._inner or indices.required(self._connection)
        return inner

    def exists(self) -> bool:
        self._inner = inner = indices.current(self._connection)
        return inner is not None

    def model(self) -> Model:
        with self._loading:
            while True:
                fingerprint = self._known().fingerprint
                if self._model is not None and self._model.fingerprint == fingerprint:
                    return self._model
                try:
                    self._model = models.obtain(self._connection, fingerprint)
                except ModelError:
                    # A rebuild may have replaced the model while it was being fetched.
                    self._forget()
                    if self._known().fingerprint == fingerprint:
                        raise

    def _search(self, searches: Sequence[Json]) -> list[Json]:
        self._known()
        try:
            return self._connection.search(self.address.name, searches)
        except Missing:
            self._forget()
            self._known()
            return self._connection.search(self.address.name, searches)

    def _counted(self, answer: Json, model: Model) -> list[int]:
        """The counts after the first, which is of the model's pieces: another index has none."""
        pieces, *counts = queries.counted(answer)
        if not pieces:
            self._forget()
            if self._known().fingerprint == model.fingerprint:
                raise models.damaged(self._connection)
            raise ModelSwitched
        return counts

    def _ask(
        self, model: Model, searches: Sequence[Json], *groups: Sequence[Json]
    ) -> tuple[list[Json], list[int]]:
        """The searches' answers, and a count for each query of the groups, in one round trip."""
        counts = [
            queries.counts([queries.kind(model.fingerprint), *group[at : at + _AT_ONCE]])
            for group in groups
            for at in range(0, len(group), _AT_ONCE)
        ]
        try:
            answers = self._search([*searches, *counts])
        except StoreError as error:
            if not isinstance(error, Passing):
                # Another model's vectors may be of another width, which the server refuses.
                self._forget()
                if self._known().fingerprint != model.fingerprint:
                    raise ModelSwitched from None
            raise
        found = [n for answer in answers[len(searches) :] for n in self._counted(answer, model)]
        return answers[: len(searches)], found

    def _candidates(self, model: Model, requests: Sequence[Request]) -> Iterator[Candidates]:
        if (sentences := self._sentences) is None:
            (sentences,) = self.count(model, [Filter()])
        graph = self._known().layout.vector_index == "hnsw"
        names = [request.names() for request in requests]
        plans = [
            candidates.searches(model, request, own, sentences, graph)
            for request, own in zip(requests, names, strict=True)
        ]
        # Counting a term walks its postings. The long ones are counted by a search that is the
        # same for every query, which the server answers from its cache until the index changes.
        common = candidates.commonest(model)
        others = list(set(chain(*names)).difference(common))
        answers, (sentences, *counts) = self._ask(
            model,
            list(chain(*plans)),
            [queries.kind("sentence"), *map(queries.term, common)],
            list(map(queries.term, others)),
        )
        self._sentences = sentences
        frequency, left = dict(zip(common + others, counts, strict=True)), iter(answers)
        for plan, own in zip(plans, names, strict=True):
            frequencies = [frequency[name] for name in own]
            yield candidates.gathered(model, list(islice(left, len(plan))), sentences, frequencies)

    def candidates(self, model: Model, requests: Sequence[Request]) -> list[Candidates]:
        return [
            found
            for at in range(0, len(requests), _REQUESTS_AT_ONCE)
            for found in self._candidates(model, requests[at : at + _REQUESTS_AT_ONCE])
        ]

    def count(self, model: Model, filters: Sequence[Filter]) -> list[int]:
        return self._ask(model, [], list(map(queries.passing, filters)))[1]

    def _pages(self, model: Model, only: Filter) -> Iterator[list[Json]]:
        self._known()
        query = queries.passing(only)
        with closing(scan.Moment(self._connection, self.address.name)) as moment:
            answer = moment.search(queries.counts([queries.kind(model.fingerprint), query]))
            yield from moment.sentences(query, *self._counted(answer, model))

    def scan(self, model: Model, only: Filter) -> Iterator[list[Sentence]]:
        pages = self._pages(model, only)
        pages = chain(list(islice(pages, 1)), pages)
        if only.terms:
            return (list(map(sentence_of, page)) for page in pages)
        return scan.whole_documents(pages)

    def stretches(self, wanted: Sequence[tuple[Key, range]]) -> list[list[Sentence]]:
        found: list[list[Sentence]] = [[] for _ in wanted]
        left = [
            (own, key_of(key), range(max(ordinals.start, 0), min(ordinals.stop, (1 << 31) - 1)))
            for own, (key, ordinals) in zip(found, wanted, strict=True)
        ]
        while left := [each for each in left if each[2]]:
            asked, left = left[:_AT_ONCE], left[_AT_ONCE:]
            searches = [queries.stretch(key, each[: queries.MOST_HITS]) for _, key, each in asked]
            for (own, key, ordinals), answer in zip(asked, self._search(searches), strict=True):
                own += map(sentence_of, hits := hits_of(answer))
                if hits:
                    left.append((own, key, ordinals[queries.MOST_HITS :]))
        return found

    def find(self, ids: Sequence[str]) -> list[Key]:
        self._known()
        found: dict[str, list[Key]] = {}
        distinct = list(dict.fromkeys(ids))
        for at in range(0, len(distinct), _AT_ONCE):
            query = queries.named(distinct[at : at + _AT_ONCE])
            for key in scan.documents(self._connection, self.address.name, query):
                found.setdefault(key[1], []).append(key)
        return [key for name in ids for key in found.get(name, ())]

    def status(self) -> Status:
        self._forget()
        (answer,) = self._search(
            [queries.counts([queries.LAST_SENTENCES, queries.kind("sentence")])]
        )
        documents, sentences = queries.counted(answer)
        path = path_of(self.address.name, "_stats", "store")
        stats = self._connection.request("GET", path, allow=[403])
        size = stats["_all"]["primaries"]["store"]["size_in_bytes"] if stats else None
        fingerprint = self._known().fingerprint
        return Status(str(self.address), "elasticsearch", documents, sentences, size, fingerprint)

    def check(self) -> list[str]:
        self._forget()
        try:
            with tempfile.TemporaryDirectory() as folder:
                models.download(self._connection, self._known().fingerprint, Path(folder))
        except ModelError as error:
            return [str(error)]
        wholeness = scan.Wholeness()
        for page in self._pages(self.model(), Filter()):
            wholeness.read(page)
        wholeness.end()
        faults = list(map(scan.partly_stored, islice(wholeness.broken, _FAULTS_LISTED)))
        if more := len(wholeness.broken) - len(faults):
            faults.append(f"{more} more documents are only partly stored; index them again")
        return faults

    @contextmanager
    def _changing(self) -> Iterator[Connection]:
        self._forget()
        try:
            yield self._connection.for_writing()
        finally:
            self._forget()

    @contextmanager
    def writer(self, model: Callable[[], Model]) -> Iterator[Writer]:
        with self._changing() as connection:
            if indices.current(connection) is None:
                with self.rebuild(model()):
                    pass
            with changes.locked(connection) as (inner, lease):
                if inner.layout.overridden(self._options) != inner.layout:
                    raise StoreError(
                        f"{self.address} has other shards, replicas or another vector index; leave"
                        " those options out, or give them to `duoyi reindex`"
                    )
                self._inner = inner
                with changes.writing(connection, self.address.name, lease, self.model()) as writer:
                    yield writer

    @contextmanager
    def rebuild(self, model: Model) -> Iterator[Writer]:
        with (
            self._changing() as connection,
            changes.rebuilding(connection, model, self._options) as writer,
        ):
            yield writer
        self._model = model

    def drop(self) -> None:
        with self._changing() as connection:
            changes.drop(connection)

    def close(self) -> None:
        self._connection.close()
