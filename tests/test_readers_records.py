import datetime
import json

import openpyxl
import pytest

from duoyi.indexer.documents import Document, Failure, Part
from duoyi.indexer.readers import ReadOptions, read
from duoyi.indexer.readers.exported import export_lines
from duoyi.indexer.readers.limits import MAX_METADATA_BYTES, MAX_NESTING, MAX_RECORD_BYTES


def load(path, content, **options):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read(path, ReadOptions(**options)))


@pytest.mark.parametrize(
    ("name", "content", "row"),
    [
        ("a.csv", "\ufeffid,text,team\r\n1,好的。,a\r\n", 2),
        ("a.CSV", "工单, 三月\n\nID;Text;team\n;;\n1;好的。;a \n", 5),
        ("a.csv", 'sep=,\nid, text, team,\n1, "好的。", a,\nid, text, team,\n', 3),
        ("a.tsv", "_id\ttext\tteam\tnote\n1\t好的。\ta\n", 2),
        ("a.jsonl", '\n{"id": 1, "Text": "好的。", "team": "a"}\r\n\n', 2),
        ("a.json", '[{"_id": 1.0, "text": "好的。", "team": "a"}]', 1),
        ("a.json", '{"n": 1, "data": [{"id": "1", "text": "好的。", "team": "a"}]}', 1),
        ("a.json", '{\n"id": "1",\n"text": "好的。", "team": "a"}', 1),
    ],
)
def test_one_record_however_it_is_saved(tmp_path, name, content, row):
    path = tmp_path / name
    assert load(path, content) == [Document("1", "好的。", {"team": "a"}, str(path), row)]


def test_json_lines_may_be_named_json(tmp_path):
    documents = load(tmp_path / "a.json", '{"text": "甲"}\n{"text": "乙"}\n{"text": null}')
    assert [document.text for document in documents] == ["甲", "乙", ""]
    assert documents[1].id == f"{tmp_path / 'a.json'}:2"


def test_fields_can_be_named(tmp_path):
    path, content = tmp_path / "a.csv", "编号,内容,id\n007,好的。,x\n"
    (failure,) = load(path, content)
    assert "'内容'" in failure.reason and "--text-field" in failure.reason
    (document,) = load(path, content, text_field="内容", id_field="编号")
    assert (document.id, document.metadata) == ("007", {"id": "x"})
    assert "--id-field" in load(path, content, text_field="内容", id_field="key")[0].reason


def test_long_numbers_keep_their_digits(tmp_path):
    (document,) = load(tmp_path / "a.jsonl", f'{{"id": {10**22 + 1}, "text": "好", "x": NaN}}')
    assert (document.id, document.metadata) == (str(10**22 + 1), {"x": None})


BAD_RECORDS = {
    "not valid JSON": b'{"text": "a"',
    "must be an object": b"3",
    "--text-field": b'{"body": "a"}',
    "string or a number": b'{"text": ["a"]}',
    "half of a character": b'{"text": "\\ud83d"}',
    "--encoding": b'{"text": "\xff"}',
    "nested": b'{"text": "a", "x": %s}' % (b"[" * MAX_NESTING + b"]" * MAX_NESTING),
    "flatten": b"[" * 100_000,
    "other fields": b'{"text": "a", "x": "%s"}' % (b"x" * MAX_METADATA_BYTES),
    "record is larger": b'{"text": "%s"}' % (b"x" * MAX_RECORD_BYTES),
}


@pytest.mark.parametrize("cause", BAD_RECORDS)
def test_a_bad_line_is_named_and_the_rest_are_read(tmp_path, cause):
    good = '{"text": "退款申请已通过。"}\n'.encode()
    first, failure, last = load(tmp_path / "a.jsonl", good + BAD_RECORDS[cause] + b"\n" + good)
    assert cause in failure.reason
    assert (first.row, failure.row, last.row, last.text) == (1, 2, 3, "退款申请已通过。")


def test_a_lone_surrogate_fails_one_record_of_an_array(tmp_path):
    failure, document = load(tmp_path / "a.json", '[{"text": "\\ud83d"}, {"text": "好"}]')
    assert (type(failure), failure.row, document.text) == (Failure, 1, "好")


@pytest.mark.parametrize("bad", [b"2,a,b", b"2", b'2,"a"b', b"2,\xff"])
def test_a_bad_row_is_named_and_the_rest_are_read(tmp_path, bad):
    content = 'id,text\n1,"退款\n通过"\n'.encode() + bad + "\n3,好的。\n".encode()
    first, failure, last = load(tmp_path / "a.csv", content)
    assert (first.text, type(failure), failure.row, last.id) == ("退款\n通过", Failure, 3, "3")


def test_an_unclosed_quote_names_the_lines_that_it_swallows(tmp_path):
    (failure,) = load(tmp_path / "a.csv", 'id,text\n1,"好\n2,行\n')
    assert "lines 2 to 3" in failure.reason


def test_every_sheet_of_a_workbook_is_read(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["三月导出"])
    for title, rows in {
        "甲": [["工单"], ["ID", "Text", "day"], [1.0, "好_x000D_", datetime.date(2024, 3, 1)]],
        "乙": [["text"], [], ["行"]],
        "丙": [["name", "price"], *[["笔", 3]] * 9],
    }.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path := tmp_path / "a.xlsx")
    first, second, failure, cover = read(path, ReadOptions())
    assert (failure.harmless, cover.harmless) == (False, True)
    assert first == Document("1", "好\r", {"day": "2024-03-01"}, str(path), 3)
    assert second == Document(f"{path}:乙:3", "行", {"sheet": "乙"}, str(path), 3)
    assert failure.reason.startswith("sheet '丙': no field 'text'")


EXPORTED = [
    Document(" 7", [Part("好的。")], {"id": 1, "text": [2], "_duoyi": 3, "Text": 4}, "/a.csv", 9),
    Document("/a.pdf", [Part("甲。", page=1), Part("乙。", page=3), Part("丙", 2, 4, False)]),
    Document("/b.txt", [Part("丁。\r\n", line=1)], source="/b.txt"),
    Document("empty", [Part("")]),
]


def test_an_export_reads_back_as_the_same_documents(tmp_path):
    lines = [line for document in EXPORTED for line in export_lines(document)]
    assert json.loads(lines[0])["text"] == "好的。"
    documents = load(tmp_path / "a.jsonl", b"".join(lines), text_field="body")
    for document in documents:
        document.text = list(document.text)
    assert documents == EXPORTED


def test_a_long_part_takes_several_lines(tmp_path):
    lines = list(export_lines(Document("long", text := "好。" * 600_000)))
    (document,) = load(tmp_path / "a.jsonl", b"".join(lines))
    assert len(lines) > 1
    assert "".join(part.text for part in document.text) == text


@pytest.mark.parametrize("lost", range(3))
def test_a_document_that_lacks_a_line_is_refused_whole(tmp_path, lost):
    lines = [*export_lines(EXPORTED[1]), *export_lines(EXPORTED[0])]
    del lines[lost]
    failure, document = load(tmp_path / "a.jsonl", b"".join(lines))
    assert "export it again" in failure.reason
    assert document == EXPORTED[0]
