import os
from pathlib import Path

from duoyi.indexer.readers import find_files


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def test_files_come_sorted_resolved_and_once(tmp_path, monkeypatch):
    make(tmp_path, "b.txt", "a/z.txt")
    (tmp_path / "a/loop").symlink_to(tmp_path)
    (tmp_path / "link.txt").symlink_to(tmp_path / "b.txt")
    monkeypatch.chdir(tmp_path)
    found = list(find_files(["./b.txt", tmp_path, "a", "-"]))
    assert found == [Path("-"), tmp_path / "a/z.txt", tmp_path / "b.txt"]


def test_hidden_files_indexes_and_pipes_are_skipped(tmp_path):
    make(tmp_path, "newer.txt", ".a.txt", ".git/a", "~$a.docx", "Thumbs.db")
    make(tmp_path, "old/duoyi.json", "old/model/words.txt", "new/lock")
    os.mkfifo(tmp_path / "pipe")
    assert list(find_files([tmp_path], tmp_path / "new")) == [tmp_path / "newer.txt"]
    assert list(find_files([tmp_path / ".a.txt"])) == [tmp_path / ".a.txt"]


def test_what_is_named_but_cannot_be_read_is_a_failure(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "self").symlink_to(tmp_path / "self")
    paths = [tmp_path / name for name in ("missing", "pipe", "self")]
    assert [failure.source for failure in find_files(paths)] == list(map(str, paths))
