"""At a limit the input is taken; past it, refused with the limit in the message."""

import gzip
import sys

import pytest
from commands import spawn
from contents import texts, write

from duoyi.indexer.readers import limits
from duoyi.indexer.sentences import MAX_SENTENCE
from duoyi.indexer.stores.contract import HEAVY
from duoyi.search import DuoyiError, Index, compare
from duoyi.search.options import MAX_CONDITIONS
from duoyi.search.query import MAX_QUERY


def nested(depth):
    return [nested(depth - 1)] if depth else "底"


def test_the_longest_query_is_searched_and_a_longer_one_refused(index):
    index.add(["苹果很甜。"])
    query = "".join(chr(0x4E00 + n) for n in range(MAX_QUERY - 3)) + " 苹果"
    assert index.search(query, explain=True).hits
    for action in (index.search, lambda text: compare(text, "甲", index.model)):
        with pytest.raises(DuoyiError, match=str(MAX_QUERY)):
            action(query + "甲")
    assert list(index.concordance(query)) == []
    with pytest.raises(DuoyiError, match=str(MAX_CONDITIONS)):
        index.search("苹果", where=["a=1"] * (MAX_CONDITIONS + 1))


def test_records_at_their_limits_are_stored_and_the_next_size_is_not(index, tmp_path):
    def records(over):
        return [
            {"id": "𠮷" * (limits.MAX_ID_CHARACTERS + over), "text": "甲。"},
            {"text": "乙。", "note": "x" * (limits.MAX_METADATA_BYTES - len('{"note":""}') + over)},
            {"text": "丙。", "deep": nested(limits.MAX_NESTING - 1 + over)},
        ]

    wide = {"text": "丁。", **{f"key{n}": n for n in range(5000)}}
    report = index.index(write(tmp_path / "a.jsonl", [*records(0), wide, *records(1)]))
    assert [failure.row for failure in report.failures] == [5, 6, 7]
    assert texts(index) == sorted(["甲。", "乙。", "丙。", "丁。"])
    assert index.count(["丙"], where=["deep=底"]) == index.count(["丁"], where=["key4999>7"]) == [1]


@pytest.mark.parametrize("unit", ["然后继续处理，", "𠮷𠮷", "abc"])
def test_text_with_no_end_is_cut_and_kept(index, unit):
    index.add([unit * 5000])
    assert texts(index) == [unit * 5000]
    assert index.status().sentences >= len(unit) * 5000 / MAX_SENTENCE
    assert index.search((unit * 5000)[:MAX_SENTENCE], k=1).hits


def test_large_metadata_makes_small_batches(little_model, tmp_path, monkeypatch):
    monkeypatch.setattr("duoyi.indexer.pipeline._COMMIT_SECONDS", 0)
    path = write(tmp_path / "a.jsonl", [{"text": "好。", "page": "x" * (HEAVY // 4)}] * 12)
    counts = []
    with Index(tmp_path / "index") as index:
        index.index(path, model=little_model, on_stored=lambda count, _: counts.append(count))
        index.reindex(on_stored=lambda count, _: counts.append(count))
    assert counts == [4, 8, 12, 12] * 2


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
def test_oversized_files_are_refused_within_2_gb(little_model, tmp_path):
    import resource

    little_model.save(tmp_path / "model")
    write(tmp_path / "in/good.txt", "甲。")
    write(tmp_path / "in/bomb.txt.gz", gzip.compress(b"a" * (1 << 20)) * 4096)
    write(tmp_path / "in/deep.json", "[" * 1_000_000)
    write(tmp_path / "in/many.json", "[" + "[]," * limits.MAX_JSON_VALUES + "[]]")
    write(tmp_path / "in/line.jsonl", '{"text": "' + "a" * limits.MAX_RECORD_BYTES + '"}')
    with write(tmp_path / "in/huge.pdf", "%PDF-1.4").open("r+b") as sparse:
        sparse.truncate(limits.MAX_BINARY_BYTES + 1)
    result = spawn(
        *("index", "in", "--model", "model"),
        cwd=tmp_path,
        # Each thread reserves address space that it never touches.
        env={"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30,) * 2),
    )
    assert result.stdout == b"Stored 1 sentence of 1 document, 5 failures.\n"
    causes = ("250 times", "32 deep", "1024 MB", "16 MB", "8,000,000")
    assert all(map(str.__contains__, result.stderr.decode().splitlines(), causes))
