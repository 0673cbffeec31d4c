"""Calls to the Python API, made in threads so that the server stays responsive."""

from collections.abc import Callable

from anyio import CapacityLimiter, to_thread
from fastapi import HTTPException, Response

from duoyi.web.replies import reply

_READERS = 4
"""Enough that a slow call holds up nobody. More would only contend for the interpreter's lock."""
MAX_WAITING_WRITES = 32


class Turns:
    """Writes queue apart from reads, so searches go on while they wait."""

    def __init__(self) -> None:
        self._readers, self._writer = CapacityLimiter(_READERS), CapacityLimiter(1)
        self._writes = 0

    async def read(self, call: Callable[[], object]) -> Response:
        return reply(await to_thread.run_sync(call, limiter=self._readers))

    async def write(self, call: Callable[[], object]) -> Response:
        # Each waiting write holds its body in memory.
        if self._writes > MAX_WAITING_WRITES:
            raise HTTPException(503, "too many writes are waiting; send this one again shortly")
        self._writes += 1
        try:
            return reply(await to_thread.run_sync(call, limiter=self._writer))
        finally:
            self._writes -= 1
