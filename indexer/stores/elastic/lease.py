"""One writer at a time: it holds a document of the index, and renews it while it runs.

It also locks a local file, which the system frees when the process dies. So on the same machine a
killed writer's lease is taken over at once; from another, when it expires.
"""

import os
import socket
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

from filelock import FileLock
from xxhash import xxh3_128_hexdigest

from duoyi.indexer.stores.elastic.address import path_of
from duoyi.indexer.stores.elastic.connection import Connection, Json
from duoyi.senses.errors import StoreError

LIFETIME = 30.0
_HEARTBEAT = 5.0
_WAIT = 2.0


def _lock_file(token: str) -> Path:
    # Hashed, since the server's word must not choose a path here.
    return Path(tempfile.gettempdir(), f"duoyi-{xxh3_128_hexdigest(token.encode())}.lock")


def _is_abandoned(holder: Json) -> bool:
    if holder["expires"] < time.time():
        return True
    path = _lock_file(holder["token"])
    if holder["host"] == socket.gethostname() and path.exists():
        with suppress(OSError), FileLock(path, timeout=0):
            return True
    return False


def _version(answer: Json) -> Json:
    return {"if_seq_no": answer["_seq_no"], "if_primary_term": answer["_primary_term"]}


class Lease:
    def __init__(self, connection: Connection, alias: str) -> None:
        self._connection, self._path = connection, path_of(alias, "_doc", "lease")
        self._token = os.urandom(16).hex()
        self._alive = FileLock(_lock_file(self._token), thread_local=False)
        self._turn, self._ended = threading.Lock(), threading.Event()
        self._heart = threading.Thread(target=self._beat, daemon=True)
        self._version: Json = {}
        self._renewed = 0.0
        self._lost = False

    def _claim(self, condition: Json) -> Json | None:
        """None if the lease is now ours; else its document, which is empty if there is none."""
        now = time.time()
        holder = {"token": self._token, "host": socket.gethostname(), "pid": os.getpid()}
        lease = {"kind": "lease", "record": holder | {"expires": now + LIFETIME}}
        send = self._connection.send
        answer = send("PUT", self._path, lease, allow=[409], require_alias=True, **condition)
        if not answer:
            answer = self._connection.request("GET", self._path, allow=[404])
            # An earlier attempt may have been stored though its answer never came.
            if not answer or answer["_source"]["record"]["token"] != self._token:
                return answer
            now = answer["_source"]["record"]["expires"] - LIFETIME
        self._version, self._renewed = _version(answer), now
        return None

    def _acquire(self) -> None:
        deadline, retrying = time.monotonic() + _WAIT, self._connection.retrying
        while (held := retrying(lambda: self._claim({"op_type": "create"}))) is not None:
            if not held:
                continue
            holder = held["_source"]["record"]
            if _is_abandoned(holder):
                self._connection.request("DELETE", self._path, allow=[404, 409], **_version(held))
                with suppress(OSError):
                    _lock_file(holder["token"]).unlink()
            elif time.monotonic() < deadline:
                time.sleep(0.1)
            else:
                raise StoreError(
                    f"another writer is using the index {self._connection.address} (process"
                    f" {holder['pid']} on {holder['host']}); try again when it ends, or"
                    f" {LIFETIME:.0f} seconds after it was killed"
                )

    def confirm(self, afresh: bool = False) -> None:
        """Raise if the lease is lost. The server is asked once half of its time has run."""
        if afresh or time.time() - self._renewed >= LIFETIME / 2:
            with self._turn:
                self._lost = self._lost or self._claim(self._version) is not None
        if self._lost:
            raise StoreError(
                f"another writer took over the index {self._connection.address} while this one"
                " was stalled; run the command again when it ends"
            )

    def _beat(self) -> None:
        while not self._ended.wait(_HEARTBEAT):
            # The writer meets the same failure at its own next request.
            with suppress(StoreError):
                self.confirm(afresh=True)

    def _release(self) -> None:
        # After a rebuild the alias leads to another index, where the lease may be someone else's.
        held = self._connection.request("GET", self._path, allow=[404])
        if held and held["_source"]["record"]["token"] == self._token:
            self._connection.request("DELETE", self._path, allow=[404, 409], **_version(held))

    def __enter__(self) -> Self:
        self._alive.acquire()
        try:
            self._acquire()
        except BaseException:
            self._unlock(released=True)
            raise
        self._heart.start()
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._ended.set()
        if failure is not None:
            self._connection.give_up()
        released = False
        try:
            with suppress(StoreError), self._turn:
                self._release()
                released = True
        finally:
            self._unlock(released)

    def _unlock(self, released: bool) -> None:
        self._alive.release()
        if released:
            _lock_file(self._token).unlink(missing_ok=True)
        else:
            # The unlocked file tells the next run that this one is over.
            _lock_file(self._token).touch()
