"""The table of docs/vectors.md: each way of fitting word vectors, on samples of a corpus.

Samples, models and timings stay in the --keep folder. A later run only scores the models there.
"""

import argparse
import json
import random
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from statistics import mean
from time import process_time
from typing import Any

from duoyi.senses.textfile import open_text
from duoyi.senses.training.recipe import Recipe
from duoyi.senses.training.train import train
from duoyi.senses.vectors.methods import METHODS


def lines_of(path: Path) -> list[bytes]:
    with open_text(path) as file:
        return file.buffer.readlines()


def write_sample(corpus: Path, megabytes: int, sample: Path) -> None:
    """Random lines, the same number of bytes from each file; a file with fewer gives all."""
    files = sorted(corpus.iterdir(), key=lambda path: path.stat().st_size)
    draft = sample.with_suffix(".part")
    with draft.open("wb") as out:
        for done, path in enumerate(files):
            end = out.tell() + (megabytes * 10**6 - out.tell()) / (len(files) - done)
            lines = lines_of(path)
            random.Random(0).shuffle(lines)
            while lines and out.tell() < end:
                out.write(lines.pop().rstrip() + b"\n")
    draft.rename(sample)


def timed_training(sample: Path, method: str, folder: Path) -> dict[str, float]:
    """CPU seconds. The vector step runs from the end of segmenting to the method's last report."""
    import_module(f"duoyi.senses.vectors.{METHODS[method]}")
    ended: dict[str, float] = {}

    def note(stage: str, done: int, total: int) -> None:
        if done == total:
            ended.setdefault(stage, process_time())

    start = process_time()
    train([sample], Recipe(method=method, workers=1), note).save(folder)
    return {"vectors": ended[method] - ended["segmenting"], "whole": process_time() - start}


def evaluated(kind: str, data: Path, model: Path, *options: str) -> dict[str, Any]:
    """The last row that `duoyi eval` prints, which for analogies is the total."""
    command = [Path(sys.executable).with_name("duoyi"), "eval", kind, data, "--model", model]
    lines = subprocess.check_output([*command, "--json", *options]).splitlines()
    row: dict[str, Any] = json.loads(lines[-1])
    return row


def scores(model: Path, options: argparse.Namespace) -> list[str]:
    cells = []
    for kind, figure in (("similarity", "spearman"), ("analogies", "accuracy")):
        for path in getattr(options, kind):
            row = evaluated(kind, path, model)
            cells.append(f"{row[figure]:.1f} ({row['coverage']:.0f}%)")
    found = [evaluated("retrieval", f, model, "--ranker", "default") for f in options.retrieval]
    return [*cells, f"{mean(row['ndcg'] for row in found):.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of text files, plain or compressed")
    parser.add_argument("--keep", type=Path, required=True)
    parser.add_argument("--megabytes", type=int, nargs="+", default=[5, 50])
    for kind in ("similarity", "analogies", "retrieval"):
        parser.add_argument(f"--{kind}", type=Path, nargs="+", required=True)
    options = parser.parse_args()
    options.keep.mkdir(parents=True, exist_ok=True)

    runs = [(size, method) for size in options.megabytes for method in METHODS]
    for size, method in runs:
        sample, model = options.keep / f"{size}.txt", options.keep / f"{method}-{size}"
        if not (times := model.with_suffix(".json")).exists():
            if not sample.exists():
                write_sample(options.corpus, size, sample)
            times.write_text(json.dumps(timed_training(sample, method, model)))

    sets = [path.stem for path in (*options.similarity, *options.analogies)]
    header = ["MB", "method", "vectors, s", "whole run, s", *sets, "retrieval"]
    for row in (header, ["---"] * len(header)):
        print("|", " | ".join(row), "|")
    for size, method in runs:
        model = options.keep / f"{method}-{size}"
        seconds = [f"{s:.0f}" for s in json.loads(model.with_suffix(".json").read_text()).values()]
        row = [str(size), f"`{method}`", *seconds, *scores(model, options)]
        print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
