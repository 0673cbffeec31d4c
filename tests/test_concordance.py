"""Every occurrence of a word, with exact counts."""

import csv
import io
from collections import Counter

import pytest
from commands import run
from contents import write

FIRMS, FRUITS = 10_100, 50
MIXED = "😀他买的ＩＰＨＯＮＥ和蘋果手機都是苹果公司的新品。"


@pytest.fixture(scope="module")
def index(shared_index, tmp_path_factory):
    records = [
        {"id": "firm", "text": "苹果发布新手机。" * FIRMS},
        {"id": "fruit", "text": "果园的苹果又脆又甜。" * FRUITS, "team": "生鲜"},
        {"id": "mixed", "text": MIXED},
        {"id": "twice", "text": "大熊猫和熊猫。退款申请。申请退款。退款。申请。"},
    ]
    shared_index.index(write(tmp_path_factory.mktemp("files") / "a.jsonl", records))
    return shared_index


def test_all_occurrences_are_listed_once_and_in_order(index):
    found = list(index.concordance("苹果"))
    assert Counter(each.sense.number for each in found) == {1: FRUITS, 2: FIRMS + 2}
    assert [each.sentence for each in found if each.document == "firm"] == list(range(FIRMS))
    assert all(each.left + each.word + each.right == each.text for each in found)


def test_counts_are_of_sentences(index):
    assert index.count(["苹果", "苹果#1", "苹果#公司", "龘靐"]) == [
        *(FIRMS + FRUITS + 1, FRUITS, FIRMS + 1, 0)
    ]
    fruit, firm = index.senses("苹果", examples=1)[:2]
    assert (fruit.sentences, firm.sentences) == (FRUITS, FIRMS + 1)
    assert [hit.document for hit in fruit.examples] == ["fruit"]


def test_a_sense_or_a_filter_narrows_it(index):
    pinned = list(index.concordance("苹果#水果"))
    assert len(pinned) == FRUITS
    assert pinned == list(index.concordance("苹果", where=["team=生鲜"]))


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("iphone", [("😀他买的", "ＩＰＨＯＮＥ")]),
        ("熊猫", [("大", "熊猫"), ("大熊猫和", "熊猫")]),
        ("退款申请", [("", "退款申请")]),
        ("苹果手机", [("😀他买的ＩＰＨＯＮＥ和", "蘋果手機")]),
        ("龘靐", []),
    ],
)
def test_the_original_spelling_is_shown_even_inside_a_compound(index, word, expected):
    assert [(each.left, each.word) for each in index.concordance(word)] == expected


def test_csv_holds_every_row_and_a_limit_leaves_the_counts_whole(index):
    at = "--index", index.status().location
    result = run("concordance", "苹果#2", "--csv", *at)
    rows = list(csv.DictReader(io.StringIO(result.stdout_bytes.decode("utf-8-sig"))))
    assert len(rows) == FIRMS + 2
    assert {(row["sense"], row["gloss"]) for row in rows} == {("2", "公司")}
    assert result.stderr.startswith("10,102 occurrences")
    *lines, counts = run("concordance", "苹果", "--limit", 3, *at).stdout.splitlines()
    assert len(lines) == 3
    assert counts == "10,152 occurrences; #1 水果: 50; #2 公司: 10,102"
