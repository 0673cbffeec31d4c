"""What should come first, with the starter model and default settings."""

import pytest

from duoyi.search import DuoyiError, Index, compare, tag

SENTENCES = """
已收到验证码
验证码一直收不到
北京飞上海
上海飞北京
犇羴鱻。
错误码E-4013
错误码E-4012
我在学C
我在学C++
我在学C#
酒店的Wi-Fi很慢
iPhone 15的电池很耐用
iPhone 14的电池很耐用
ＶＩＰ１２３会员
軟件升級失敗
網絡連接中斷
程序正义
大熊猫在吃竹子
苹果公司公布了财报
奶奶给我削了一个苹果
订单#2已发货
⽆法⽀付
⻋⻔关不上
退\u200b款申请已通过
怎么查询本月的账单
发票可以重新开吗
这座桥全长三百米
这座桥由一位工程师设计
The doctor works at a hospital
""".strip().split("\n")


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    with Index(tmp_path_factory.mktemp("ranking")) as index:
        index.add(SENTENCES)
        yield index


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("没收到验证码", "验证码一直收不到"),
        ("收到了验证码", "已收到验证码"),
        ("北京飞上海", "北京飞上海"),
        ("上海飞北京", "上海飞北京"),
        ("犇羴鱻", "犇羴鱻。"),
        ("E-4012", "错误码E-4012"),
        ("错误码e4013", "错误码E-4013"),
        ("C", "我在学C"),
        ("c++", "我在学C++"),
        ("C#", "我在学C#"),
        ("wifi", "酒店的Wi-Fi很慢"),
        ("iphone15", "iPhone 15的电池很耐用"),
        ("vip123", "ＶＩＰ１２３会员"),
        ("软件升级失败", "軟件升級失敗"),
        ("軟件升級", "軟件升級失敗"),
        ("熊猫", "大熊猫在吃竹子"),
        ("苹果#公司", "苹果公司公布了财报"),
        ("苹果#1", "奶奶给我削了一个苹果"),
        ("订单#2", "订单#2已发货"),
        ("无法支付", "⽆法⽀付"),
        ("车门", "⻋⻔关不上"),
        ("退款", "退\u200b款申请已通过"),
        ("这座桥有多长", "这座桥全长三百米"),
        ("panda eats bamboo", "大熊猫在吃竹子"),
        ("医院的医生", "The doctor works at a hospital"),
    ],
)
def test_the_right_sentence_comes_first(index, query, first):
    best, *rest = index.search(query).hits
    assert best.text == first
    assert all(best.score > hit.score for hit in rest)


@pytest.mark.parametrize("text", ["非常喜欢", "不错，喜欢", "能不能喜欢"])
def test_some_negators_negate_nothing(text):
    assert "negation" not in compare(text, "喜欢", explain=True).explanation.parts
    assert compare("不喜欢", "喜欢", explain=True).explanation.parts["negation"] < 0


@pytest.mark.parametrize("query", ["恐龙为什么灭绝", "龘靐"])
def test_an_unrelated_query_gets_an_honest_empty_result(index, query):
    assert index.search(query, min_score=0.3).hits == ()


def test_a_query_with_no_word_and_a_sense_that_does_not_exist_are_errors(index):
    with pytest.raises(DuoyiError, match="no word"):
        index.search("？？")
    with pytest.raises(DuoyiError, match="#1 水果, #2 公司"):
        index.search("苹果#9")


def test_a_hit_is_explained_in_full(index):
    for hit in index.search("苹果没发布新手机", explain=True).hits:
        why = hit.explanation
        parts = [match.added for match in why.query + why.sentence] + list(why.parts.values())
        assert sum(parts) == pytest.approx(hit.score, abs=2e-4)


def test_the_same_word_in_another_sense_is_shown_and_counts_for_little():
    fruit, company = "苹果又甜又脆", "苹果发布了手机"
    other = compare(fruit, company, explain=True)
    assert other.explanation.query[0].kind == "other sense"
    assert other.score < compare(fruit, "果园里的苹果熟了").score / 1.5


def test_one_sentence_can_hold_both_senses():
    tokens = tag("他一边吃着香甜的苹果，一边看苹果的手机发布会。")
    assert [token.sense.gloss for token in tokens if token.word == "苹果"] == ["水果", "公司"]
