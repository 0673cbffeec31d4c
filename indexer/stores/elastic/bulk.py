"""Bulk requests, of which every item is checked."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain

from duoyi.indexer.stores.elastic.address import path_of
from duoyi.indexer.stores.elastic.connection import Connection
from duoyi.indexer.stores.elastic.documents import Action
from duoyi.indexer.stores.elastic.failures import Passing, refused

_BYTES = 4 << 20
_IN_FLIGHT = 2


def _requests(actions: Iterable[Action]) -> Iterator[list[Action]]:
    request: list[Action] = []
    size = 0
    for action in actions:
        length = len(action[0]) + len(action[1])
        if request and (size + length > _BYTES or len(request) == 10_000):
            yield request
            request, size = [], 0
        request.append(action)
        size += length
    if request:
        yield request


class Bulk:
    """`guard` runs before each attempt, and raises if writing must stop."""

    def __init__(self, connection: Connection, alias: str, guard: Callable[[], None]) -> None:
        self._connection, self._path, self._guard = connection, path_of(alias, "_bulk"), guard
        self._pool = ThreadPoolExecutor(_IN_FLIGHT)
        self._flying: deque[Future[None]] = deque()

    def _attempt(self, left: list[Action]) -> None:
        """Leaves in the list the items that must be sent again."""
        self._guard()
        answer = self._connection.send(
            "POST",
            self._path,
            b"".join(chain.from_iterable(left)),
            # Else a write after a drop would make a new index, with a guessed mapping.
            require_alias=True,
            filter_path="error,errors,items.*.status,items.*.error",
        )
        if not answer["errors"]:
            return
        results = (result for item in answer["items"] for result in item.values())
        failed = [pair for pair in zip(left, results, strict=True) if "error" in pair[1]]
        left[:] = [action for action, _ in failed]
        errors = [refused(self._connection.address, r["status"], r["error"]) for _, r in failed]
        raise min(errors, key=lambda error: isinstance(error, Passing))

    def _deliver(self, request: list[Action]) -> None:
        self._connection.retrying(lambda: self._attempt(request))

    def store(self, actions: Iterable[Action]) -> None:
        """Return once these are durable, whatever else is in flight."""
        for request in _requests(actions):
            self._deliver(request)

    def submit(self, actions: Iterable[Action]) -> None:
        """Send in the background. Until `wait`, they may land in any order."""
        for request in _requests(actions):
            self._flying.append(self._pool.submit(self._deliver, request))
            self.wait(leaving=_IN_FLIGHT + 1)

    def wait(self, leaving: int = 0) -> None:
        while len(self._flying) > leaving:
            # A failed request stays, so that no later commit can pass over it.
            self._flying[0].result()
            self._flying.popleft()

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
