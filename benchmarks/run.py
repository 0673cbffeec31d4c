"""Time duoyi and its peers side by side, on sentences from a folder of text.

    uv run --group bench benchmarks/run.py FOLDER --out DIR

DIR gets results.json, report.md and chart.svg. What results.json holds is not measured again, so
a stopped run goes on where it was. Elasticsearch needs Java; ES_JAVA_HOME chooses which.
"""

import argparse
import os
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from job import Figures, Job, isolated
from report import report
from results import Results
from systems import COMPARED, FEATURES, GRAPH_CAP, SYSTEMS
from targets import largest

from duoyi.senses.errors import DuoyiError

_WARM_SIZE = 20_000
_HEAP = "2g"


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )

    def option(name: str, meaning: str, default: int | list[int]) -> None:
        meaning += " (default: %(default)s)"
        many = "+" if isinstance(default, list) else None
        parser.add_argument(name, type=int, metavar="N", nargs=many, default=default, help=meaning)

    parser.add_argument("folder", type=Path, help="of text files, plain or compressed")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument(
        "--only",
        nargs="*",
        choices=SYSTEMS,
        default=list(COMPARED),
        metavar="SYSTEM",
        help=f"of {', '.join(SYSTEMS)} (default: the first {len(COMPARED)}); none only reports",
    )
    option("--sizes", "sentences to index", [10_000, 100_000, 1_000_000])
    option("--feature-sizes", "sentences for the features", [1_000, 50_000])
    option("--plain-cap", "the most sentences for plain Elasticsearch, or 0 for no cap", 0)
    option("--train-sentences", "sentences to train on, or 0 for the folder as it is", 0)
    option("--queries", "queries of each kind to time; one DIR keeps to one number", 500)
    parser.add_argument("--again", action="store_true", help="replace figures that DIR holds")
    parser.add_argument("--prepare", action="store_true", help="do only what is not timed")
    arguments = parser.parse_args()
    if min(*arguments.sizes, *arguments.feature_sizes) < 100 or arguments.queries < 30:
        parser.error("a size must be at least 100, and --queries at least 30")
    return arguments


def _sizes(system: str, arguments: argparse.Namespace) -> list[int]:
    if system == "training":
        return [arguments.train_sentences]
    sizes = arguments.feature_sizes if system in FEATURES else arguments.sizes
    cap = {"minilm": GRAPH_CAP, "plain": arguments.plain_cap}.get(system)
    return sorted({min(size, cap or size) for size in sizes})


def _run(system: str, job: Job, timed: bool = True) -> Figures:
    """`load` is the machine's at the start, to show a figure taken while it was busy."""
    figures: Figures = {"load": os.getloadavg()[0]}
    with TemporaryDirectory(dir=job.scratch) as scratch:
        job = replace(job, scratch=Path(scratch))
        for step in ("sample.prepare", *SYSTEMS[system].preparation):
            isolated(step, job)
        for step in SYSTEMS[system].steps if timed else ():
            figures |= isolated(step, job)
    return figures


def _start_server(stack: ExitStack) -> str:
    sys.path.append(str(Path(__file__).resolve().parents[1] / "scripts"))
    from elasticsearch_server import Server

    return stack.enter_context(Server(heap=_HEAP)).url


def _measure(arguments: argparse.Namespace, results: Results) -> Iterator[str]:
    """Yields the systems that failed. The server starts last, to take no time from the others."""
    out, server = arguments.out.resolve(), ""
    with ExitStack() as stack:
        for system in sorted(arguments.only, key=lambda name: SYSTEMS[name].server):
            done = [] if arguments.again else results.sizes(system)
            sizes = [size for size in _sizes(system, arguments) if size not in done]
            job = Job(arguments.folder, out / "cache", out, 0, arguments.queries)
            try:
                if sizes and SYSTEMS[system].server and not arguments.prepare:
                    server = server or _start_server(stack)
                    job = replace(job, server=server)
                    if system in COMPARED:
                        _run(system, replace(job, size=min(sizes[-1], _WARM_SIZE)))
                for size in sizes:
                    start = time.monotonic()
                    figures = _run(system, replace(job, size=size), not arguments.prepare)
                    if not arguments.prepare:
                        results.add(system, size, figures)
                    print(f"{system}, {size:,}: {time.monotonic() - start:.0f} s", file=sys.stderr)
            except DuoyiError as error:
                print(f"{system}: {error}", file=sys.stderr)
                yield system
            except Exception:  # One broken peer should not cost the others' figures.
                traceback.print_exc()
                yield system


def main() -> None:
    arguments = _arguments()
    (arguments.out / "cache").mkdir(parents=True, exist_ok=True)
    given = arguments.out / "cache" / "given.txt"
    now = f"{arguments.folder.resolve()} with --queries {arguments.queries}"
    if (given.parent / "queries.json").exists() and (before := given.read_text("utf-8")) != now:
        sys.exit(f"{arguments.out} was made from {before}; give the same, or another --out")
    given.write_text(now, "utf-8")
    results = Results(arguments.out / "results.json")
    failed = list(_measure(arguments, results))
    (arguments.out / "report.md").write_text(text := report(results), "utf-8")
    print(text, end="")
    if largest(results):
        isolated("chart.draw", results, arguments.out / "chart.svg")
    if failed:
        sys.exit(f"Not measured: {', '.join(failed)}")


if __name__ == "__main__":
    main()
