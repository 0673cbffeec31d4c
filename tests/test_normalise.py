"""One spelling for each text, with offsets into the original."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from duoyi.senses.normalise import normalise, normalise_all

TRICKY = "苹果蘋軟乾燥隆⽆⻋𠮷😀ＶＩＰ１aéß㎏½ﬁİ\u200b\u0301\ufe0f\u3000 \t\r\n\0，。…"
texts = st.lists(st.text(st.sampled_from(TRICKY) | st.characters(), max_size=12), max_size=4)
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


@pytest.mark.parametrize(
    ("text", "spelling"),
    [
        ("ＶＩＰ１２３会员", "vip123会员"),
        ("軟件升級失敗", "软件升级失败"),
        ("程序正義", "程序正义"),
        ("乾燥的乾隆", "干燥的乾隆"),
        ("⽆法⽀付", "无法支付"),
        ("⻋⻔", "车门"),
        ("退\u200b款", "退款"),
        ("退\r\n  款申请", "退款申请"),
        ("wrapped\nprose", "wrapped prose"),
        ("Café Straße", "cafe strasse"),
        ("Cafe\u0301", "cafe"),
        ("5㎏", "5kg"),
        ("𠮷先生😀", "𠮷先生😀"),
        ("", ""),
    ],
)
def test_spellings(text, spelling):
    assert normalise(text) == spelling


def test_origins_point_into_the_original():
    assert normalise_all(["蘋果", "ＡＢ"]) == ("苹果\nab\n", None)
    text, origin = normalise_all(["㎏\u200b退\n款", "好"])
    assert (text, origin.tolist()) == ("kg退款\n好\n", [0, 0, 2, 4, 5, 6, 7])


@seeded
@given(texts)
def test_a_batch_is_its_texts_one_by_one(batch):
    assert normalise_all(batch)[0] == "".join(f"{normalise(text)}\n" for text in batch)
    assert normalise_all(batch)[0].count("\n") == len(batch)


@seeded
@given(texts)
def test_each_character_comes_from_its_origin_in_order(batch):
    text, origin = normalise_all(batch)
    original = "".join(f"{each}\n" for each in batch)
    places = list(range(len(original))) if origin is None else origin.tolist()
    assert places == sorted(places)
    for character, at in zip(text, places, strict=True):
        # Which Simplified character a Traditional one becomes depends on its phrase.
        if original[at] < "\u2e80" and character != "\n":
            assert character in normalise(original[at])
