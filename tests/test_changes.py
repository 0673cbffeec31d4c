"""Keeping an index up to date with a collection that changes."""

import io
import os
import shutil
import sys
from dataclasses import replace

import pytest
from commands import EXAMPLES
from contents import documents, ids, small_batches, texts, write

from duoyi.indexer.readers import ReadOptions
from duoyi.search import DuoyiError, Index, Model


@pytest.fixture
def notes(tmp_path, monkeypatch):
    """The current folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path.resolve()


@pytest.fixture(scope="module")
def other_model(little_model):
    """Of the same dimensions."""
    return replace(little_model, meaning=-little_model.meaning)


def pipe_in(monkeypatch, text):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))


def test_indexing_again_changes_nothing(index):
    first = index.index(EXAMPLES)
    before = list(index.export())
    again = index.index(EXAMPLES, EXAMPLES / "office.md", prune=True)
    assert (again.documents, again.removed, again.unchanged_files) == (0, 0, 6)
    assert list(index.export()) == before
    assert index.status().sentences == first.sentences


def test_a_file_is_replaced_whole_under_any_of_its_names(index, notes):
    path = write(notes / "a.txt", "甲。乙。丙。")
    index.index("./a.txt")
    stat = path.stat()
    os.utime(write(path, "甲。乙。丁。"), ns=(stat.st_atime_ns, stat.st_mtime_ns))
    index.index(".")
    assert texts(index) == ["甲。乙。丁。"]
    index.index(write(path, "甲。"))
    assert documents(index) == {(str(path), str(path)): "甲。"}
    assert index.count(["甲", "乙"]) == [1, 0]
    assert index.index(write(path, "")).removed == 1
    assert index.status().sentences == 0
    index.index(write(path, "甲。"))
    assert texts(index) == ["甲。"]


def test_only_the_changed_records_are_stored_again(index, notes):
    records = [{"id": n, "text": f"第{n}条。", "team": "a"} for n in range(5)]
    index.index(write(notes / "a.jsonl", records))
    records[1]["text"], records[2]["team"], records[3]["text"] = "改了。", "b", ""
    report = index.index(write(notes / "a.jsonl", records))
    assert (report.documents, report.unchanged_documents, report.removed) == (2, 2, 1)
    assert texts(index) == ["改了。", "第0条。", "第2条。", "第4条。"]
    assert ids(index.search("条", where=["team=b"])) == ["2"]


def test_nothing_overwrites_a_namesake(index, notes):
    for folder, text in {"x": "甲。", "y": "乙。"}.items():
        write(notes / folder / "a.txt", text)
        write(notes / folder / "a.csv", f"id,text\n1,{text}\n1,重复。")
    report = index.index(notes)
    assert texts(index) == ["乙。", "乙。", "甲。", "甲。"]
    assert [(failure.row, "'1'" in failure.reason) for failure in report.failures] == [
        (3, True)
    ] * 2
    with pytest.raises(DuoyiError, match="--source"):
        index.delete("1")
    assert index.delete("1", source="x/a.csv") == 1
    assert texts(index) == ["乙。", "乙。", "甲。"]


def test_bad_files_are_named_and_the_good_ones_go_in(index, notes):
    bad = {"a.png": b"\x89PNG\r\n\x1a\n\0", "b.txt": b"", "c.pdf": b"%PDF-1.4 ", "d.docx": b"PK"}
    for name, content in {**bad, "e.txt": "客户王喆申请退货。".encode("gbk")}.items():
        write(notes / name, content)
    for _ in range(2):
        report = index.index(notes)
        assert [failure.source for failure in report.failures] == [str(notes / n) for n in bad]
        assert texts(index) == ["客户王喆申请退货。"]


def test_a_file_that_breaks_late_is_never_half_stored(index, store, notes, monkeypatch):
    small_batches(monkeypatch, 100)
    index.index(write(notes / "a.txt", "旧。"))
    write(notes / "a.txt", ("长" * 400 + "。\n").encode() * 1500 + b"\xff\xff")
    write(notes / "b.txt", "乙。")
    assert index.index(notes).failed == 1
    assert texts(index) == ["乙。", *["旧。"] * (store == "embedded")]
    assert not index.check()


def test_a_file_that_turns_bad_keeps_its_documents(index, notes):
    index.index(write(notes / "a.csv", "id,text\n1,甲。\n2,乙。"))
    for content in ("id,body\n1,甲。", 'id,text\n1,甲。\n2,"乙"。'):
        assert index.index(write(notes / "a.csv", content), prune=True).failed == 1
        assert texts(index) == ["乙。", "甲。"]


def test_vanished_records_go_with_prune_or_if_only_their_row_names_them(index, notes):
    for rows in ("1,甲。\n2,乙。", "1,甲。"):
        write(notes / "a.csv", f"id,text\n{rows}")
        write(notes / "b.csv", f"n,text\n{rows}")
        index.index(notes)
    assert texts(index) == ["乙。", "甲。", "甲。"]
    assert index.index(notes, prune=True).removed == 1
    assert texts(index) == ["甲。", "甲。"]


def test_reading_a_file_another_way_replaces_its_documents(index, notes):
    path = write(notes / "a.txt", "text\n甲。\n乙。")
    index.index(path)
    index.index(path, options=ReadOptions(format="csv"))
    assert texts(index) == ["乙。", "甲。"]
    index.index(path, prune=True)
    assert index.status().documents == 1


def test_prune_takes_only_that_folders_vanished_files(index, notes):
    for name in ("x/a.txt", "x/sub/b.txt", "x/c.txt", "x2/d.txt"):
        write(notes / name, name)
    index.index(notes)
    index.add(["given"])
    (notes / "x/a.txt").unlink()
    shutil.rmtree(notes / "x/sub")
    shutil.rmtree(notes / "x2")
    assert index.index("x").removed == 0
    assert index.index("x", prune=True).removed == 2
    assert texts(index) == ["given", "x/c.txt", "x2/d.txt"]
    with pytest.raises(DuoyiError, match="no file or folder x2"):
        index.index("x2", prune=True)
    report = index.index("x", "x2", prune=True)
    assert (report.failed, report.removed) == (1, 0)


def test_prune_spares_what_is_only_out_of_reach(index, notes):
    index.index(write(notes / "x/sub/a.txt", "甲。").parents[1])
    shutil.rmtree(notes / "x/sub")
    # Permissions do not stop root, but a loop of links stops anyone.
    (notes / "x/sub").symlink_to("sub")
    report = index.index("x", "x/sub", prune=True)
    assert (report.failed, report.removed) == (1, 0)


def test_standard_input_adds_texts_and_replaces_records(index, notes, monkeypatch):
    for text in ("甲。", "乙。", "甲。", '{"id": 1, "text": "丙。"}', '{"id": 1, "text": "丁。"}'):
        pipe_in(monkeypatch, text)
        index.index("-")
    assert texts(index) == ["丁。", "乙。", "甲。"]
    pipe_in(monkeypatch, '{"id": 1, "text": "丁。"}')
    index.index("-", write(notes / "a.txt", "戊。"), prune=True)
    assert texts(index) == ["丁。", "戊。"]


def test_dumps_under_one_source_replace_each_other(index, notes):
    index.index(write(notes / "monday.csv", "id,text\n1,甲。\n2,乙。"), source="crm")
    index.index(write(notes / "tuesday.csv", "id,text\n1,丙。"), source="crm", prune=True)
    assert documents(index) == {("crm", "1"): "丙。"}
    assert index.delete("crm") == 1


def test_delete_takes_ids_files_and_folders_or_nothing(index, notes):
    for name in ("x/a.txt", "x/b.txt", "x2/c.txt"):
        write(notes / name, name)
    write(notes / "d.csv", "id,text\n1,甲。\n2,乙。\n3,丙。")
    index.index(notes)
    for missing in ("4", ""):
        with pytest.raises(DuoyiError, match="nothing was deleted"):
            index.delete("1", missing)
    assert index.delete("1", "x", "x/a.txt") == 3
    assert index.delete("d.csv") == 2
    assert texts(index) == ["x2/c.txt"]
    assert index.index(notes).documents == 5


def test_another_model_is_refused_but_a_moved_copy_is_not(index, little_model, other_model, notes):
    with pytest.raises(DuoyiError, match="reindex"):
        index.add(["甲。"], other_model)
    little_model.save("model")
    index.add(["乙。"], Model.load((notes / "model").rename("moved")))
    assert texts(index) == ["乙。"]


def test_reindex_switches_at_once_while_searches_go_on(index, location, other_model, monkeypatch):
    index.index(EXAMPLES)
    before, old, meanwhile = sorted(index.export()), index.model.fingerprint, []
    small_batches(monkeypatch, 4)
    monkeypatch.setattr("duoyi.indexer.pipeline._COMMIT_SECONDS", 0)
    with Index(location) as reader, Index(location) as exporter:
        expected = reader.search("苹果手机发热")
        assert exporter.model.fingerprint == old
        status = index.reindex(
            other_model, on_stored=lambda *_: meanwhile.append(reader.search("苹果手机发热"))
        )
        assert len(meanwhile) > 3 and all(results == expected for results in meanwhile)
        assert ids(reader.search("苹果手机发热"))[0] == "T-101"
        assert status.model == reader.model.fingerprint == other_model.fingerprint
        assert sorted(exporter.export()) == before
    assert index.index(EXAMPLES).documents == 0


def test_an_interrupted_reindex_leaves_the_index_as_it_was(index, other_model):
    def interrupt(*_):
        raise KeyboardInterrupt

    index.add(["甲。"])
    model = index.status().model
    with pytest.raises(KeyboardInterrupt):
        index.reindex(other_model, on_stored=interrupt)
    assert (index.status().model, texts(index)) == (model, ["甲。"])


def test_reindex_into_a_new_index_keeps_the_old(index, notes):
    index.index(EXAMPLES)
    with Index("copy") as copy:
        index.reindex(into=copy)
        assert sorted(copy.export()) == sorted(index.export())
        with pytest.raises(DuoyiError, match="exists"):
            index.reindex(into=copy)


def test_an_export_reads_back_as_the_same_index(index, little_model, notes, monkeypatch):
    small_batches(monkeypatch, 8)
    write(notes / "in/a.html", "<h1>退款</h1>\n<p>您的退\n款已通过。谢谢。<pre>甲\n乙</pre>")
    write(
        notes / "in/b.txt", "\r\n---\r\n退\r\n款申请已通过。😀\r\n\r\n怎么改密码\r\n怎么开发票\r\n"
    )
    write(notes / "in/c.csv", "key,body,id,text\n7,退款。,8,九\n")
    index.index(EXAMPLES, "in/a.html", "in/b.txt")
    index.index("in/c.csv", options=ReadOptions(text_field="body", id_field="key"))
    backup = write(notes / "backup.jsonl", b"".join(index.export()))
    with Index("restored") as restored:
        assert not restored.index(backup, model=little_model).failed
        assert sorted(restored.export()) == sorted(index.export())
        for query in ("退款", "苹果"):
            assert list(restored.concordance(query)) == list(index.concordance(query))
        restored.delete("T-101")
        restored.index(backup, EXAMPLES)
        assert documents(restored) == documents(index)
