"""An index as its keeper sees it: adding, deleting, rebuilding, exporting and checking."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from duoyi.indexer.batches import documents_of, rebatched
from duoyi.indexer.documents import Document, Failure
from duoyi.indexer.readers import ReadOptions
from duoyi.indexer.stores.contract import Filter, Key, Status
from duoyi.indexer.stores.locate import Elasticsearch, is_url, open_store
from duoyi.senses.errors import InputError, ModelError, StoreError
from duoyi.senses.model import Model

if TYPE_CHECKING:
    from duoyi.indexer.indexing import Indexing, Report
    from duoyi.indexer.pipeline import OnStored

DEFAULT_LOCATION = ".duoyi"
AnyPath = str | os.PathLike[str]


class Collection:
    """The writing modules are imported on use, so that a search does not wait for them."""

    def __init__(
        self, location: AnyPath = DEFAULT_LOCATION, elasticsearch: Elasticsearch | None = None
    ) -> None:
        """`location` is a folder, or a URL such as `https://host:9200/name`."""
        location = os.fspath(location)
        if not location.strip():
            raise InputError("the index's name is empty; name a folder or a URL")
        self._folder = None if is_url(location) else Path(location).expanduser()
        self._store = open_store(location, elasticsearch)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def exists(self) -> bool:
        return self._store.exists()

    @property
    def model(self) -> Model:
        return self._store.model()

    @contextmanager
    def _indexing(
        self,
        model: Model | None,
        on_failure: Callable[[Failure], None] | None = None,
        on_stored: "OnStored | None" = None,
    ) -> Iterator["Indexing"]:
        from duoyi.indexer.indexing import Indexing
        from duoyi.indexer.pipeline import pipeline

        with self._store.writer(lambda: model or Model.starter()) as writer:
            if model is not None and model.fingerprint != self.model.fingerprint:
                raise ModelError(
                    "the index was built with another model; leave out --model,"
                    " or change the index's with `duoyi reindex --model`"
                )
            with pipeline(writer, self.model, on_stored) as running:
                indexing = Indexing(running, on_failure)
                yield indexing
        indexing.report.documents, indexing.report.sentences = running.documents, running.sentences

    def index(
        self,
        *paths: AnyPath,
        model: Model | None = None,
        prune: bool = False,
        source: str | None = None,
        options: ReadOptions | None = None,
        on_failure: Callable[[Failure], None] | None = None,
        on_stored: "OnStored | None" = None,
    ) -> "Report":
        """Bring the index up to date with files and folders, making it if need be."""
        names = [os.fspath(path) for path in paths]
        if not any(name == "-" or os.path.lexists(name) for name in names):
            raise InputError(f"there is no file or folder {', '.join(names)}; check the path")
        if "" in names:
            raise InputError("a path is empty; write . for the current folder")
        options = options or ReadOptions()
        with self._indexing(model, on_failure, on_stored) as indexing:
            indexing.add_files(list(map(Path, names)), options, prune, source, self._folder)
        return indexing.report

    def add(
        self, documents: Iterable[Document | Mapping[str, Any] | str], model: Model | None = None
    ) -> "Report":
        """Store documents, records with `id` and `text`, or texts. An id replaces its namesake."""
        from duoyi.indexer.readers.given import checked

        with self._indexing(model) as indexing:
            indexing.add(checked(documents))
        return indexing.report

    def key_of(self, document: str, source: str | None = None) -> Key:
        """The one document with this id, or of the file at this path."""
        keys = self._keys_of(document, source)
        if not keys:
            raise InputError(f"the index has no document {document}")
        return keys[0]

    def _keys_of(self, document: str, source: str | None) -> list[Key]:
        keys = self._store.find([document]) or self._store.find([os.path.realpath(document)])
        if source is not None:
            keys = [key for key in keys if key[0] in (source, source and os.path.realpath(source))]
        if len(keys) > 1:
            sources = ", ".join(sorted(repr(key[0]) for key in keys)[:5])
            raise InputError(f"{document} is an id in {sources}; choose one with --source")
        return keys

    def delete(self, *documents: AnyPath, source: str | None = None) -> int:
        """Remove documents by id, or all that came from a file or folder. Returns how many.

        If one of the names matches nothing, nothing is removed.
        """
        from duoyi.indexer.indexing import is_under

        model = self.model  # If there is no index, this raises before a writer can make one.
        with self._store.writer(lambda: model) as writer:
            keys: list[Key] = []
            forgotten: list[str] = []
            sources = writer.sources()
            for name in (os.fspath(each) for each in documents):
                own = self._keys_of(name, source)
                if name and source is None and (not own or own[0][0] == own[0][1]):
                    path = os.path.realpath(name)
                    files = [each for each in sources if each == name or is_under(each, path)]
                    own += [(file, each) for file in files for each in writer.ids(file)]
                    forgotten += files
                if not own:
                    raise InputError(f"the index has no document {name}; nothing was deleted")
                keys += own
            keys = list(dict.fromkeys(keys))
            writer.remove(keys)
            writer.stamp(dict.fromkeys(forgotten))
        return len(keys)

    def delete_id(self, document: str, source: str | None = None) -> bool:
        """Remove the document that a hit names so, if there is one. No name is taken for a path."""
        model = self.model
        with self._store.writer(lambda: model) as writer:
            keys = [key for key in self._store.find([document]) if source in (None, key[0])]
            if len(keys) > 1:
                raise InputError(f"{document} is an id in {len(keys)} sources; name the source")
            writer.remove(keys)
        return bool(keys)

    def reindex(
        self,
        model: Model | None = None,
        into: "Collection | None" = None,
        on_stored: "OnStored | None" = None,
    ) -> Status:
        """Rebuild from the stored text, in place or as a new index. Searches go on meanwhile."""
        from duoyi.indexer.pipeline import pipeline

        target = self if into is None else into
        self.status()
        model = model or self.model
        if target is not self and target.exists():
            raise StoreError(f"{target.status().location} exists; drop it, or name a new index")
        with target._store.rebuild(model) as writer, pipeline(writer, model, on_stored) as running:
            for stretch in rebatched(self._store.scan(self.model, Filter())):
                running.put(stretch)
        return target.status()

    def export(self) -> Iterator[bytes]:
        """Every document as JSON Lines, which `index` reads back."""
        from duoyi.indexer.readers.exported import export_lines

        # Looking the index up again finds its new model, if another client has reindexed it.
        self.exists()
        for document in documents_of(self._store.scan(self.model, Filter())):
            yield from export_lines(document)

    def status(self) -> Status:
        return self._store.status()

    def check(self) -> Sequence[str]:
        """What is wrong with the index; nothing if it is sound."""
        return self._store.check()

    def drop(self) -> None:
        self._store.drop()
