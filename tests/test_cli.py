"""The command line: its output, its errors and its reference."""

import csv
import gzip
import io
import os
import re
import shlex
import subprocess
from pathlib import Path

import click
import orjson
import pytest
from commands import EXAMPLES, command, refusal, run, run_json, spawn
from contents import write

from duoyi.cli.main import duoyi
from duoyi.search import Index
from duoyi.search.texts import read_pairs

REFERENCE = EXAMPLES.parent / "docs" / "cli.md"
ESCAPES = "\x1b]0;title\x07\x1b[2J\x9b31m\u202e"
FORMULAS = ("=cmd|' /C 退款'!A0", "+退款", "-退款", "@退款", "＝退款")
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and terminals")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path.resolve()


@pytest.fixture
def in_examples(examples_location, monkeypatch):
    monkeypatch.setenv("DUOYI_INDEX", examples_location)


@pytest.fixture
def empty(little_model):
    """The default index, under a small model."""
    with Index() as index:
        index.add([], little_model)


def table(result):
    return list(csv.DictReader(io.StringIO(result.stdout_bytes.decode("utf-8-sig"), newline="")))


def test_a_nights_work(empty, here):
    write(here / "notes/a.txt", "打印机卡纸。\n\n发票开错了。")
    write(here / "notes/b.csv", "编号;内容\n7;快递没有送到。")
    assert run("index", "notes/a.txt").stdout == "Stored 2 sentences of 1 document.\n"
    run("index", "notes/b.csv", "--text-field", "内容", "--id-field", "编号")
    assert f"{Path('notes/a.txt')}:3" in run("search", "发票", "-k", 1).stdout
    assert "b.csv, row 2, id 7" in run("search", "快递", "-k", 1).stdout
    assert run_json("check") == [{"faults": []}]
    run("export", "--out", "backup.jsonl.gz")
    assert gzip.decompress(Path("backup.jsonl.gz").read_bytes()) == run("export").stdout_bytes
    assert run_json("delete", "7", "notes/a.txt") == [{"removed": 2}]
    assert run("search", "发票").stdout == "No hits.\n"
    run("index", "backup.jsonl.gz")
    (copy,) = run_json("reindex", "--into", "copy")
    assert run_json("status", "--index", "copy") == [copy]
    assert (copy["documents"], copy["sentences"]) == (2, 3)
    assert "--yes" in refusal("drop")
    run("drop", "--yes")
    assert not Path(".duoyi").exists()


def test_failures_are_named_and_show_in_the_status(empty, here):
    write(here / "in/a.jsonl", '{"text": "甲。"}\n{"text": \n')
    write(here / "in/b.png", b"\x89PNG")
    result = run("index", "in", "--json", status=1)
    first, second = result.stderr.splitlines()
    assert "a.jsonl, row 2: not valid JSON" in first and "b.png: unsupported" in second
    report = orjson.loads(result.stdout)
    assert (report["documents"], report["failed"]) == (1, 2)


def test_in_searches_files_and_leaves_nothing_behind(here):
    files = EXAMPLES / "technology.md", EXAMPLES / "countryside.txt"
    (here / "tmp").mkdir()
    result = spawn("search", "苹果", "--json", "--in", *files, env={"TMPDIR": str(here / "tmp")})
    assert (result.returncode, result.stderr) == (0, b"")
    assert {hit["source"] for hit in orjson.loads(result.stdout)["hits"]} == set(map(str, files))
    assert list(here.rglob("*")) == [here / "tmp"]


def test_standard_input_gives_documents_queries_or_pairs(empty):
    assert spawn("index", "-", input="打印机卡纸。发票开错了。".encode("gbk")).returncode == 0
    answers = run_json("search", "--queries", "-", "-k", 1, input="发票\r\n\r\n？？\r\n打印机")
    assert [each["query"] for each in answers] == ["发票", "？？", "打印机"]
    assert [len(each["hits"]) for each in answers] == [1, 0, 1]
    same, other = run_json(
        "compare", "--pairs", "-", input="苹果很甜\t苹果很甜\n苹果很甜\t开发票\n"
    )
    assert same == {"score": pytest.approx(1, abs=0.01)} and 0 <= other["score"] < same["score"]


def test_a_query_that_fails_keeps_its_line_and_shows_in_the_status(in_examples):
    first, second = run_json("search", "--queries", "-", input="苹果#9\n手机", status=1)
    assert "has no sense" in first["error"] and second["hits"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", '他说"好"\t"乙"丙\t4\n'),
        ("a.tsv", '"他说""好"""\t"""乙""丙"\t"4"\r\n'),
        ("a.csv", 'sep=;\n三月;;\n\nScore;句子2;句子1\n4;"""乙""丙";他说"好"'),
        ("a.csv", 'id,text1,text2,score\n7,他说"好","""乙""丙",4'),
    ],
)
def test_pairs_however_they_are_saved(here, name, content):
    assert list(read_pairs(write(here / name, content))) == [('他说"好"', '"乙"丙', "4")]


def test_a_title_is_not_taken_for_a_pair():
    assert "row 1" in refusal("compare", "--pairs", "-", input="三月\t\n甲\t乙\n")


@pytest.mark.parametrize("name", ["search", "concordance"])
def test_a_filter_that_nothing_passes_is_pointed_out(in_examples, name):
    assert "No document passes" in run(name, "苹果", "--where", "taem=数码").stderr
    assert not run(name, "龘靐", "--where", "team=数码").stderr


def test_json_has_the_promised_fields(in_examples):
    (answer,) = run_json("search", "手机发热", "--where", "team=数码")
    text = "我的苹果手机升级系统以后一直发热，电池半天就没电了。"
    metadata = {"team": "数码", "date": "2025-03-02", "price": 5999}
    promised = {"document": "T-101", "text": text, "start": 0, "end": 26, "metadata": metadata}
    assert answer["query"] == "手机发热"
    assert {name: answer["hits"][0][name] for name in promised} == promised
    assert all(0 < hit["score"] <= 1 for hit in answer["hits"])


def test_a_search_says_how_it_read_the_query(in_examples):
    assert run("search", "苹果#公司").stdout.startswith("Read 苹果#2 公司 (pinned)")
    lines = run("search", "苹果").stdout.splitlines()
    assert {"Read 苹果 in any sense", "苹果#1 水果", "苹果#2 公司"} <= set(lines)
    assert "shared" in run("search", "--like", "T-101", "--explain", "-C", 1).stdout


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("serch", 2, "search"),
        ("--bad", 2, "duoyi --help"),
        ("index", 2, "PATHS"),
        ("index missing", 1, "no file or folder missing"),
        ("index a.txt ''", 1, "empty"),
        ("index a.txt --format doc", 2, "docx"),
        ("index a.txt --model a.txt", 1, "not a duoyi model"),
        ("index a.txt --index ''", 1, "empty"),
        ("index a.txt --index .", 1, "not a duoyi index"),
        ("index a.txt --index a.txt/index", 1, "cannot use"),
        ("index a.txt --index ftp://localhost/name", 1, "http"),
        ("search", 2, "query"),
        ("search ？？", 1, "no word"),
        ("search 苹果#9", 1, "#1 水果, #2 公司"),
        ("search 苹果 -k x", 2, "-k"),
        ("search 苹果 -k 0", 1, "10000"),
        ("search 苹果 --offset 9999", 1, "10000"),
        ("search 苹果 --min-score nan", 1, "between 0 and 1"),
        ("search 苹果 -C 51", 1, "context"),
        ("search 苹果 --where team", 1, "KEY=VALUE"),
        ("search 苹果 --json --csv", 2, "one of"),
        ("search 苹果 --model starter", 2, "--in"),
        ("search 苹果 --in missing", 1, "missing"),
        ("search 苹果 --csv --index missing", 1, "no index"),
        ("search --queries missing", 1, "missing"),
        ("search --queries a.txt --encoding klingon", 1, "encoding"),
        ("search --like T-999", 1, "T-999"),
        ("compare 甲", 2, "two texts"),
        ("compare 甲 。", 1, "no word"),
        ("compare --pairs a.txt", 1, "one cell"),
        ("concordance 。", 1, "no word"),
        ("tag 甲 --index missing", 1, "no index"),
        ("senses ''", 1, "no word"),
        ("words similar 苹果#9", 1, "no sense"),
        ("words analogy 中国 北京", 2, "Missing"),
        ("train missing --out model", 1, "missing"),
        ("train a.txt --out .", 1, "new folder"),
        ("words export --out missing/a.txt", 1, "cannot be written"),
        ("teach a.txt --out model", 1, "a.txt"),
        ("eval pairs missing", 1, "missing"),
        ("eval retrieval .", 1, "corpus"),
        ("serve --writable", 1, "DUOYI_TOKEN"),
        ("delete T-999", 1, "nothing was deleted"),
        ("export --out missing/a.jsonl", 1, "missing/a.jsonl: cannot be written"),
        ("export --out a.txt --index missing", 1, "no index"),
        ("reindex --into .", 1, "not a duoyi index"),
        *((f"{name} --index .", 1, "no index") for name in ("status", "check", "drop -y")),
    ],
)
def test_an_error_is_one_line_and_changes_nothing(in_examples, here, line, status, cause):
    path = write(here / "a.txt", "abc")
    result = run(*shlex.split(line), status=status)
    (message,) = result.stderr.splitlines()
    assert message.startswith("Error: ") and cause in message
    assert not result.stdout_bytes
    assert (list(here.iterdir()), path.read_text()) == ([path], "abc")


def test_damage_inside_an_array_points_to_check(empty, here):
    run("index", write(here / "a.txt", "发票开错了。"))
    (segment,) = here.glob(".duoyi/*/*.segment")
    write(segment, segment.read_bytes().replace("发票".encode(), b"\xff" * 6))
    result = spawn("search", "发票")
    (line,) = result.stderr.decode().splitlines()
    assert result.returncode == 1 and "duoyi check" in line
    assert "damaged" in run("check", status=1).stdout


def test_under_gbk_json_stays_utf8_and_text_is_escaped(empty, here):
    run("index", write(here / "a.txt", "refund好👍𠮷"))
    gbk = {"PYTHONIOENCODING": "gbk"}
    answer = orjson.loads(spawn("search", "refund", "--json", env=gbk, check=True).stdout)
    assert answer["hits"][0]["text"] == "refund好👍𠮷"
    shown = spawn("search", "refund", env=gbk, check=True).stdout.decode("gbk")
    assert r"refund好\U0001f44d\U00020bb7" in shown


@posix
@pytest.mark.parametrize("line", ["export", "concordance 退款", "search 退款 --csv"])
def test_a_closed_pipe_ends_the_command_quietly(empty, here, line):
    run("index", write(here / "a.txt", "退款。" * 500))
    reading, writing = os.pipe()
    os.close(reading)
    result = subprocess.run(command(*line.split()), stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (result.returncode, result.stderr) == (1, b"")


@posix
def test_export_writes_into_a_pipe_and_does_not_replace_it(empty, here):
    run("index", write(here / "a.txt", "退款。"))
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        run("export", "--out", "pipe")
        assert pipe.read() == run("export").stdout_bytes


@posix
def test_escapes_in_documents_and_names_stay_text(empty, here):
    record = {"id": f"a{ESCAPES}", "text": f"退款{ESCAPES}成功。好{ESCAPES}。"}
    write(here / f"in/a{ESCAPES}.jsonl", [record])
    write(here / f"in/b{ESCAPES}.png", b"x")
    shown = run("index", "in", status=1, color=True).output
    for line in ("search 退款 -C 1 --explain", "concordance 退款", "senses 退款"):
        shown += run(*line.split(), color=True).output
    terminal, screen = os.openpty()
    subprocess.run(command("search", "退款", "--csv"), stdout=screen, check=True)
    shown += os.read(terminal, 1 << 16).decode(errors="ignore")
    for end in (terminal, screen):
        os.close(end)
    assert r"\x1b[2J" in shown
    assert not re.search("[\x1b\x07\x9b\u202e]", re.sub(r"\x1b\[\d+m", "", shown))


def test_no_csv_cell_is_a_formula(empty, here):
    run("index", write(here / "a.jsonl", [{"id": text, "text": text} for text in FORMULAS]))
    for line in ("search =退款 -C 1", "concordance 退款"):
        rows = table(run(*line.split(), "--csv"))
        assert {row["document"] for row in rows} == {f"'{text}" for text in FORMULAS}
        assert not any(cell.startswith(tuple("=+-@＝")) for row in rows for cell in row.values())


def commands_of(group, path):
    for name, each in group.commands.items():
        if isinstance(each, click.Group):
            yield from commands_of(each, f"{path} {name}")
        else:
            yield f"{path} {name}", each


COMMANDS = dict(commands_of(duoyi, "duoyi"))


@pytest.mark.parametrize("name", COMMANDS)
def test_the_reference_has_every_command_and_option(name):
    reference = REFERENCE.read_text("utf-8")
    sections = dict(re.findall(r"^#+ (.+)\n((?:(?!#).*\n)*)", reference, re.M))
    own = sections[f"`{name}`"]
    options = [each for each in COMMANDS[name].params if isinstance(each, click.Option)]
    spellings = {spelling for each in options for spelling in (*each.opts, *each.secondary_opts)}
    assert spellings <= set(re.findall(r"`(--?[a-zA-Z][\w-]*)", own))
    assert set(re.findall(r"^\| `(-[\w-]+)", own, re.M)) <= spellings
    assert all(f"`{each.envvar}`" in reference for each in options if each.envvar)
    assert name in run(*name.split()[1:], "--help").stdout
