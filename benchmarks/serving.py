"""Throughput and latency of searches while documents are added: over HTTP, then in Python.

Each run has a fresh index of the same sentences. Clients are threads that search without a pause;
over HTTP they share a process apart from the server's. The exit status is 1 if any call failed.
"""

import argparse
import random
import secrets
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection
from itertools import count, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode, urlsplit

import numpy as np
import orjson
from threadpoolctl import threadpool_limits

from duoyi.indexer.corpus import corpus_of
from duoyi.indexer.sentences import split
from duoyi.search import Index

sys.path.append(str(Path(__file__).resolve().parents[1] / "scripts"))
from duoyi_server import serving

BATCH, PAUSE = 20, 0.25
"""The writer adds so many documents, then rests for so many seconds."""
Call = Callable[[Any], object]
"""Takes a query to search for, or a list of records to add."""


@dataclass
class Tally:
    seconds: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def sample(paths: Sequence[Path], size: int) -> list[str]:
    """The first sentences of each file, as many from each, in a fixed random order."""
    files, sentences = corpus_of(paths), list[str]()
    for done, texts in enumerate(files):
        own = (text[start:end] for text in texts for start, end in split(text))
        usable = (each for each in own if len(each) <= 200 and sum(map(str.isalpha, each)) >= 4)
        sentences += islice(usable, (size - len(sentences)) // (len(files) - done))
    random.Random(0).shuffle(sentences)
    return sentences


@contextmanager
def over_http(url: str, token: str) -> Iterator[Call]:
    """http.client, since a heavier client would take the server's share of the processor."""
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def call(asked: Any) -> object:
        if isinstance(asked, str):
            connection.request("GET", f"/api/search?{urlencode({'q': asked})}", None, headers)
        else:
            connection.request(
                "POST", "/api/documents", orjson.dumps({"documents": asked}), headers
            )
        response = connection.getresponse()
        answer = orjson.loads(response.read())
        if response.status != 200:
            raise RuntimeError(f"HTTP {response.status}: {answer['error']}")
        return answer

    with closing(HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
        yield call


@contextmanager
def in_python(index: Index) -> Iterator[Call]:
    yield lambda asked: index.search(asked) if isinstance(asked, str) else index.add(asked)


def load(
    client: Callable[[], Any], texts: list[str], clients: int, seconds: float
) -> tuple[Tally, Tally, float]:
    """The searches, the writes, and the seconds until the last search ended."""
    searches, writes, numbers, spare = Tally(), Tally(), count(), cycle(texts)
    with client() as call:
        call(texts[0])
    began = time.perf_counter()

    def repeat(inputs: Iterator[Any], tally: Tally, pause: float) -> float:
        with client() as call:
            while (start := time.perf_counter()) < began + seconds:
                try:
                    call(next(inputs))
                    tally.seconds.append(time.perf_counter() - start)
                except Exception as error:
                    tally.errors.append(repr(error))
                if pause:
                    time.sleep(pause)
        return time.perf_counter() - began

    batches = (
        [{"id": f"added-{next(numbers)}", "text": text} for text in islice(spare, BATCH)]
        for _ in count()
    )
    queries = [text[:16].replace("#", " ") for text in texts if any(map(str.isalpha, text[:16]))]
    with ThreadPoolExecutor(clients + 1) as pool:
        writer = pool.submit(repeat, batches, writes, PAUSE)
        shares = (cycle(queries[at::clients] or queries) for at in range(clients))
        readers = [pool.submit(repeat, share, searches, 0) for share in shares]
        writer.result()
        return searches, writes, max(reader.result() for reader in readers)


def measure(way: str, location: str, texts: list[str], clients: int, seconds: float) -> bool:
    """Prints a row of the table. Texts left out of the index are the queries and what is added."""
    held = len(texts) * 10 // 11
    with Index(location) as index:
        if index.exists():
            sys.exit(f"{location} exists; name a new index, since it is dropped afterwards")
        try:
            before = index.add({"id": at, "text": texts[at]} for at in range(held)).documents
            if way == "HTTP":
                with serving(location, "--writable", token=(token := secrets.token_hex())) as url:
                    outcome = load(lambda: over_http(url, token), texts[held:], clients, seconds)
            else:
                with threadpool_limits(1, "blas"):
                    outcome = load(lambda: in_python(index), texts[held:], clients, seconds)
            added = index.status().documents - before
        finally:
            index.drop()
    searches, writes, elapsed = outcome
    errors = searches.errors + writes.errors
    if added != BATCH * len(writes.seconds):
        errors.append(f"{BATCH * len(writes.seconds)} documents were sent, but {added} are stored")
    p50, p99 = np.percentile(searches.seconds or [np.nan], [50, 99]) * 1000
    rate = len(searches.seconds) / elapsed
    cells = (
        way,
        clients,
        f"{before:,}",
        f"{rate:,.0f}",
        f"{p50:.1f}",
        f"{p99:.1f}",
        added,
        len(errors),
    )
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    for error in list(dict.fromkeys(errors))[:10]:
        print(error, file=sys.stderr)
    return not errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="+", type=Path, help="files or folders of Chinese text")
    parser.add_argument("--index", help="a new Elasticsearch index; else a temporary folder")
    parser.add_argument("--sentences", type=int, default=200_000)
    parser.add_argument("--clients", type=int, nargs="+", default=[16], help="a run for each")
    parser.add_argument("--seconds", type=float, default=60)
    chosen = parser.parse_args()
    texts = sample(chosen.corpus, chosen.sentences * 11 // 10)
    print("| API | clients | sentences | searches a second | p50 ms | p99 ms | added | errors |")
    print("| --- " * 8 + "|")
    with TemporaryDirectory() as folder:
        passed = [
            measure(way, chosen.index or f"{folder}/index", texts, clients, chosen.seconds)
            for clients in chosen.clients
            for way in ("HTTP", "Python")
        ]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
