"""Analysing batches on every core while earlier ones are stored, in order."""

import gc
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any

from duoyi.indexer.batches import extend, is_full
from duoyi.indexer.stores.contract import Batch, Writer
from duoyi.senses.analysis import analyse
from duoyi.senses.blas import one_thread
from duoyi.senses.model import Model

OnStored = Callable[[int, int], None]
"""Called with the documents and the sentences that this run has made durable so far."""

_WORKERS = min(os.cpu_count() or 1, 8)
_COMMIT_SECONDS = 2.0
_SWITCH_INTERVAL, _GC_THRESHOLDS = sys.getswitchinterval(), gc.get_threshold()


class Pipeline:
    def __init__(
        self, writer: Writer, model: Model, pool: ThreadPoolExecutor, on_stored: OnStored | None
    ) -> None:
        self.writer, self._model, self._pool, self._on_stored = writer, model, pool, on_stored
        self.batch = Batch()
        self.stamps: dict[str, str | None] = {}
        """To be recorded once the open batch is written."""
        self.documents = self.sentences = 0
        self._waiting: deque[tuple[Batch, Future[Any] | None, dict[str, str | None]]] = deque()
        self._committed = time.monotonic()

    def _prepare(self, batch: Batch) -> Any:
        return self.writer.prepare(batch, analyse(self._model, batch.texts))

    def put(self, stretch: Batch) -> None:
        """Add one document's stretch. Those of a long document get batches of their own."""
        head = stretch.heads[0]
        long = head.first > 0 or not head.ends
        if long:
            self.flush()
        extend(self.batch, stretch)
        if long or is_full(self.batch):
            self.flush()

    def flush(self) -> None:
        if self.batch.heads or self.stamps:
            future = self._pool.submit(self._prepare, self.batch) if self.batch.heads else None
            self._waiting.append((self.batch, future, self.stamps))
            self.batch, self.stamps = Batch(), {}
        self._write(keep=_WORKERS + 1)

    def drain(self) -> None:
        self.flush()
        self._write(keep=0)

    def _write(self, keep: int) -> None:
        while len(self._waiting) > keep:
            batch, future, stamps = self._waiting.popleft()
            if future is not None:
                self.writer.write(future.result())
            if stamps:
                self.writer.stamp(stamps)
            if batch.heads and batch.heads[-1].ends:
                self.documents += len(batch.heads)
                self.sentences += len(batch.texts) + batch.heads[0].first
                if time.monotonic() - self._committed > _COMMIT_SECONDS:
                    self.commit()

    def commit(self) -> None:
        self.writer.commit()
        self._committed = time.monotonic()
        if self._on_stored is not None:
            self._on_stored(self.documents, self.sentences)


@contextmanager
def pipeline(writer: Writer, model: Model, on_stored: OnStored | None) -> Iterator[Pipeline]:
    """Segmenting and array work release the GIL, so threads keep the cores busy."""
    with ExitStack() as stack:
        # Else a thread back from numpy would wait 5 ms each time for the one that reads files,
        stack.callback(sys.setswitchinterval, _SWITCH_INTERVAL)
        sys.setswitchinterval(2e-4)
        # and the collector would walk the waiting batches over and over.
        stack.callback(gc.set_threshold, *_GC_THRESHOLDS)
        gc.set_threshold(200_000)
        stack.enter_context(one_thread())
        pool = ThreadPoolExecutor(_WORKERS)
        stack.callback(pool.shutdown, cancel_futures=True)
        running = Pipeline(writer, model, pool, on_stored)
        yield running
        running.drain()
        running.commit()
