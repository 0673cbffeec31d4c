"""`duoyi eval`: each measure against another way to work it out, and files as people save them."""

import gzip
import json
import math
from collections import Counter

import pytest
from commands import refusal, run, run_json
from gensim.models import KeyedVectors
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn.metrics import ndcg_score

from duoyi.search import Model, compare
from duoyi.search.evaluation import rankers, words
from duoyi.search.evaluation.baselines import BASELINES
from duoyi.search.evaluation.retrieval import measure

RANKERS = ["bow", "tfidf", "bm25", "mean", "paper", "default"]


def lines(rows, separator="\t"):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def json_lines(names, rows):
    records = (dict(zip(names.split(), row, strict=False)) for row in rows)
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


@pytest.fixture
def save(tmp_path):
    def saved(name, text, encoding="utf-8"):
        path, data = tmp_path / name, text.encode(encoding)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return path

    return saved


def evaluated(*arguments):
    return run_json("eval", *arguments)


CORPUS = [
    (1, "打印机卡纸。打印机卡纸怎么办？请打开后盖。"),
    (2, "打印机没有墨水了。"),
    (3, "七个工作日内到账。", "退款"),
    (4, "熊猫喜欢吃竹子。"),
    (5, ""),
]
QUERIES = [("a", "打印机卡纸"), ("b", "退款"), ("c", "？"), ("unjudged", "竹子")]
QRELS = [("a", 1, 1), ("a", 2, 3), ("a", 4, 0), ("b", 3, 1), ("c", 4, 1)]


@pytest.fixture
def beir(save):
    save("set/queries.jsonl", json_lines("_id text", QUERIES))
    save("set/qrels/test.tsv", lines([("query-id", "corpus-id", "score"), *QRELS]))
    return save("set/corpus.jsonl", json_lines("_id text title", CORPUS)).parent


def test_retrieval_counts_grades_titles_and_each_document_once(beir):
    rows = evaluated("retrieval", beir)
    assert [row.pop("ranker") for row in rows] == RANKERS
    swapped = (1 + 3 / math.log2(3)) / (3 + 1 / math.log2(3))
    expected = {"queries": 3, "k": 10, "ndcg": 100 * (swapped + 1) / 3}
    assert rows == [pytest.approx(expected | {"recall": 200 / 3, "mrr": 200 / 3})] * 6


def test_the_split_the_cut_and_the_table(beir, save):
    save("set/qrels/dev.tsv", lines(QRELS[:2]))
    printed = run("eval", "retrieval", beir, "--split", "dev", "-k", 1, "--ranker", "BM25").stdout
    assert printed.splitlines() == [
        "ranker  queries  k  nDCG  recall    MRR",
        "bm25          1  1  33.3    50.0  100.0",
    ]


def test_a_retrieval_set_saved_otherwise(beir, save):
    save("other/Corpus.JSONL.gz", "\n" + json_lines("ID Text Title", CORPUS), "gb18030")
    save("other/QRELS/Test.txt", lines([(q, 0, d, g) for q, d, g in QRELS], " ") + "\n")
    other = save("other/queries.csv", lines([("_id", "TEXT"), (), *QUERIES], ";"), "utf-16").parent
    assert evaluated("retrieval", other) == evaluated("retrieval", beir)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("qrels/test.tsv", "a\t9\t1", "not in the corpus file, such as 9"),
        ("qrels/test.tsv", "z\t1\t1", "not in the queries file, such as z"),
        ("qrels/test.tsv", "a\t1\t0", "no document above 0"),
        ("qrels/test.tsv", "a\t1", "'a | 1' must hold"),
        ("corpus.jsonl", json_lines("_id text", [*CORPUS, (1, "另一篇")]), "row 6: the id 1 is"),
        ("corpus.jsonl", json_lines("_id body", CORPUS), "no field 'text'"),
        ("corpus.jsonl", json_lines("_id text", [(n, "。") for n in range(5)]), "no text has a"),
        ("queries.jsonl", "", "holds no records"),
    ],
    ids=range(8),
)
def test_a_faulty_retrieval_set(beir, save, name, text, message):
    save(f"set/{name}", text)
    line = refusal("eval", "retrieval", beir)
    assert message in line
    assert "--text-field" not in line


def test_a_missing_split_lists_the_others(beir):
    assert "has no dev, only test.tsv" in refusal("eval", "retrieval", beir, "--split", "dev")


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.integers(0, 3), min_size=2, max_size=9).filter(any), st.integers(1, 10))
def test_ndcg_agrees_with_scikit_learn(grades, k):
    relevant = {at: grade for at, grade in enumerate(grades) if grade}
    expected = ndcg_score([grades], [range(len(grades), 0, -1)], k=k)
    assert measure(range(len(grades))[:k], relevant, k)[0] == pytest.approx(expected)


def test_bm25_agrees_with_its_formula():
    stored, asked = BASELINES["bm25"](None, ["熊猫 熊猫 vip", "猫", "VIP 狗"], ["熊猫，ＶＩＰ"])
    documents = [Counter("PP熊熊猫猫V"), Counter("C猫"), Counter("VD狗")]

    def part(term, document):
        holding = sum(term in each for each in documents)
        idf = math.log(1 + (3 - holding + 0.5) / (holding + 0.5))
        return idf * document[term] / (document[term] + 1.5 * (0.25 + 0.75 * document.total() / 4))

    expected = [sum(part(term, document) for term in "P熊猫V") for document in documents]
    assert (asked @ stored.T).toarray()[0] == pytest.approx(expected)


def test_only_bow_sees_word_order_and_only_mean_sees_synonyms():
    pairs = [("北京飞上海", "上海飞北京"), ("电脑", "计算机"), ("你好", "你好"), ("。", "你好")]
    scores = {name: rankers.compare(name, Model.starter(), pairs) for name in BASELINES}
    assert scores["bow"] == pytest.approx([3 / 5, 0, 1, 0])
    assert scores["tfidf"] == scores["bm25"] == pytest.approx([1, 0, 1, 0])
    assert scores["mean"][1] > 0.2


PAIRS = [
    ("怎么修改密码", "怎么修改密码", 5),
    ("怎么修改密码", "密码忘了如何修改", 4),
    ("退款多久到账", "退款被拒绝了", 2.5),
    ("退款多久到账", "恐龙为什么灭绝", 0),
    ("今天天气很好", "今天天气很差", 1),
]


def test_pairs_are_scored_as_compare_scores_them(save, little_model, tmp_path):
    path = save("pairs.tsv", lines(PAIRS))
    little_model.save(tmp_path / "model")
    for model, option in ((None, ()), (little_model, ("--model", tmp_path / "model"))):
        rows = evaluated("pairs", path, *option)
        assert [row["ranker"] for row in rows] == RANKERS
        for row in rows[4:]:
            scores = [compare(a, b, model, ranker=row["ranker"]).score for a, b, _ in PAIRS]
            expected = spearmanr(scores, [rating for *_, rating in PAIRS]).statistic
            assert row["spearman"] == pytest.approx(100 * expected)


@pytest.mark.parametrize("header", [("Sentence1", "Sentence2", "Label"), ("甲句", "乙句", "分数")])
def test_pairs_saved_otherwise(save, header):
    other = save("pairs.CSV", lines([header, ("", "", ""), *PAIRS], ","), "gb18030")
    assert evaluated("pairs", other) == evaluated("pairs", save("pairs.tsv", lines(PAIRS)))


def test_equal_ratings_have_no_correlation(save):
    path = save("pairs.tsv", lines((a, b, 1) for a, b, _ in PAIRS))
    assert run("eval", "pairs", path, "--ranker", "bow").stdout.split()[-3:] == ["bow", "5", "-"]


LABELLED = [
    ("苹果", "水果", "果园里的苹果熟了，又甜又脆。"),
    ("苹果", "水果", "她买了香蕉、橘子和苹果这些水果。"),
    ("苹果", "水果", "把苹果削皮切块，榨成果汁。"),
    ("苹果", "公司", "苹果发布了新款手机和平板电脑。"),
    ("苹果", "公司", "微软和苹果的市值都超过了谷歌。"),
]


def labelled(save, rows):
    return save("senses.jsonl", json_lines("word sense text start end", rows))


def tagging(save, rows):
    return evaluated("senses", labelled(save, rows), "--ranker", "bow")[-1]


def test_same_sense_shares_are_averaged_by_word(save):
    rows = [
        *(("词", sense, f"词 {text}") for sense, text in ("A甲", "A甲", "B乙", "B乙")),
        *(("字", sense, f"字 {text}") for sense, text in ("A丙", "A丁", "B丙", "C丁")),
    ]
    queries = save("q.jsonl", json_lines("word sense query", [("词", "b", "乙")]))
    options = "--queries", queries, "--ranker", "tfidf", "--by-word"
    found = [list(row.values()) for row in evaluated("senses", labelled(save, rows), *options)]
    assert found[2] == ["chance", None, pytest.approx(100 / 3), 50]
    assert found[3:6] == [
        ["tfidf", "词", 100, 100],
        ["tfidf", "字", 0, None],
        ["tfidf", None, 50, 100],
    ]


def test_senses_with_every_ranker(save):
    *ranked, tags = evaluated("senses", labelled(save, LABELLED))
    assert [row["ranker"] for row in ranked] == ["chance", *RANKERS]
    assert ranked[-1]["by_sentence"] > ranked[0]["by_sentence"] == 40
    assert list(tags.values()) == [None, 5, 100, 60, 100, 100, 100, 5]


def test_labels_of_ones_own_are_matched_to_the_senses(save):
    def matched(labels):
        tags = tagging(save, [(w, own, t) for (w, _, t), own in zip(LABELLED, labels, strict=True)])
        return [tags[name] for name in ("commonest", "many_to_one", "one_to_one", "by_gloss")]

    assert matched("aaabb") == [60, 100, 100, None]
    assert matched("aabaa") == [80, 80, 60, None]
    assert matched(["公司"] * 3 + ["水果"] * 2) == [60, 100, 100, 0]


def test_start_picks_the_occurrence(save):
    text = LABELLED[0][2] + LABELLED[3][2]
    rows = [("苹果", "水果", text), ("苹果", "公司", text, 14, 16)]
    assert tagging(save, rows)["by_gloss"] == 100


def test_a_word_with_one_sense_gets_the_baseline(save):
    tags = tagging(save, [("星期三", label, f"星期三{label}") for label in "甲甲甲乙"])
    assert [tags["tagged"], tags["commonest"], tags["many_to_one"]] == [0, 75, 75]


def test_senses_saved_otherwise(save):
    rows = [("Word", "Sense", "Text"), (), *(("蘋果", *row[1:]) for row in LABELLED)]
    other = save("senses.csv", lines(rows, ","), "utf-8-sig")
    assert evaluated("senses", other) == evaluated("senses", labelled(save, LABELLED))


def test_a_query_for_a_sense_that_no_sentence_has(save):
    queries = save("q.jsonl", json_lines("word sense query", [("苹果", "电影", "苹果上映")]))
    message = refusal("eval", "senses", labelled(save, LABELLED), "--queries", queries)
    assert "row 1: no sentence has 苹果 in the sense 电影" in message


@pytest.fixture(scope="module")
def vectors():
    model = Model.starter()
    table = KeyedVectors(model.meaning.shape[1])
    rows = model.meaning_scales[: len(model.words)].nonzero()[0]
    table.add_vectors([model.words[row] for row in rows], model.vectors(rows))
    return table


RATED = [("电脑", "计算机", 9), ("猫", "狗", 7), ("医生", "医院", 6), ("电脑", "香蕉", 0.5)]


@pytest.mark.parametrize("separator", ["\t", " ", ",", ";"])
def test_word_similarity_agrees_with_gensim(save, vectors, separator):
    expected = spearmanr([vectors.similarity(a, b) for a, b, _ in RATED], [r[2] for r in RATED])
    rows = [("# a remark",), ("Word1", "Word2", "Score"), (), *RATED, ("xqzzyv", "猫", 3)]
    path = save("words.txt", lines(rows, separator).replace("电脑", "電腦"), "gb18030")
    (row,) = evaluated("similarity", path)
    assert row == pytest.approx({"pairs": 5, "coverage": 80, "spearman": 100 * expected.statistic})


def test_analogies_agree_with_gensim(save, vectors, monkeypatch):
    monkeypatch.setattr(words, "SCORES_AT_ONCE", 2 * len(vectors))
    asked = [("中国", "北京", "日本"), ("男人", "女人", "爸爸"), ("猫", "猫", "医生")]
    right = [(a, b, c, vectors.most_similar([b, c], [a], topn=1)[0][0]) for a, b, c in asked]
    unknown = (*asked[0], "xqzzyv")
    rows = [(": one",), *right, (*asked[0], "香蕉"), unknown, (), (":no words",), unknown]
    found = evaluated("analogies", save("a.txt", lines(rows, " ")))
    assert [list(row.values()) for row in found] == [
        ["one", 5, 80, 75],
        ["no words", 1, 0, None],
        ["all", 6, pytest.approx(400 / 6), 75],
    ]
    plain = save("a.csv", lines([("A", "B", "C", "D"), *right], ","))
    assert [list(row.values()) for row in evaluated("analogies", plain)] == [["all", 3, 100, 100]]


def test_no_word_is_known(save):
    assert evaluated("similarity", save("s", "xqzzyv 猫 1"))[0]["spearman"] is None
    assert evaluated("analogies", save("a", "xqzzyv 猫 狗 鱼"))[0]["accuracy"] is None


FOOD = ["米饭", "面条", "饺子", "包子", "馒头", "豆腐", "炒饭", "馄饨", "烧饼"]
SPORT = ["足球", "篮球", "排球", "网球", "乒乓球", "羽毛球", "游泳", "田径"]
TOPICS = [*((text, "food") for text in FOOD), *((text, "sport") for text in SPORT)]


def test_a_classifier_beats_the_majority_on_words_it_never_saw(save):
    rows = evaluated("classify", save("t.jsonl", json_lines("text label", TOPICS)))
    assert [(row["classifier"], row["texts"]) for row in rows] == [
        ("majority", 17),
        ("softmax", 17),
    ]
    assert rows[0]["accuracy"] < 60 < 85 < rows[1]["accuracy"]
    table = [("Review", "Kind"), *TOPICS[:-1], (SPORT[-1], " Sport"), (), *TOPICS]
    other = save("t.csv", lines(table, ","), "gb18030")
    assert evaluated("classify", other, "--text-field", "review", "--label-field", "kind") == rows


def test_a_test_file_is_scored_and_not_learned(save):
    path = save("t.jsonl", json_lines("text label", [(t, int(k == "food")) for t, k in TOPICS]))
    test = save("u.tsv", lines([("text", "label"), ("大米粥", 1), ("足球赛", 0), ("篮球赛", 1)]))
    majority, softmax = evaluated("classify", path, "--test", test)
    assert majority["accuracy"] == softmax["accuracy"] == pytest.approx(200 / 3)
    assert (majority["macro_f1"], softmax["macro_f1"]) == pytest.approx((40, 200 / 3))


@pytest.mark.parametrize(
    ("command", "name", "text", "message"),
    [
        ("pairs", "f.tsv", "", "holds no rows"),
        ("pairs", "f.tsv", "甲\t乙\n", "two texts and then a number"),
        ("pairs", "f.tsv", "甲\t乙\t1\n丙\t丁\tnan\n", "丙 | 丁 | nan"),
        ("similarity", "f.txt", "甲 乙 1\n丙 丁 高\n", "two words and then a number"),
        ("analogies", "f.txt", ": section\n", "holds no questions"),
        ("analogies", "f.txt", "甲 乙 丙\n", "four words"),
        ("senses", "f.jsonl", '{"word": "苹果", "text": "香蕉", "sense": 1}', "row 1: 苹果"),
        ("classify", "f.txt", "体育\t足球\n", "with a header"),
        ("classify", "f.csv", "text,kind\n足球,体育\n", "row 2: the field 'label' is missing"),
        ("classify", "f.jsonl", '{"text": "足球", "label": [1, 2]}', "one string or number"),
        ("classify", "f.csv", "text,label\n足球,a\n篮球,a\n米饭,b\n", "needs two labels"),
    ],
    ids=range(11),
)
def test_a_faulty_file_is_named(save, command, name, text, message):
    path = save(name, text)
    line = refusal("eval", command, path)
    assert str(path) in line
    assert message in line
