"""The files that a user edits, and the lexicon that comes with duoyi."""

import pytest
from check_lexicon import check
from corpora import COMPANY, FRUIT, corpus, sentences, write

from duoyi.senses.errors import InputError
from duoyi.senses.lexicon import BUILT_IN, Entry, read_lexicon, read_replacements, read_user_words
from duoyi.senses.training.recipe import Recipe
from duoyi.senses.training.train import train


@pytest.fixture
def file(tmp_path):
    return lambda *lines: write(tmp_path / "file.txt", lines)


def test_a_line_is_a_sense_and_spelling_is_normalised(file):
    lines = "# 注释", "", "蘋果 | 水果 | 香蕉，果園、吃", "苹果｜Apple 公司｜iPhone  手机"
    assert read_lexicon(file(*lines, "小米\t粮食\t粥")) == {
        "苹果": [Entry("水果", ("香蕉", "果园", "吃")), Entry("Apple 公司", ("iphone", "手机"))],
        "小米": [Entry("粮食", ("粥",))],
    }


@pytest.mark.parametrize("line", ["苹果 3", "苹果\t3", "苹果,3", "苹果：３", "苹果 | 3"])
def test_a_word_and_a_count_is_the_papers_dictionary(file, line):
    assert read_lexicon(file(line)) == {"苹果": [Entry()] * 3}


def test_a_lexicon_may_be_in_gbk(tmp_path):
    (tmp_path / "gbk.txt").write_bytes("苹果 | 水果 | 香蕉 果园 新鲜 好吃\r\n".encode("gbk"))
    assert list(read_lexicon(tmp_path / "gbk.txt")) == ["苹果"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("苹果", "write `word"),
        ("苹果 | 公司", "write `word"),
        ("苹果 | | 手机", "write `word"),
        ("苹果 | 公司 | 手机 | 电脑", "write `word"),
        ("苹果 | 水果 | 梨", "already has the sense 水果"),
        ("苹果 2", "both a count and senses"),
        ("小米 33", "more than 32"),
        ("小米 " + "9" * 5000, "more than 32"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_line_is_named(file, line, cause):
    with pytest.raises(InputError, match=f"file.txt, line 2: .*{cause}"):
        read_lexicon(file("苹果 | 水果 | 香蕉", line))


def test_user_words_may_come_from_jieba(file):
    lines = "星云 Pro", "卡尔·文森", "雲計算 5", "创新办 3 i", "凱特琳 nz", "iPhone 15", '"小米 14"'
    words = ["星云 pro", "卡尔·文森", "云计算", "创新办", "凯特琳", "iphone 15", "小米 14"]
    assert read_user_words(file(*lines)) == words


def test_replacements(file):
    table = read_replacements(file("NBA = 美國職業籃球聯賽", "ＰＣ\t个人电脑", "app，应用"))
    assert table == {"nba": "美国职业篮球联赛", "pc": "个人电脑", "app": "应用"}
    with pytest.raises(InputError, match="line 1: write `abbreviation = words`"):
        read_replacements(file("NBA ="))


def test_the_built_in_lexicon_is_large_and_every_sense_has_cues():
    lexicon = read_lexicon(BUILT_IN)
    assert len(lexicon) >= 1500
    assert [entry.gloss for entry in lexicon["苹果"][:2]] == ["水果", "公司"]
    for word, entries in lexicon.items():
        assert len(entries) > 1, word
        assert all(len(set(entry.cues) - {word}) > 1 for entry in entries), word


def test_the_check_finds_unknown_cues_and_senses_without_sentences():
    lexicon = {
        "苹果": [Entry("水果", (*FRUIT, "榴莲")), Entry("公司", tuple(COMPANY))],
        "鲸鱼": [Entry("动物", ("新鲜",)), Entry("大户", ("股价",))],
    }
    recipe = Recipe(lexicon=lexicon, built_in_lexicon=False, dimensions=16, workers=1)
    report = check(train([iter(corpus())], recipe), lexicon, sentences(FRUIT, "苹果", 30))
    assert report.missing_words == ["鲸鱼"]
    assert report.unknown_cues == {"苹果#1 水果": ["榴莲"]}
    assert report.sure == {"苹果#1 水果": 30, "苹果#2 公司": 0}
