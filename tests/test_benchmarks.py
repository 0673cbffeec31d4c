"""The parts of the benchmarks that need no peer."""

import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from formats import WRITERS
from job import Job, lines, write_lines
from report import report
from results import Results
from sample import prepare, texts_of
from targets import targets

from duoyi.search import DuoyiError

RUN = Path(__file__).parents[1] / "benchmarks" / "run.py"
SENTENCES = [f"工厂今天生产了{number}台手机。" for number in range(400)]


@pytest.fixture
def corpus(tmp_path):
    (folder := tmp_path / "corpus").mkdir()
    write_lines(folder / "a.txt", SENTENCES[:300])
    (folder / "b.txt.gz").write_bytes(gzip.compress("".join(SENTENCES[200:]).encode()))
    return folder


def test_the_sample_is_distinct_and_holds_no_query(corpus, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    prepare(job := Job(corpus, tmp_path, scratch, size=370, queries=5))
    sample, asked = lines(job.text), job.asked("sentence")
    assert len(set(sample + asked)) == 385
    assert set(sample + asked) < set(SENTENCES)
    assert {len(query) for query in job.asked("short")} == {4, 6}
    with pytest.raises(DuoyiError, match="only 370 sentences"):
        prepare(Job(corpus, tmp_path, scratch, size=371, queries=5))


@pytest.mark.parametrize("extension", WRITERS)
def test_every_format_holds_the_same_text(tmp_path, extension):
    WRITERS[extension](path := tmp_path / f"a.{extension}", SENTENCES[:30])
    assert "".join("".join(texts_of(path)).replace("-", "").split()) == "".join(SENTENCES[:30])


def test_targets_take_a_peer_at_its_best_and_name_a_cap(tmp_path):
    def run(seconds, **queries):
        return {"indexing": {"seconds": seconds, "cpu": 1}} | {
            key: {
                kind: {"median": median, "p99": p99, "hits": 10} for kind in ("short", "sentence")
            }
            for key, (median, p99) in queries.items()
        }

    results = Results(tmp_path / "results.json")
    results.add("bm25s", 1000, run(6, numpy=(9, 10), numba=(3, 40)))
    results.add("plain", 100, run(1, queries=(2, 2)))
    results.add("elasticsearch", 1000, run(2, queries=(4, 4)))
    assert "| bm25s, numba | 1,000 | 3,000 | 40,000 |" in report(results)
    results.add("embedded", 1000, run(2, queries=(2, 2)))
    assert {t.name: (t.value, t.met) for t in targets(Results(results.path))}.items() >= {
        "indexing: speed over bm25s's": (3, True),
        "short query, median: speed over bm25s's": (1.5, False),
        "short query, p99: speed over bm25s's": (5, True),
        "Elasticsearch indexing: speed over plain's at 100": (5, True),
        "Elasticsearch short query, median: time over plain's at 100": (2, False),
    }.items()


@pytest.mark.skipif(os.name != "posix", reason="the benchmarks need Linux or macOS")
def test_a_run_measures_only_what_is_missing(corpus, tmp_path):
    (out := tmp_path / "out").mkdir()
    timing = {"seconds": 3, "cpu": 3, "peak": 1e6}
    kept = {"duoyi": timing, "gensim": timing | {"seconds": 2}, "settings": {}}
    Results(out / "results.json").add("training", 0, kept)
    command = [sys.executable, RUN, corpus, "--out", out, "--only", "training"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert "time over gensim's | 1.5x | at most 1.5x | met |" in done.stdout
    assert json.loads((out / "results.json").read_bytes())["runs"] == {"training": {"0": kept}}
