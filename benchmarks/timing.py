"""The one way in which every system is timed."""

import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from job import KINDS, Figures, Job, write_lines

_WHO = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
_WARM_SENTENCES = 500


def _cpu() -> float:
    return sum(usage.ru_utime + usage.ru_stime for usage in map(resource.getrusage, _WHO))


def peak_bytes() -> int:
    """The most that this process or one of its children held, mapped files included."""
    unit = 1 if sys.platform == "darwin" else 1024
    return unit * max(resource.getrusage(who).ru_maxrss for who in _WHO)


def disk_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def timed(action: Callable[..., object], *arguments: Any) -> Figures:
    """`cpu` counts this process and the children that ended, but no server."""
    cpu, start = _cpu(), time.perf_counter()
    action(*arguments)
    return {"seconds": time.perf_counter() - start, "cpu": _cpu() - cpu}


def command(*words: object, given: bytes = b"") -> None:
    done = subprocess.run(
        list(map(str, words)), input=given, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    if done.returncode:
        raise RuntimeError(f"{words[0]} failed: {done.stderr.decode(errors='replace')}")


def time_indexing(job: Job, build: Callable[[Path, Path], object]) -> Figures:
    """Time `build(text, folder)`, after a small run has paid for imports and dictionaries."""
    warm = job.scratch / "warm.txt"
    write_lines(warm, job.asked("sentence")[: min(job.queries, _WARM_SENTENCES)])
    build(warm, job.scratch / "warm")
    return timed(build, job.text, job.index)


def percentiles(seconds: Sequence[float]) -> Figures:
    cuts = statistics.quantiles(seconds, n=100, method="inclusive")
    return {"median": cuts[49], "p99": cuts[98]}


def time_queries(
    job: Job,
    one: Callable[[str], list[str]],
    many: Callable[[list[str]], list[list[str]]] | None = None,
) -> Figures:
    """Seconds a query. No query is asked twice, so no cache of answers helps."""
    figures, count = {}, job.queries
    for kind in KINDS:
        asked = job.asked(kind)
        for query in asked[: count // 3]:
            one(query)
        seconds, hits = [], 0
        for query in asked[count : 2 * count]:
            start = time.perf_counter()
            hits += len(one(query))
            seconds.append(time.perf_counter() - start)
        figures[kind] = percentiles(seconds) | {"hits": hits / count}
        if many is not None:
            many(asked[count // 3 : count // 2])
            figures[kind]["batch"] = timed(many, asked[2 * count : 3 * count])["seconds"] / count
    return figures
