"""What both stores promise, and that they agree."""

import shutil
import sqlite3
from pathlib import Path

import orjson
import pytest
from commands import EXAMPLES
from contents import documents, ids, small_batches, texts, write
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from duoyi.indexer.stores.embedded import arrays, merge, segment
from duoyi.search import Document, DuoyiError, Index, Model


def test_an_index_from_making_to_dropping(location, little_model):
    with Index(location) as index:
        assert not index.exists()
        report = index.add(
            [{"id": 1, "text": "打印机卡纸。请重启。", "team": "a"}, "发票开错了。"], little_model
        )
        assert (report.documents, report.sentences, report.failed) == (2, 3, 0)
    with Index(location) as index:
        status = index.status()
        assert (status.documents, status.sentences) == (2, 3)
        assert status.model == little_model.fingerprint
        hit = index.search("请重启").hits[0]
        assert (hit.document, hit.text, hit.start, hit.end) == ("1", "请重启。", 6, 10)
        assert hit.metadata == {"team": "a"}
        assert index.delete("1") == 1
        assert texts(index) == ["发票开错了。"]
        assert not index.check()
        index.drop()
        assert not index.exists()
    assert not Path(location).exists()


def test_a_missing_index_is_an_error_that_makes_nothing(location):
    with Index(location) as index:
        for action in (
            *(index.status, index.check, index.drop, index.reindex),
            lambda: index.search("苹果"),
            lambda: index.delete("1"),
            lambda: list(index.export()),
        ):
            with pytest.raises(DuoyiError, match="no index"):
                action()
        assert not index.exists()
    assert not Path(location).exists()


def test_a_search_gives_what_there_is(index):
    assert index.search("苹果").hits == ()
    assert list(index.concordance("苹果")) == list(index.export()) == []
    index.add(["苹果很甜。苹果很红。苹果熟了。"])
    assert len(index.search("甜苹果", k=50).hits) == 3


def test_a_hit_is_the_original_text_at_its_offsets(index, tmp_path):
    text = "好的。\r\n😀好的。\r\n\r\nＶＩＰ１２３会员，軟件升級失敗。\x00\x1b好的𠮷。"
    index.index(write(tmp_path / "a.txt", text))
    hits = index.search("好的 vip123").hits
    assert sorted(hit.line for hit in hits) == [1, 2, 4, 4]
    assert all(text[hit.start : hit.end] == hit.text for hit in hits)


def test_what_a_program_gives_is_held_to_the_rules_of_files(index):
    report = index.add(
        [
            Document("a", "甲。", {"id": 1, "text": ["乙"]}, source="crm"),
            *({"id": "b", "text": "丙。"}, {"id": "b", "text": "丁。"}),
            *({"body": "戊。"}, {"text": "\ud800"}, {"text": "己。", "at": object()}, 7),
        ]
    )
    assert (report.documents, report.failed) == (2, 5)
    assert documents(index) == {("crm", "a"): "甲。", ("", "b"): "丙。"}
    assert index.search("甲").hits[0].metadata == {"id": 1, "text": ["乙"]}
    with pytest.raises(DuoyiError, match="list"):
        index.add("甲。")


def test_a_reader_sees_each_commit_of_another_client(index, location):
    assert not index.search("甲").hits
    with Index(location) as other:
        other.add([{"id": 1, "text": "甲。"}])
        assert ids(index.search("甲")) == ["1"]
        other.delete("1")
        assert not index.search("甲").hits


def test_elasticsearch_and_the_embedded_store_agree(examples, new_location):
    queries = [orjson.loads(line)["text"] for line in (EXAMPLES / "support.jsonl").open("rb")]
    queries += ["苹果", "苹果#2 发布会", "压力太大", "RK-200", "犇羴鱻"]
    with Index(new_location("elasticsearch")) as remote:
        examples.reindex(into=remote)
        for options in ({}, {"ranker": "paper"}, {"where": ["price<300"], "context": 1}):
            answers = (index.search_many(queries, k=100, **options) for index in (examples, remote))
            for ours, theirs in zip(*answers, strict=True):
                assert ours.hits[:1] == theirs.hits[:1]
                assert sorted(ours.hits, key=repr) == sorted(theirs.hits, key=repr)
        assert sorted(examples.export()) == sorted(remote.export())
        remote.drop()


WORDS = ("苹果", "压力", "犇羴", "x86")


def test_any_history_of_changes_leaves_what_a_dict_would(
    store, new_location, little_model, monkeypatch
):
    small_batches(monkeypatch, 4)
    monkeypatch.setattr(merge, "LARGEST", 24)
    monkeypatch.setattr(arrays, "_CHUNK", 64)
    monkeypatch.setattr(segment, "HEAVY", 40)
    monkeypatch.setattr("duoyi.indexer.pipeline._COMMIT_SECONDS", 0)
    names = st.sampled_from("abcdef")
    # Spaces make a text long enough to be read in parts, and so to span batches.
    text = st.builds(
        lambda words, long: "".join(f"{word}。" for word in words) + " " * (long << 16),
        st.lists(st.sampled_from(WORDS), max_size=14),
        st.booleans(),
    )

    class History(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.location, self.held = new_location(store), {}
            self.index = Index(self.location)
            self.index.add([], little_model)

        @rule(given=st.dictionaries(names, text, min_size=1))
        def add(self, given):
            self.index.add({"id": name, "text": given[name], "name": name} for name in given)
            self.held = {name: t.strip() for name, t in (self.held | given).items() if t.strip()}

        @rule(name=names)
        def delete(self, name):
            if self.held.pop(name, None):
                assert self.index.delete(name) == 1

        @rule(rebuild=st.booleans())
        def reopen(self, rebuild):
            if rebuild:
                self.index.reindex()
            self.index.close()
            self.index = Index(self.location)

        @invariant()
        def holds_the_dict(self):
            index, whole = self.index, "".join(self.held.values())
            assert documents(index) == {("", name): text for name, text in self.held.items()}
            status = index.status()
            assert (status.documents, status.sentences) == (len(self.held), whole.count("。"))
            assert index.count(WORDS) == list(map(whole.count, WORDS))
            assert index.count(["x86"], where=["name=a"]) == [self.held.get("a", "").count("x86")]
            hits = index.search("x86", k=100, context=14).hits
            assert sum(hit.text == "x86。" for hit in hits) == whole.count("x86")
            for hit in hits:
                assert "".join([*hit.before, hit.text, *hit.after]) == self.held[hit.document]
            assert not index.check()

        def teardown(self):
            self.index.drop()
            self.index.close()

    how = settings(
        max_examples=20 if store == "embedded" else 2,
        stateful_step_count=15,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(History, settings=how)


@pytest.fixture
def folder(tmp_path, little_model):
    """An embedded index."""
    with Index(tmp_path / "index") as index:
        index.index(EXAMPLES, model=little_model)
    return tmp_path / "index"


def test_replacing_again_and_again_gives_space_back(folder):
    with Index(folder) as index:
        sizes = []
        for version in range(30):
            index.add({"id": n, "text": f"第{version}版第{n}条。"} for n in range(200))
            sizes.append(sum(path.stat().st_size for path in folder.glob("*/*.segment")))
    assert sizes[-1] < 1.5 * sizes[0]
    assert len(list(folder.glob("*/*.segment"))) <= 3


def flip(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def forget(path):
    with sqlite3.connect(path) as database:
        database.executescript("DELETE FROM documents WHERE id = 'T-101'; DELETE FROM removed")
    database.close()


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("*/*.segment", flip),
        ("*/*.segment", Path.unlink),
        ("*/*.segment", lambda path: path.write_bytes(b"")),
        ("*/*.segment", lambda path: path.write_bytes(path.read_bytes()[:-99])),
        ("*/model/meaning.npy", flip),
        ("*/model/words.json", Path.unlink),
        ("*/catalogue.sqlite", forget),
        ("*/catalogue.sqlite", Path.unlink),
        ("*/catalogue.sqlite", lambda path: path.write_bytes(b"")),
        ("*/catalogue.sqlite", lambda path: path.write_bytes(b"x" * 9999)),
        ("generation-*", shutil.rmtree),
    ],
)
def test_check_finds_damage_and_drop_still_works(folder, pattern, damage):
    damage(next(folder.glob(pattern)))
    with Index(folder) as index:
        (fault,) = index.check()
        assert "damaged" in fault and "restore a backup" in fault
        index.drop()
    assert not folder.exists()


@pytest.mark.parametrize(
    "copy",
    [
        Index.reindex,
        lambda index: list(index.export()),
        lambda index: index.add(["甲。" * 100]),
        lambda index: index.delete(EXAMPLES / "office.md", EXAMPLES / "support.jsonl"),
    ],
    ids=["reindex", "export", "merge", "compact"],
)
def test_damage_is_never_copied_under_a_new_checksum(folder, copy):
    flip(next(folder.glob("*/*.segment")))
    with Index(folder) as index:
        with pytest.raises(DuoyiError, match="damaged"):
            copy(index)
        assert index.check()


def test_an_index_from_a_newer_duoyi_is_refused(folder):
    marker = folder / "duoyi.json"
    marker.write_bytes(orjson.dumps(orjson.loads(marker.read_bytes()) | {"format": 99}))
    with Index(folder) as index, pytest.raises(DuoyiError, match="upgrade"):
        index.search("苹果")


def test_a_copy_of_the_folder_is_a_whole_index(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "备份 #1?%20")
    with Index(folder) as index, Index(copy) as restored:
        expected = index.search("苹果手机")
        index.drop()
        assert restored.search("苹果手机") == expected


@pytest.mark.parametrize("name", ["notes.txt", "duoyi.json"])
def test_a_folder_that_duoyi_did_not_make_is_left_alone(tmp_path, little_model, name):
    own = write(tmp_path / name, "{}")
    for location in (tmp_path, own):
        with Index(location) as index:
            for action in (index.drop, index.reindex, lambda: index.add(["甲"], little_model)):
                with pytest.raises(DuoyiError):
                    action()
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert own.read_text() == "{}"


def test_drop_spares_what_a_user_put_beside_the_index(folder):
    own = write(folder / "notes.txt", "甲。")
    with Index(folder) as index:
        index.drop()
    assert list(folder.iterdir()) == [own]


def test_a_pickle_is_no_model(tmp_path, little_model):
    little_model.save(folder := tmp_path / "model")
    opens_a_file = f"cbuiltins\nopen\n(V{tmp_path / 'opened'}\nVw\ntR."
    for model in (write(tmp_path / "model.pkl", opens_a_file), folder):
        write(folder / "meaning.npy", opens_a_file)
        with pytest.raises(DuoyiError):
            Model.load(model)
    assert not (tmp_path / "opened").exists()
