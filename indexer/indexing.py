"""Bringing an index up to date with files or documents: what to skip, replace and remove."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import orjson
from xxhash import xxh3_64_intdigest, xxh3_128

from duoyi.indexer.batches import append_text, is_full, stretches
from duoyi.indexer.documents import Document, Failure, Part
from duoyi.indexer.fields import unread_dates
from duoyi.indexer.pipeline import Pipeline
from duoyi.indexer.readers import ReadOptions, find_files, holds_records, read
from duoyi.indexer.stores.contract import HEAVY, Key
from duoyi.senses.errors import InputError
from duoyi.senses.textfile import FileError

_STDIN = "-"
_FAILURES_KEPT = 1000
_SAMPLED = 50
"""Records of each group that are checked for dates which filters cannot read."""


@dataclass
class Report:
    """What a run did."""

    documents: int = 0
    sentences: int = 0
    """Those that were stored, new or changed."""
    unchanged_files: int = 0
    unchanged_documents: int = 0
    """In files that did change, or given directly."""
    empty: int = 0
    """Records with no sentence in them."""
    removed: int = 0
    failed: int = 0
    failures: list[Failure] = field(default_factory=list)
    """The first thousand, with the harmless ones, which `failed` does not count."""


def is_under(source: str, folder: str) -> bool:
    return source == folder or source.startswith(folder.rstrip(os.sep) + os.sep)


def _digest(content: bytes) -> int:
    return xxh3_64_intdigest(content) >> 1


def _is_gone(path: str) -> bool:
    """Surely gone, and not merely out of reach."""
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


class Indexing:
    def __init__(self, pipeline: Pipeline, on_failure: Callable[[Failure], None] | None) -> None:
        self._pipeline, self._writer, self._on_failure = pipeline, pipeline.writer, on_failure
        self._stamps = self._writer.sources()
        self._seen: set[int] = set()
        self._sources_seen: set[str] = set()
        self._noticed: set[str] = set()
        self.report = Report()

    def _fail(self, failure: Failure) -> None:
        self.report.failed += not failure.harmless
        if len(self.report.failures) < _FAILURES_KEPT:
            self.report.failures.append(failure)
        if self._on_failure is not None:
            self._on_failure(failure)

    def remove(self, keys: Sequence[Key]) -> None:
        if keys:
            self._writer.remove(keys)
            self.report.removed += len(keys)

    def add(self, items: Iterable[Document | Failure], stamp: str = "") -> None:
        """`stamp` stands for the content of a document that can be read only once."""
        group: list[tuple[Document, int]] = []
        size = 0
        for item in items:
            if isinstance(item, Failure):
                self._fail(item)
                continue
            if (key := hash((item.source, item.id))) in self._seen:
                reason = f"an earlier record has the id {item.id!r}; give each its own"
                self._fail(Failure(item.source, reason, item.row))
                continue
            self._seen.add(key)
            if isinstance(text := item.text, str | list):
                whole = text if isinstance(text, str) else list(map(tuple, text))
                content = orjson.dumps([whole, item.row, item.metadata])
                size += len(content)
            else:
                content, size = orjson.dumps([stamp or os.urandom(16).hex(), item.id]), HEAVY
            group.append((item, _digest(content)))
            if len(group) == 2048 or size >= HEAVY:
                self._store(group)
                group, size = [], 0
        self._store(group)

    def _store(self, group: list[tuple[Document, int]]) -> None:
        sources = {document.source for document, _ in group}
        self._sources_seen |= sources
        for document, _ in group[:_SAMPLED]:
            if document.source not in self._noticed and (notice := unread_dates(document.metadata)):
                self._noticed.add(document.source)
                self._fail(Failure(document.source, notice, document.row, harmless=True))
        stored: Sequence[int | None] = [None] * len(group)
        if any(source in self._stamps for source in sources):
            stored = self._writer.digests([(document.source, document.id) for document, _ in group])
        pipeline, emptied = self._pipeline, []
        for (document, digest), before in zip(group, stored, strict=True):
            text = document.text
            if digest == before:
                self.report.unchanged_documents += 1
                continue
            if isinstance(text, str) and len(text) < 1 << 16:
                held = append_text(pipeline.batch, document, text, digest)
                if is_full(pipeline.batch):
                    pipeline.flush()
            else:
                try:
                    held = self._store_parts(document, digest)
                except InputError as error:
                    reason = error.reason if isinstance(error, FileError) else str(error)
                    self._fail(Failure(document.source, reason, document.row))
                    continue
            if not held:
                if document.id == document.source:
                    self._fail(Failure(document.source, "the file is empty, or holds no text"))
                else:
                    self.report.empty += 1
                if before is not None:
                    emptied.append((document.source, document.id))
        self.remove(emptied)

    def _store_parts(self, document: Document, digest: int) -> bool:
        parts = [Part(document.text)] if isinstance(document.text, str) else document.text
        held = False
        try:
            for stretch in stretches(document, parts, digest):
                self._pipeline.put(stretch)
                held = True
        except InputError:
            if held:
                self._pipeline.drain()
                self._writer.abandon()
            raise
        return held

    def add_files(
        self,
        paths: Sequence[Path],
        options: ReadOptions,
        prune: bool,
        source: str | None,
        skip: Path | None,
    ) -> None:
        for found in find_files(paths, skip):
            if isinstance(found, Failure):
                self._fail(found)
            elif source is not None:
                self.add(_renamed(read(found, options), source or _STDIN))
            elif str(found) == _STDIN:
                self._add_stdin(options, prune)
            else:
                self._add_file(found, options, prune)
        if prune and source is None:
            self._prune_files(paths)
        elif prune and not self.report.failed:
            self.remove(self._vanished(source or _STDIN))

    def _prune_files(self, paths: Sequence[Path]) -> None:
        # A file that has moved is stored under its new name before the old one goes.
        self._pipeline.drain()
        roots = [os.path.realpath(path) for path in paths if os.path.exists(path)]  # noqa: PTH110
        for name in self._stamps:
            if any(is_under(name, root) for root in roots) and _is_gone(name):
                self.remove([(name, document) for document in self._writer.ids(name)])
                self._pipeline.stamps[name] = None

    def _vanished(self, source: str) -> list[Key]:
        ids = self._writer.ids(source) if source in self._stamps else ()
        return [(source, name) for name in ids if hash((source, name)) not in self._seen]

    def _add_stdin(self, options: ReadOptions, prune: bool) -> None:
        failed, self._seen = self.report.failed, set()
        self.add(_renamed(read(Path(_STDIN), options), _STDIN))
        if prune and self.report.failed == failed:
            self.remove(self._vanished(_STDIN))

    def _add_file(self, path: Path, options: ReadOptions, prune: bool) -> None:
        name, failed = str(path), self.report.failed
        try:
            stamp = _stamp(path, options)
        except OSError as error:
            self._fail(Failure(name, f"cannot be read ({error.strerror})"))
            return
        if stamp and self._stamps.get(name) == stamp:
            self.report.unchanged_files += 1
            return
        self._seen, self._sources_seen = set(), set()
        self.add(read(path, options), stamp)
        emptied = self._seen == {hash((name, name))} and not path.stat().st_size
        # A record that failed may be one that seems to have vanished, so then nothing goes.
        if self.report.failed > failed and not emptied:
            return
        vanished = self._vanished(name) if prune or holds_records(path, options) else []
        # What is known only by its file, or its row there, cannot outlive the file's old content.
        going = [key for key in vanished if prune or f"{key[1]}:".startswith(f"{name}:")]
        self.remove(going)
        # An export's documents belong to other sources, whose later changes its stamp would miss.
        if len(going) == len(vanished) and self._sources_seen <= {name} and not emptied:
            self._pipeline.stamps[name] = stamp


def _stamp(path: Path, options: ReadOptions) -> str:
    """Of a file's bytes and of how it is read. A pipe has none, since it can be read only once."""
    if not path.is_file():
        return ""
    digest = xxh3_128(repr(options).encode())
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def _renamed(items: Iterable[Document | Failure], source: str) -> Iterator[Document | Failure]:
    """Documents under one source. Standard input has no name, so its content gives the ids."""
    for item in items:
        if isinstance(item, Failure):
            yield item
        elif item.source != _STDIN:
            yield replace(item, source=source) if source != _STDIN else item
        elif item.id != _STDIN and not item.id.startswith(f"{_STDIN}:"):
            yield replace(item, source=source)
        elif isinstance(item.text, str):
            name = f"stdin:{_digest(orjson.dumps([item.text, item.row, item.metadata])):x}"
            yield replace(item, source=source, id=name)
        else:
            parts, opening, size = iter(item.text), [], 0
            try:
                while size < 1 << 20 and (part := next(parts, None)) is not None:
                    opening.append(part)
                    size += len(part.text)
            except InputError as error:
                yield Failure(_STDIN, str(error))
                continue
            name = f"stdin:{_digest(orjson.dumps([part.text for part in opening])):x}"
            yield replace(item, source=source, id=name, text=chain(opening, parts))
