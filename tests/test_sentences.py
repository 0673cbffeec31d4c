import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from duoyi.indexer.sentences import MAX_SENTENCE, split


def sentences(text, wrapped=True):
    return [text[start:end] for start, end in split(text, wrapped)]


@pytest.mark.parametrize(
    "marked",
    [
        "她问：“到了吗？”|我摇头。",
        '她问："到了吗？"|我摇头。',
        '他走了。|"你好。"',
        "带上证件（护照、签证……）再来。",
        "真的？！",
        "版本3.14见a.example。",
        "他说：“等等",
        "先付款；再发货。",
        "《你好！》很好看。|“好！”，他说。",
        "好的!|ok?|见a.example/x?id=1。",
        "好的。\r\n|😀好的。",
        "Dr. Li met J. Smith, e.g. at 3.5 km. |He left! |Why? |Nobody knows.",
        "1. First step",
        "⻋⻔。",
        "退\n款申请已通过。",
        "您的退\r\n款申请已通过。",
        "收到申请以后，\n我们会处理。",
        "The refund was\napproved today. |Thanks.",
        "怎么改密码\n|怎么开发票",
        "怎么修改我的登录密码和支付密码\n|怎么开发票？\n|运费谁出",
        "how to pay\n|how to return",
        "退款说明\n|申请已通过。",
        "# 关于退\n|款的说明。",
        "请带上，\n|- 护照\n|- 签证\n|2、照片。",
        "没有句号的段落\n\n|下一段。",
        "客服：请问有什么可以帮您的吗\n|用户：我要退款。",
    ],
)
def test_sentences_end_at_the_bars(marked):
    assert sentences(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize("width", [11, 20, 37])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_wrapped_prose_keeps_its_sentences_and_loses_its_title(width, line_end):
    sentence = "我们已经收到您的申请并将在三个工作日内把款项原路退回。"
    prose = sentence * 8
    lines = ["通知", *(prose[at : at + width] for at in range(0, len(prose), width))]
    found = [text.replace(line_end, "") for text in sentences(line_end.join(lines))]
    assert found == ["通知", *[sentence] * 8]


def test_every_break_ends_a_sentence_of_unwrapped_text():
    assert sentences("退\n款申请已通过。", wrapped=False) == ["退", "款申请已通过。"]


def test_stretches_with_no_letter_are_left_out():
    assert sentences("？？\n---\n😀。 ___") == []


@pytest.mark.parametrize("unit", ["然后继续处理，", "word ", "字"])
def test_long_sentences_are_cut_at_commas_or_spaces_or_anywhere(unit):
    pieces = sentences(unit * 5000)
    assert all(len(piece) <= MAX_SENTENCE and piece.endswith(unit.strip()) for piece in pieces)
    assert sum(piece.count(unit.strip()) for piece in pieces) == 5000


_SNIPPETS = [*"退款好aB1_。！？!?.，,；“”\"'（）…#-*|😀 \t\n\r\u3000\x1c\x85", "Mr. ", "长" * 260]


@settings(derandomize=True, max_examples=1500, deadline=None)
@given(st.text() | st.lists(st.sampled_from(_SNIPPETS), max_size=40).map("".join), st.booleans())
def test_spans_are_ordered_trimmed_and_lose_no_letter(text, wrapped):
    spans = split(text, wrapped)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    found = [text[start:end] for start, end in spans]
    assert all(0 < len(piece) <= MAX_SENTENCE and piece == piece.strip() for piece in found)
    assert list(filter(str.isalnum, "".join(found))) == list(filter(str.isalnum, text))
