"""Everything besides plain indexing and search, through the Python API and the command line."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import rjieba
from formats import TEAMS, WRITERS
from job import DUOYI, Figures, Job, lines, write_lines
from timing import command, timed

from duoyi.search import Index, compare_pairs
from duoyi.search.tagging import tag_many

_QUERIES = 100
_FEW = 100
_SEARCHES: dict[str, tuple[Figures, list[str]]] = {
    "search": ({}, []),
    "search --explain": ({"explain": True}, ["--explain"]),
    f"search --where (1 in {TEAMS})": ({"where": ["team=t3"]}, ["--where", "team=t3"]),
    f"search --where ({_FEW} pass)": ({"where": [f"number<{_FEW}"]}, ["--where", f"number<{_FEW}"]),
}


class Feature(NamedTuple):
    name: str
    items: int
    """How many sentences, pairs, queries or documents it handles."""
    api: Callable[[Index], Any]
    cli: list[object]
    index: str = "jsonl"
    """Which index it works on, if any."""
    given: bytes = b""


def _indexing(job: Job, sentences: list[str], extension: str) -> Feature:
    WRITERS[extension](path := job.scratch / f"sentences.{extension}", sentences)
    name, index = f"index {extension}", extension.replace(".", "-")
    return Feature(name, job.size, lambda index: index.index(path), ["index", path], index)


def _without_index(job: Job, sentences: list[str]) -> Iterator[Feature]:
    given = job.text.read_bytes()
    yield Feature("tag", job.size, lambda _: _drain(tag_many(sentences)), ["tag", "-"], "", given)
    some = sentences[: job.size // 5]
    pairs = list(zip(some[::2], some[1::2], strict=False))
    write_lines(path := job.scratch / "pairs.tsv", list(map("\t".join, pairs)))
    cli: list[object] = ["compare", "--pairs", path]
    yield Feature("compare --pairs", len(pairs), lambda _: _drain(compare_pairs(pairs)), cli, "")


def _drain(results: Iterator[object]) -> None:
    for _ in results:
        pass


def _search(queries: list[str], options: Figures, index: Index) -> None:
    _drain(index.search_many(queries, **options))


def _on_records(job: Job, sentences: list[str]) -> Iterator[Feature]:
    records = job.scratch / "sentences.jsonl"
    yield Feature("index, unchanged", job.size, lambda i: i.index(records), ["index", records])
    queries = job.asked("short")[:_QUERIES]
    write_lines(path := job.scratch / "queries.txt", queries)
    for name, (options, flags) in _SEARCHES.items():
        cli: list[object] = ["search", "--queries", path, *flags]
        yield Feature(name, len(queries), partial(_search, queries, options), cli)
    pieces = Counter(rjieba.cut("\n".join(sentences)))
    word, count = next(p for p in pieces.most_common() if re.fullmatch("[\u4e00-\u9fff]{2}", p[0]))
    cli = ["concordance", word]
    yield Feature("concordance", count, lambda index: _drain(index.concordance(word)), cli)
    yield Feature("delete one", 1, lambda index: index.delete("r0"), ["delete", "r0"])
    ids = [f"r{at}" for at in range(1, job.size, _FEW)]
    yield Feature("delete many", len(ids), lambda index: index.delete(*ids), ["delete", *ids])
    yield Feature("reindex", job.size, lambda index: index.reindex(), ["reindex"])


def _through_api(feature: Feature, location: Path | str) -> None:
    with Index(location) as index:
        feature.api(index)


def _through_cli(feature: Feature, location: Path | str) -> None:
    where = ["--index", location] if feature.index else []
    command(DUOYI, *feature.cli, *where, "--json", given=feature.given)


def _measure(job: Job, root: Path | str, extensions: list[str], more: bool) -> Figures:
    # A tab would part a pair, and XML has no control characters.
    sentences = ["".join(filter(str.isprintable, text)) for text in lines(job.text)]
    features = [_indexing(job, sentences, extension) for extension in extensions]
    features += [*_on_records(job, sentences), *(_without_index(job, sentences) if more else ())]
    with Index(f"{root}/warm") as index:
        index.add(job.asked("sentence")[:_FEW])
        index.search(job.asked("short")[0])
    return {
        "features": {
            each.name: {
                "items": each.items,
                "api": timed(_through_api, each, f"{root}/api-{each.index or 'none'}"),
                "cli": timed(_through_cli, each, f"{root}/cli-{each.index}"),
            }
            for each in features
        }
    }


def embedded(job: Job) -> Figures:
    return _measure(job, job.scratch, list(WRITERS), more=True)


def on_elasticsearch(job: Job) -> Figures:
    """Reading files, `tag` and `compare` do not depend on the store, so they are left out."""
    from cluster import emptied

    with emptied(job.server):
        return _measure(job, job.server, ["jsonl"], more=False)
