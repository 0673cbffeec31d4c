"""An index's model: its files in pieces in the index, and a copy in each client's cache."""

import os
import tempfile
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from duoyi.indexer.stores.elastic.address import path_of
from duoyi.indexer.stores.elastic.connection import Connection
from duoyi.indexer.stores.elastic.documents import Action, put
from duoyi.senses.durable import staged
from duoyi.senses.errors import ModelError, StoreError
from duoyi.senses.model import FILES, STARTER, Model

_PIECE = 1 << 20


def pieces(model: Model) -> Iterator[Action]:
    with tempfile.TemporaryDirectory() as scratch:
        model.save(folder := Path(scratch, "model"))
        for name in FILES:
            content = (folder / name).read_bytes()
            starts = range(0, len(content), _PIECE)
            for number, start in enumerate(starts):
                data = b64encode(content[start : start + _PIECE]).decode()
                record = {"pieces": len(starts), "data": data}
                yield put(f"model-{name}-{number}", {"kind": model.fingerprint, "record": record})


def damaged(connection: Connection) -> ModelError:
    return ModelError(
        f"the model in {connection.address} is damaged; restore a backup, or drop the index and"
        " index again"
    )


def download(connection: Connection, fingerprint: str, folder: Path) -> None:
    """Into an empty folder. Raises ModelError unless that then holds the very model."""
    for name in FILES:
        with (folder / name).open("wb") as file:
            number, count = 0, 1
            while number < count:
                path = path_of(connection.address.name, "_doc", f"model-{name}-{number}")
                try:
                    record = connection.request("GET", path, allow=[404])["_source"]["record"]
                    file.write(b64decode(record["data"]))
                    number, count = number + 1, int(record["pieces"])
                except (KeyError, TypeError, ValueError):
                    raise damaged(connection) from None
    if (model := _found(folder, fingerprint)) is None or not model.is_intact():
        raise damaged(connection)


def _found(folder: Path, fingerprint: str) -> Model | None:
    with suppress(ModelError):
        if (model := Model.load(folder)).fingerprint == fingerprint:
            return model
    return None


def obtain(connection: Connection, fingerprint: str) -> Model:
    """From the cache, from the package, or failing both, from the index."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = cache / "duoyi" / "models" / fingerprint
    try:
        if model := _found(folder, fingerprint) or _found(STARTER, fingerprint):
            return model
        from filelock import FileLock

        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if model := _found(folder, fingerprint):
                return model
            with staged(folder) as draft:
                draft.mkdir()
                download(connection, fingerprint, draft)
            return Model.load(folder)
    except OSError as error:
        raise StoreError(
            f"cannot keep the index's model in {folder.parent} ({error.strerror}); set"
            " XDG_CACHE_HOME to a folder that you can write to"
        ) from error
