"""Texts to words, and what that lets a search find."""

from itertools import pairwise

import jieba
import pytest
from commands import EXAMPLES
from hypothesis import given
from hypothesis import strategies as st
from test_normalise import TRICKY, seeded

from duoyi.search import Document, Index, Model, tag
from duoyi.senses.errors import InputError
from duoyi.senses.normalise import normalise
from duoyi.senses.segment import Segmenter, is_han
from duoyi.senses.tokenise import Tokeniser

TEXTS = [
    "ＶＩＰ１２３会员已到期。",
    "ＶＩＰ１２４会员已到期。",
    "軟件升級失敗。",
    "网络连接中断。",
    "错误码E-4013。",
    "错误码E-4012。",
    "我在学C。",
    "我在学C++。",
    "我在学C#。",
    "Wi-Fi连不上。",
    "iPhone 14到货了。",
    "iPhone 15到货了。",
    "大熊猫在睡觉。",
    "苹果公司在招人。",
    "订单#2已发货。",
    "⽆法⽀付。",
    "⻋⻔关不上。",
    "退\u200b款到账了。",
]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    with Index(tmp_path_factory.mktemp("words") / "index") as index:
        index.add([Document(str(at), text) for at, text in enumerate(TEXTS)])
        yield index


def test_rjieba_cuts_chinese_as_jieba_does(tmp_path):
    original = jieba.Tokenizer()
    original.tmp_dir = str(tmp_path)
    lines = [line for path in EXAMPLES.glob("*.*") for line in path.read_text("utf-8").split("\n")]
    assert len(lines) > 30
    for line in map(normalise, lines):
        assert [*filter(is_han, Segmenter().cut(line))] == [*filter(is_han, original.cut(line))]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("vip123", "ＶＩＰ１２３会员已到期。"),
        ("软件升级失败", "軟件升級失敗。"),
        ("網絡連接中斷", "网络连接中断。"),
        ("E-4012", "错误码E-4012。"),
        ("e4013", "错误码E-4013。"),
        ("C", "我在学C。"),
        ("C++", "我在学C++。"),
        ("c#", "我在学C#。"),
        ("wifi", "Wi-Fi连不上。"),
        ("iphone15", "iPhone 15到货了。"),
        ("熊猫", "大熊猫在睡觉。"),
        ("苹果", "苹果公司在招人。"),
        ("苹果#2", "苹果公司在招人。"),
        ("订单#2", "订单#2已发货。"),
        ("无法支付", "⽆法⽀付。"),
        ("车门", "⻋⻔关不上。"),
        ("退款", "退\u200b款到账了。"),
    ],
)
def test_a_query_finds_its_text_as_it_was_written(stored, query, text):
    first, *others = stored.search(query).hits
    assert first.text == text
    assert all(other.score < first.score for other in others)


def test_a_word_in_a_compound_has_a_sense_and_a_wrong_number_lists_them(stored):
    (token,) = tag("苹果公司")
    assert (token.word, token.lemma, token.sense.number) == ("苹果公司", "苹果", 2)
    assert not stored.search("苹果#1").hits
    with pytest.raises(InputError, match="#1 水果, #2 公司"):
        stored.search("苹果#9")


def test_user_words_are_kept_whole_and_change_no_other_segmenter():
    text = "星云 pro和卡尔·文森用花呗买星云 products"
    before = Segmenter().cut(text)
    pieces = Segmenter(["星云 pro", "卡尔·文森", "花呗"]).cut(text)
    assert {"星云 pro", "卡尔·文森", "花呗", "products"} <= set(pieces)
    assert "花呗" not in before
    assert Segmenter().cut(text) == before


PIECES = [*TRICKY, "星云 pro", "Wi-Fi", "C++", "3.14", "E-4012", "a1b2c3", "大熊猫", "犇羴鱻", "_"]
mixtures = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=12).map(
    "".join
)
segmenter = Segmenter(["星云 pro", "c++"])


@seeded
@given(mixtures)
def test_pieces_join_up_to_the_text(text):
    assert "".join(segmenter.cut(normalise(text))) == normalise(text)


@seeded
@given(st.lists(mixtures, max_size=3))
def test_each_word_lies_in_its_span_and_no_letter_is_lost(texts):
    model = Model.starter()
    tokens = model.tokeniser(texts, spans=True)
    for text, (first, last) in zip(texts, pairwise(tokens.bounds), strict=True):
        words = [model.spelling(word, tokens.spellings) for word in tokens.words[first:last]]
        spans = tokens.spans[first:last].tolist()
        assert spans == sorted(spans)
        assert letters("".join(words)) == letters(normalise(text))
        for word, (start, end) in zip(words, spans, strict=True):
            assert 0 <= start < end <= len(text)
            if "乾" not in text:
                assert letters(word) in letters(normalise(text[start:end]))


def letters(text):
    return "".join(filter(str.isalnum, text))


@seeded
@given(st.lists(st.text("苹果公司𠮷a1 ，\0没收到", max_size=12), min_size=1, max_size=6))
def test_a_large_batch_is_read_as_its_texts_are_alone(texts):
    tokeniser = Tokeniser(["苹果", "苹果公司", "果", "𠮷", "a", "没收"], [], {"a1": "苹果 到"})
    alone = [word for text in texts for word in tokeniser([text]).words.tolist()]
    assert tokeniser(texts + [""] * 25_000).words.tolist() == alone
