"""duoyi with its default settings, on either store."""

import logging
import statistics
import sys
from logging.handlers import BufferingHandler
from pathlib import Path

from job import DUOYI, HITS, Figures, Job
from timing import command, disk_bytes, peak_bytes, time_indexing, time_queries, timed

from duoyi.search import Index

_STARTS = 5


def _index(text: Path, location: Path | str) -> None:
    with Index(location) as index:
        if failures := index.index(text).failures:
            raise RuntimeError(failures[0])


def _contents(index: Index) -> Figures:
    status = index.status()
    return {"sentences": status.sentences, "bytes": status.bytes, "model": status.model}


def _time_queries(job: Job, index: Index) -> Figures:
    return time_queries(
        job,
        lambda query: [hit.text for hit in index.search(query, k=HITS).hits],
        lambda queries: [[h.text for h in r.hits] for r in index.search_many(queries, k=HITS)],
    )


def build(job: Job) -> Figures:
    indexing = time_indexing(job, _index) | {"peak": peak_bytes()}
    [model] = job.index.rglob("model")
    besides = disk_bytes(job.index) - disk_bytes(model) - job.text.stat().st_size
    with Index(job.index) as index:
        return {"indexing": indexing, "overhead": besides / job.size, **_contents(index)}


def search(job: Job) -> Figures:
    with Index(job.index) as index:
        return {"queries": _time_queries(job, index), "peak": peak_bytes()}


def start(job: Job) -> Figures:
    """Whole processes, by turns. The first turn fills jieba's cache, and is not counted."""
    turns = [
        {
            "search": timed(command, DUOYI, "search", query, "--index", job.index),
            "help": timed(command, DUOYI, "--help"),
            "jieba": timed(command, sys.executable, "-c", "import jieba; jieba.initialize()"),
        }
        for query in job.asked("short")[: _STARTS + 1]
    ][1:]
    return {"process": {k: statistics.median(t[k]["seconds"] for t in turns) for k in turns[0]}}


def _round_trips(index: Index, queries: list[str]) -> float:
    """The client logs each request that it sends."""
    log, requests = logging.getLogger("elastic_transport.transport"), BufferingHandler(sys.maxsize)
    log.addHandler(requests)
    log.setLevel(logging.INFO)
    for query in queries:
        index.search(query, k=HITS)
    return len(requests.buffer) / len(queries)


def on_elasticsearch(job: Job) -> Figures:
    from cluster import emptied, settle

    with emptied(job.server) as client:
        indexing = time_indexing(job, lambda text, to: _index(text, f"{job.server}/{to.name}"))
        merging = timed(settle, client)["seconds"]
        with Index(f"{job.server}/{job.index.name}") as index:
            return {
                "indexing": indexing,
                "merging": merging,
                "queries": _time_queries(job, index),
                "round_trips": _round_trips(index, job.asked("sentence")[:20]),
                **_contents(index),
            }
