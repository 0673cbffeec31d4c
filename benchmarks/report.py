"""The figures as Markdown tables."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from job import HITS, KINDS
from results import LABELS, QUERY_KEYS, Results
from systems import FEATURES, GRAPH_CAP
from targets import largest, targets

Rows = Iterator[Sequence[str]]

_METHOD = f"""Every shortcut favours the peer.

- A query is timed from its raw text to the text of {HITS} hits. Plain Elasticsearch is given ready
  words and vectors, for indexing and for queries, and fetches 100 hits by `match` plus `knn`.
- Against each target, bm25s is whichever of its back ends did better there.
- MiniLM runs as int8 on ONNX Runtime. Its indexing is only the encoding of a sample. Its query is
  encoding plus a search of an HNSW graph that holds model2vec's vectors in place of its own.
- model2vec builds a flat faiss index, but its queries search that graph too.
- The graph has faiss's default settings and holds at most {GRAPH_CAP:,} sentences.
- Elasticsearch is warmed up first. Queries wait for merges, which count as no one's indexing.
- CPU time leaves out the server and bm25s's tokenising processes."""


def number(value: float | None, scale: float = 1) -> str:
    """Three digits, or a whole number."""
    if value is None:
        return ""
    return f"{value * scale:,.0f}" if value * scale >= 100 else f"{value * scale:.3g}"


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    if not (rows := list(rows)):
        return ""
    rule = ["---"] + ["---:"] * (len(header) - 1)
    return "\n".join(
        [f"## {title}\n", *(f"| {' | '.join(row)} |" for row in (header, rule, *rows))]
    )


def _runs(results: Results) -> list[tuple[str, int]]:
    runs = [(system, size) for system in LABELS for size in results.sizes(system)]
    return sorted(runs, key=lambda run: run[1])


def _targets(results: Results) -> Rows:
    for each in targets(results):
        bounds = (("at least", each.least), ("at most", each.most))
        bound = "".join(f"{word} {number(at)}{each.unit}" for word, at in bounds if at is not None)
        verdict = {True: "met", False: "**missed**", None: ""}[each.met]
        yield each.name, number(each.value) + each.unit, bound, verdict


def _indexing(results: Results) -> Rows:
    for system, size in _runs(results):
        run = results.get(system, size)
        spent = run["indexing"]
        yield (
            LABELS[system],
            f"{spent['of']:,} of {size:,}" if "of" in spent else f"{size:,}",
            *map(number, (results.rate(system, size), spent["seconds"], spent["cpu"])),
            number(run.get("merging")),
            number(run.get("bytes"), 1 / size),
        )


def _queries(results: Results) -> Rows:
    for (system, size), key in product(_runs(results), QUERY_KEYS):
        if found := results.get(system, size, key):
            label = LABELS[system] + ("" if key == "queries" else f", {key}")
            times = (found[kind].get(m) for kind in KINDS for m in ("median", "p99", "batch"))
            hits = min(found[kind]["hits"] for kind in KINDS)
            part = f"{GRAPH_CAP:,} of " * (system == "model2vec" and size > GRAPH_CAP)
            yield label, f"{part}{size:,}", *(number(each, 1e3) for each in times), number(hits)


def _footprint(results: Results) -> Rows:
    for size in results.sizes("embedded"):
        run = results.get("embedded", size)
        yield (
            f"{size:,}",
            f"{run['sentences']:,}",
            *(number(peak, 1e-6) for peak in (run["indexing"]["peak"], run["peak"])),
            number(run["overhead"]),
            *(number(run["process"][key], 1e3) for key in ("search", "help", "jieba")),
        )


def _training(results: Results) -> Rows:
    for size, trainer in product(results.sizes("training"), ("duoyi", "gensim")):
        run = results.get("training", size)
        settings = ", ".join(f"{name} {value}" for name, value in run["settings"].items())
        spent = run[trainer]
        figures = (spent["seconds"], spent["cpu"], spent["peak"] / 1e6)
        yield trainer, f"{size:,}" if size else "all", settings, *map(number, figures)


def _features(results: Results, system: str, size: int) -> Rows:
    for name, run in results.get(system, size, "features").items():
        times = (run[front][clock] for front in ("api", "cli") for clock in ("seconds", "cpu"))
        rate = run["items"] / run["api"]["seconds"]
        yield name, f"{run['items']:,}", number(rate), *(number(each, 1e3) for each in times)


def report(results: Results) -> str:
    measures = [f"{kind} {measure}" for kind in KINDS for measure in ("median", "p99", "batch")]
    at = f" at {size:,} sentences" if (size := largest(results)) else ""
    sections = [
        f"Measured on {results.data['machine']}.",
        _table(f"Targets{at}", ["measure", "result", "target", ""], _targets(results)),
        _table(
            "Indexing",
            ["system", "sentences", "a second", "s", "CPU s", "merges after, s", "bytes each"],
            _indexing(results),
        ),
        _table("Queries, ms each", ["system", "sentences", *measures, "hits"], _queries(results)),
        _table(
            "The embedded store: memory, disk and whole processes",
            [
                *("lines", "sentences found", "MB to index", "MB to search"),
                *("bytes besides text", "`search`, ms", "`--help`, ms", "jieba, ms"),
            ],
            _footprint(results),
        ),
        _table("Training", ["", "sentences", "settings", "s", "CPU s", "MB"], _training(results)),
        *(
            _table(
                f"{system.capitalize().replace('-e', ' on E')}, {size:,} sentences",
                ["", "items", "API, a second", "API ms", "API CPU ms", "CLI ms", "CLI CPU ms"],
                _features(results, system, size),
            )
            for system in FEATURES
            for size in results.sizes(system)
        ),
        f"## Method\n\n{_METHOD}" if _runs(results) else "",
    ]
    return "\n\n".join(filter(None, sections)) + "\n"
