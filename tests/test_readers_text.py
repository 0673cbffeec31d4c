import gzip
import importlib
import io
import sys
from pathlib import Path

import pytest

from duoyi.indexer.documents import Failure
from duoyi.indexer.readers import ReadOptions, holds_records, read
from duoyi.indexer.readers.limits import PART_CHARACTERS
from duoyi.senses.errors import InputError
from duoyi.senses.textfile import COMPRESSIONS, FREE_EXPANSION_BYTES, open_binary, open_text


def decoded(path, content, encoding=None):
    path.write_bytes(content)
    with open_text(path, encoding) as file:
        return file.read()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("客户王喆申请退货。", "gbk"),
        ("𠮷先生来电。", "gb18030"),
        ("軟件升級失敗。", "big5"),
        ("好的。\r\n😀好的。", "utf-16"),
        ("id,text\r\n", "utf-16-le"),
        ("id,text\n", "utf-8-sig"),
        ("好", "utf-8"),
        ("BM25 是算法", "utf-8"),
        ("a+AGE-b ~{abc~}", "utf-8"),
        ('<meta charset="gbk">联通', "utf-8"),
    ],
)
def test_encodings_are_detected(tmp_path, text, encoding):
    assert decoded(tmp_path / "a", text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "big5"])
def test_the_encoding_is_judged_where_ascii_stops(tmp_path, encoding):
    text = "plain line\n" * 300_000 + "軟件升級失敗。"
    assert decoded(tmp_path / "a", text.encode(encoding)) == text


def test_a_named_encoding_overrides_detection(tmp_path):
    assert decoded(tmp_path / "a", "Это текст".encode("cp1251"), "cp1251") == "Это текст"
    assert decoded(tmp_path / "a", "好".encode("utf-8-sig"), "utf-8") == "好"
    with pytest.raises(InputError, match="unknown encoding"):
        decoded(tmp_path / "a", b"a", "hex")


@pytest.mark.parametrize("lines", [2, 20_000])
def test_a_bad_byte_is_never_replaced(tmp_path, lines):
    good = "退款申请已通过。\n".encode() * lines
    with pytest.raises(InputError, match="--encoding"):
        decoded(tmp_path / "a", good + b"\xff" + good)


@pytest.mark.parametrize("extension", COMPRESSIONS)
def test_compressed_files_are_read_and_truncated_ones_refused(tmp_path, extension):
    packed = importlib.import_module(COMPRESSIONS[extension]).compress("好的。".encode())
    path = tmp_path / f"a.TXT{extension.upper()}"
    assert decoded(path, packed) == "好的。"
    with pytest.raises(InputError, match="damaged"):
        decoded(path, packed[:-6])


def test_a_bomb_is_refused_on_opening(tmp_path):
    path = tmp_path / "a.gz"
    path.write_bytes(gzip.compress(b"a" * (FREE_EXPANSION_BYTES // 8)) * 100)
    with pytest.raises(InputError, match="expands"), open_binary(path):
        pass


@pytest.mark.parametrize(
    ("unit", "ending"), [("好的。\r\n", "\r\n"), ("他说：“好的。”", "。”"), ("字", "字")]
)
def test_parts_are_bounded_and_join_to_the_file(tmp_path, unit, ending):
    text = unit * (2 * PART_CHARACTERS // len(unit) + 9)
    path = tmp_path / "a.md"
    path.write_bytes(text.encode())
    (document,) = read(path, ReadOptions())
    assert document.id == document.source == str(path)
    seen = ""
    for part in document.text:
        assert len(part.text) <= PART_CHARACTERS
        assert part.text.endswith(ending)
        assert part.line == seen.count("\n") + 1
        seen += part.text
    assert seen == text


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.json", "a.jsonl", "a.pdf", "a.xlsx"])
def test_an_empty_file_is_a_document_with_no_text(tmp_path, name):
    (tmp_path / name).touch()
    (document,) = read(tmp_path / name, ReadOptions())
    assert (document.id, document.text) == (str(tmp_path / name), "")


@pytest.mark.parametrize("name", ["a.png", "a.txt", "a", "a.csv", "a.pdf", "a.docx", "a.xlsx"])
def test_a_picture_is_a_failure_under_any_name(tmp_path, name):
    (tmp_path / name).write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    (failure,) = read(tmp_path / name, ReadOptions())
    assert isinstance(failure, Failure)
    assert failure.source == str(tmp_path / name)


@pytest.mark.parametrize(
    ("content", "forced", "records"),
    [
        ('\ufeff{"text": "好的。"}', None, True),
        ("好的。", None, False),
        ("text\n好的。", "csv", True),
    ],
)
def test_standard_input(monkeypatch, content, forced, records):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    options = ReadOptions(format=forced)
    (document,) = read(Path("-"), options)
    assert (document.text if records else next(document.text).text) == "好的。"
    assert holds_records(Path("-"), options) == records
