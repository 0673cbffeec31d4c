"""An index in a folder.

`duoyi.json` names the current generation: a subfolder with a model, a catalogue and segments.
A rebuild fills a new generation and then replaces that one small file.
"""

import json
import os
import re
import shutil
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from duoyi.indexer.stores.contract import (
    FORMAT,
    Candidates,
    Filter,
    Key,
    ModelSwitched,
    Request,
    Sentence,
    Status,
    Writer,
)
from duoyi.indexer.stores.embedded.catalogue import Damaged, connect, explained
from duoyi.indexer.stores.embedded.generation import Generation
from duoyi.indexer.stores.embedded.snapshot import Snapshot
from duoyi.indexer.stores.embedded.verify import faults, vouch_for
from duoyi.indexer.stores.embedded.writer import EmbeddedWriter
from duoyi.senses.durable import staged
from duoyi.senses.errors import ModelError, StoreError
from duoyi.senses.model import Model

_GENERATION = re.compile(r"generation-[0-9a-f]{16}")
_OURS = re.compile(rf"{_GENERATION.pattern}|duoyi\.(json|lock)|\.duoyi\.json\.\w+\.partial")


class EmbeddedStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._marker = self.folder / "duoyi.json"
        self._lock = threading.Lock()
        self._opened: Generation | None = None
        self._marked: tuple[int, int] | None = None

    def exists(self) -> bool:
        with explained(self.folder):
            return self._marker.is_file()

    def _current(self) -> Path:
        if not self.exists():
            raise StoreError(
                f"there is no index at {self.folder}; make one with `duoyi index PATH`"
            )
        try:
            marker = json.loads(self._marker.read_bytes())
            version, generation = int(marker["format"]), _GENERATION.fullmatch(marker["generation"])
        except (ValueError, KeyError, TypeError):
            generation = None
        if generation is None:
            raise StoreError(f"{self._marker} is damaged or was not made by duoyi; restore it")
        if version > FORMAT:
            raise StoreError(f"a newer duoyi made the index {self.folder}; upgrade duoyi")
        return self.folder / generation[0]

    def _mark(self) -> tuple[int, int] | None:
        try:
            stat = self._marker.stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        return stat.st_ino, stat.st_mtime_ns

    @contextmanager
    def _reading(self, model: Model | None = None) -> Iterator[tuple[Generation, Snapshot]]:
        with explained(self.folder), self._lock, ExitStack() as stack:
            while True:
                mark = self._mark()
                try:
                    if self._opened is None or mark != self._marked:
                        held = self._opened.model if self._opened else None
                        self._opened, self._marked = Generation(self._current(), held), mark
                    snapshot = stack.enter_context(self._opened.frozen())
                    break
                except (OSError, sqlite3.Error, StoreError, ModelError):
                    # A rebuild may have just deleted the generation that was being opened.
                    if self._mark() == mark:
                        raise
            if model is not None and model.fingerprint != snapshot.model.fingerprint:
                raise ModelSwitched
            yield self._opened, snapshot

    def _snapshot(self, model: Model | None = None) -> Snapshot:
        with self._reading(model) as (_, snapshot):
            return snapshot

    def model(self) -> Model:
        if self._opened is None or self._mark() != self._marked:
            return self._snapshot().model
        return self._opened.model

    def candidates(self, model: Model, requests: Sequence[Request]) -> list[Candidates]:
        return list(map(self._snapshot(model).candidates, requests))

    def count(self, model: Model, filters: Sequence[Filter]) -> list[int]:
        return list(map(self._snapshot(model).count, filters))

    def scan(self, model: Model, only: Filter) -> Iterator[list[Sentence]]:
        with self._reading(model) as (generation, snapshot):
            copied = [] if only else generation.rows("SELECT name, checksum FROM segments")
        for name, checksum in copied:
            # If a writer has merged a segment away meanwhile, it has vouched for it.
            with explained(self.folder), suppress(FileNotFoundError):
                vouch_for(generation.folder / name, checksum)
        return snapshot.scan(only)

    def stretches(self, wanted: Sequence[tuple[Key, range]]) -> list[list[Sentence]]:
        query = (
            "SELECT documents.number FROM sources JOIN documents ON source = sources.number"
            " WHERE name = ? AND id = ?"
        )
        with self._reading() as (generation, snapshot):
            return [
                [s for (n,) in generation.rows(query, *key) for s in snapshot.stretch(n, ordinals)]
                for key, ordinals in wanted
            ]

    def find(self, ids: Sequence[str]) -> list[Key]:
        query = (
            "SELECT name, id FROM sources CROSS JOIN documents ON source = sources.number"
            " WHERE id = ?"
        )
        with self._reading() as (generation, _):
            return [key for name in ids for key in generation.rows(query, name)]

    def status(self) -> Status:
        with self._reading() as (generation, snapshot):
            files = [
                "catalogue.sqlite",
                *(n for (n,) in generation.rows("SELECT name FROM segments")),
            ]
            paths = [*map(generation.folder.joinpath, files), *generation.folder.glob("model/*")]
            return Status(
                str(self.folder),
                "embedded",
                generation.rows("SELECT count(*) FROM documents")[0][0],
                snapshot.sentences,
                sum(path.stat().st_size for path in paths),
                snapshot.model.fingerprint,
            )

    def check(self) -> list[str]:
        self._current()
        try:
            with self._locked(), self._reading() as (generation, snapshot):
                found = list(faults(generation.folder, generation.database, snapshot))
        except Damaged as error:
            return [str(error)]
        except ModelError:
            found = ["its model is missing or unreadable"]
        return [str(Damaged(self.folder, fault)) for fault in found]

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        with explained(self.folder):
            if self.exists():
                self._current()
            elif self.folder.exists() and (
                self.folder.is_file()
                or not all(_OURS.fullmatch(p.name) for p in self.folder.iterdir())
            ):
                raise StoreError(f"{self.folder} is not a duoyi index; name a new or empty folder")
            self.folder.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.folder / "duoyi.lock", timeout=2)
            try:
                lock.acquire()
            except Timeout:
                raise StoreError(
                    f"another writer is using the index {self.folder}; try again when it ends"
                ) from None
        try:
            yield
        finally:
            lock.release()

    def _tidy(self, keep: Path | None) -> None:
        for path in self.folder.iterdir():
            if _GENERATION.fullmatch(path.name) and path != keep:
                shutil.rmtree(path, ignore_errors=True)
            elif path.suffix == ".partial" and _OURS.fullmatch(path.name):
                path.unlink()

    def _new_generation(self, model: Model) -> Path:
        generation = self.folder / f"generation-{os.urandom(8).hex()}"
        generation.mkdir()
        model.save(generation / "model")
        connect(generation, create=True).close()
        return generation

    def _switch(self, generation: Path) -> None:
        with staged(self._marker) as draft:
            draft.write_text(json.dumps({"format": FORMAT, "generation": generation.name}))

    @contextmanager
    def _writing(self, generation: Path, model: Model) -> Iterator[Writer]:
        with (
            closing(connect(generation)) as database,
            closing(EmbeddedWriter(generation, database, model)) as writer,
        ):
            yield writer
            writer.commit(finishing=True)

    @contextmanager
    def writer(self, model: Callable[[], Model]) -> Iterator[Writer]:
        with self._locked(), explained(self.folder):
            if not self.exists():
                self._switch(self._new_generation(model()))
            self._tidy(self._current())
            with self._writing(self._current(), self.model()) as writer:
                yield writer

    @contextmanager
    def rebuild(self, model: Model) -> Iterator[Writer]:
        with self._locked(), explained(self.folder):
            try:
                generation = self._new_generation(model)
                with self._writing(generation, model) as writer:
                    yield writer
                self._switch(generation)
            finally:
                self._tidy(self._current() if self.exists() else None)

    def drop(self) -> None:
        self._current()
        with self._locked(), explained(self.folder):
            self.close()
            self._marker.unlink()
            self._tidy(None)
        with explained(self.folder):
            (self.folder / "duoyi.lock").unlink(missing_ok=True)
            if not any(self.folder.iterdir()):
                self.folder.rmdir()

    def close(self) -> None:
        with self._lock:
            if self._opened is not None:
                self._opened.database.close()
            self._opened = None
