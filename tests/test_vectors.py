"""Word vectors: the four methods, the counts under two of them, and files of vectors."""

import gzip
import os
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from commands import refusal, run, run_json
from gensim.models import KeyedVectors
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics.pairwise import cosine_similarity

from duoyi.search import Model, similar
from duoyi.senses.errors import InputError
from duoyi.senses.training.recipe import Recipe
from duoyi.senses.vectors import counting
from duoyi.senses.vectors.corpus import Corpus, VectorSettings
from duoyi.senses.vectors.counting import count_pairs
from duoyi.senses.vectors.files import read_vectors, write_vectors
from duoyi.senses.vectors.methods import METHODS, fit_vectors
from duoyi.senses.vectors.ppmi import positive_pmi

SMALL = VectorSettings(dimensions=16, window=4, sample=0)
VARIANTS = [replace(SMALL, method=method) for method in METHODS] + [
    replace(SMALL, method=method, negative=0) for method in ("skipgram", "cbow")
]
every_variant = pytest.mark.parametrize(
    "variant", VARIANTS, ids=lambda variant: f"{variant.method}-{variant.negative}"
)


def quiet(stage, done, total):
    pass


def make_corpus(folder, words, sentences):
    tokens = np.array([words.index(word) for each in sentences for word in each], np.int32)
    tokens.tofile(folder / "tokens")
    np.array([len(each) for each in sentences], np.int32).tofile(folder / "lengths")
    return Corpus(words, np.bincount(tokens, minlength=len(words)), folder)


@pytest.fixture(scope="module")
def topics(tmp_path_factory):
    """Sixty words, of which word i is in topic i % 6. Most of a sentence is of one topic."""
    random = np.random.default_rng(0)
    words = [f"词 {i}#2" for i in range(60)]
    chosen = np.where(
        random.random((1500, 10)) < 0.85,
        random.integers(6, size=(1500, 1)),
        random.integers(6, size=(1500, 10)),
    )
    rows = chosen + 6 * random.integers(10, size=chosen.shape)
    sentences = [[words[i] for i in row] for row in rows]
    return make_corpus(tmp_path_factory.mktemp("topics"), words, sentences)


def neighbours_in_topic(vectors):
    nearest = (cosine_similarity(vectors) - 2 * np.eye(60)).argmax(axis=1)
    return np.mean(nearest % 6 == np.arange(60) % 6)


@every_variant
def test_words_of_one_topic_are_neighbours(topics, variant):
    calls = []
    vectors = fit_vectors(topics, variant, lambda *call: calls.append(call))
    assert (vectors.shape, vectors.dtype) == ((60, 16), np.float32)
    assert neighbours_in_topic(vectors) >= 0.95
    steps = 1 if variant.method == "ppmi" else variant.epochs
    own = [call[1:] for call in calls if call[0] == variant.method]
    assert own == [(done, steps) for done in range(steps + 1)]
    assert sorted(path.name for path in topics.folder.iterdir()) == ["lengths", "tokens"]


@every_variant
@pytest.mark.parametrize(
    "sentences",
    [[], [[]], [["甲", "甲"]], [["甲"], ["乙"]], [[], ["甲", "乙"], []], [["甲", "乙"] * 6000]],
    ids=["none", "empty", "one word", "no pairs", "one pair", "long"],
)
def test_odd_corpora_and_unseen_words(tmp_path, variant, sentences):
    corpus = make_corpus(tmp_path, ["未见", "甲", "乙"], sentences)
    vectors = fit_vectors(corpus, variant, quiet)
    assert vectors.shape == (3, 16)
    assert np.isfinite(vectors).all()
    assert not vectors[0].any()
    start = np.full((3, 16), 0.25, np.float32)
    assert (fit_vectors(corpus, variant, quiet, start)[0] == 0.25).all()
    assert (start == 0.25).all()


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
def test_a_warm_pass_keeps_given_vectors_and_learns_missing_ones(topics, method):
    first = fit_vectors(topics, replace(SMALL, method=method), quiet)
    start = first.copy()
    start[0] = 0
    second = fit_vectors(topics, replace(SMALL, method=method, epochs=1, seed=1), quiet, start)
    assert cosine_similarity(first, second).diagonal()[1:].mean() > 0.9
    assert not np.array_equal(first[1:], second[1:])
    assert neighbours_in_topic(second) == 1


def test_one_seed_gives_the_same_vectors_in_another_process(topics):
    script = (
        "import pickle, sys\n"
        "from duoyi.senses.vectors.methods import fit_vectors\n"
        "corpus, variants = pickle.load(sys.stdin.buffer)\n"
        "for variant in variants:\n"
        "    sys.stdout.buffer.write(fit_vectors(corpus, variant, lambda *_: None).tobytes())"
    )
    there = subprocess.check_output(
        [sys.executable, "-c", script],
        input=pickle.dumps((topics, VARIANTS)),
        env={**os.environ, "PYTHONHASHSEED": "12345"},
    )
    assert there == b"".join(fit_vectors(topics, each, quiet).tobytes() for each in VARIANTS)


def test_an_unknown_method_lists_the_known(topics):
    with pytest.raises(InputError, match="skipgram, cbow, glove, ppmi"):
        fit_vectors(topics, VectorSettings(method="lsa"), quiet)


def test_kitten_cat_and_dog(tmp_path):
    text = [
        "cute kitten purred",
        "cute furry cat purred miaowed",
        "small kitten miaowed",
        "loud furry dog ran bit",
    ]
    contexts = ["cute", "purred", "furry", "miaowed", "small", "loud", "ran", "bit"]
    corpus = make_corpus(tmp_path, ["kitten", "cat", "dog", *contexts], [s.split() for s in text])
    cosines = cosine_similarity(count_pairs(corpus, [1, 1], quiet).toarray()[:3, 3:])
    assert [cosines[0, 1], cosines[1, 2], cosines[0, 2]] == pytest.approx([0.75, 0.25, 0])


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.text("abcde", max_size=9), max_size=6))
def test_counts_agree_with_a_plain_loop(tmp_path_factory, sentences):
    words, weights = list("abcde"), [1, 0.5, 0.25]
    expected = np.zeros((5, 5))
    for sentence in sentences:
        for i, word in enumerate(sentence):
            for j, other in enumerate(sentence):
                if 0 < abs(i - j) <= 3:
                    expected[words.index(word), words.index(other)] += weights[abs(i - j) - 1]
    corpus = make_corpus(tmp_path_factory.mktemp("counts"), words, sentences)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(counting, "PAIRS_AT_ONCE", 12)
        assert np.array_equal(count_pairs(corpus, weights, quiet).toarray(), expected)


def test_past_the_cap_the_rarest_pairs_are_forgotten(topics):
    exact = count_pairs(topics, [1, 1], quiet).toarray()
    capped = count_pairs(topics, [1, 1], quiet, max_pairs=400).toarray()
    assert 200 < np.count_nonzero(np.triu(capped)) <= 400
    assert np.array_equal(capped[capped > 0], exact[capped > 0])
    assert np.triu(exact - capped, 1).max() < capped[capped > 0].min()


def test_ppmi_agrees_with_its_formula(topics):
    counts = count_pairs(topics, [1, 1], quiet)
    dense = counts.toarray()
    contexts = dense.sum(axis=0) ** 0.75
    ratios = dense / dense.sum(axis=1, keepdims=True) / (contexts / contexts.sum())
    assert np.allclose(positive_pmi(counts).toarray(), np.log(ratios.clip(1)), atol=1e-5)


WORDS = ["苹果#2", "New York", "New_York", "iPhone 15", "2008", "\u3000"]
VECTORS = np.random.default_rng(0).normal(size=(6, 50)).astype(np.float32)


@pytest.mark.parametrize("name", ["vectors", "vectors.gz"])
@pytest.mark.parametrize("binary", [False, True])
def test_written_vectors_are_read_back_here_and_by_gensim(tmp_path, name, binary):
    write_vectors(tmp_path / name, WORDS, VECTORS, binary)
    read = read_vectors(tmp_path / name, 100)
    assert (read.words, read.skipped_lines) == (WORDS, 0)
    assert np.array_equal(read.vectors, VECTORS)
    assert read_vectors(tmp_path / name, 2).words == WORDS[:2]
    loaded = KeyedVectors.load_word2vec_format(str(tmp_path / name), binary=binary)
    assert [word.replace("\u00a0", " ") for word in loaded.index_to_key] == WORDS
    assert np.array_equal(loaded.vectors, VECTORS)


@pytest.mark.parametrize(("binary", "header"), [(True, True), (False, True), (False, False)])
def test_files_that_gensim_wrote(tmp_path, binary, header):
    words = [str(number) for number in range(2000)]
    theirs = KeyedVectors(8)
    theirs.add_vectors(words, np.random.default_rng(0).normal(size=(2000, 8)))
    theirs.save_word2vec_format(str(tmp_path / "v"), binary=binary, write_header=header)
    read = read_vectors(tmp_path / "v", None)
    assert (read.words, read.skipped_lines) == (words, 0)
    assert np.array_equal(read.vectors, theirs.vectors)


@pytest.mark.parametrize("header", [b"", b"\xef\xbb\xbf14 2\r\n"])
def test_damaged_lines_are_skipped_and_counted(tmp_path, header):
    bad = [b"short 1", b"long 1 2 3", b"x 1 y", b"n nan 1", b"big 1e99 1", b"\xff 1 2", b"a 9 9"]
    good = [word + b" 1 -2.5e0 " for word in (b"a", b"b", b"c", b"d", b"e", b"f", b". . .")]
    (tmp_path / "v").write_bytes(header + b"\r\n".join([*bad[:3], *good, b"", *bad[3:]]))
    read = read_vectors(tmp_path / "v", 100)
    assert (read.words, read.skipped_lines) == ([*"abcdef", ". . ."], 7)
    assert read.vectors.tolist() == [[1, -2.5]] * 7


@pytest.mark.parametrize("binary", [False, True])
def test_words_lost_from_a_cut_file_are_counted(tmp_path, binary):
    path = tmp_path / "v"
    write_vectors(path, WORDS, VECTORS, binary)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    read = read_vectors(path, 100)
    assert (read.words, read.skipped_lines) == (WORDS[:4], 2)


def test_reading_stops_at_the_limit(tmp_path):
    lines = b"".join(b"w%d 1 2\n" % number for number in range(100_000))
    (tmp_path / "v").write_bytes(lines + b"damaged\n")
    read = read_vectors(tmp_path / "v", 3)
    assert (read.words, read.skipped_lines) == (["w0", "w1", "w2"], 0)


def test_a_pickle_is_refused_unopened(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    for protocol in range(6):
        (tmp_path / "v.gz").write_bytes(gzip.compress(pickle.dumps(Trap(), protocol)))
        with pytest.raises(InputError, match="is a pickle" if protocol > 1 else "no readable"):
            read_vectors(tmp_path / "v.gz", 10)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"0 300\n",
        "这不是词向量。\n".encode(),
        b"1 2\nword 0.25,0.75\n",
        b"2 5\na 1 2 3 4\nb 1 2 3 4\n",
        "a 1 2\n苹果 1 2\n香蕉 1 2\n".encode("gbk"),
        bytes(range(256)) * 50,
    ],
    ids=["empty", "header", "prose", "commas", "wrong width", "gbk", "bytes"],
)
def test_other_files_are_refused(tmp_path, content):
    (tmp_path / "v").write_bytes(content)
    with pytest.raises(InputError, match="no readable word vectors"):
        read_vectors(tmp_path / "v", 10)


def test_a_failed_write_keeps_the_old_file(tmp_path):
    (tmp_path / "v").write_text("old")
    with pytest.raises(ValueError, match="zip"):
        write_vectors(tmp_path / "v", WORDS[:3], VECTORS, False)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    with pytest.raises(InputError, match="cannot be written"):
        write_vectors(tmp_path / "missing" / "v", WORDS, VECTORS, False)


@pytest.mark.parametrize("method", ["glove", "ppmi"])
def test_counting_methods_learn_from_a_few_sentences(tmp_path, method):
    sentences = ["猫吃鱼肉", "狗吃鱼肉", "小猫睡觉", "小狗睡觉", "车行公路", "船行水路"]
    words = sorted(set("".join(sentences)))
    vectors = fit_vectors(make_corpus(tmp_path, words, sentences), VectorSettings(method), quiet)
    cat, dog, car = vectors[[words.index(word) for word in "猫狗车"]]
    _, near, far = cosine_similarity([cat], [cat, dog, car])[0]
    assert near > far + 0.1


FRUIT = ["香蕉", "葡萄", "西瓜", "果汁", "果园", "新鲜", "好吃", "水果", "橘子", "草莓"]
PHONES = ["手机", "电脑", "芯片", "屏幕", "软件", "电池", "公司", "耳机", "键盘", "相机"]
LEXICON = "苹果 | 水果 | 香蕉 果汁\n苹果 | 公司 | 手机 电脑"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A corpus on fruit and on phones, with 苹果 in both; its lexicon; and two documents."""
    folder, random = tmp_path_factory.mktemp("shop"), np.random.default_rng(0)
    lines = ["，".join(random.choice([*words, "苹果"], 6)) for words in [FRUIT, PHONES] * 1500]
    (folder / "corpus.txt").write_text("\n".join(lines), "utf-8")
    (folder / "lexicon.txt").write_text(LEXICON, "utf-8")
    (folder / "documents.txt").write_text("苹果，葡萄，西瓜。苹果，芯片，屏幕。", "utf-8")
    return folder


def training(shop, out):
    lexicon = ["--no-built-in-lexicon", "--lexicon", shop / "lexicon.txt"]
    return ["train", shop / "corpus.txt", "--out", out, "--workers", 1, *lexicon]


def check_search(shop, model):
    index = model.with_name("index")
    run("index", shop / "documents.txt", "--model", model, "--index", index)
    asked = {"橘子": "葡萄", "耳机": "芯片", "苹果#水果": "葡萄", "苹果#公司": "芯片"}
    for query, word in asked.items():
        (answer,) = run_json("search", query, "--index", index, "-k", 1)
        assert word in answer["hits"][0]["text"], query


@pytest.mark.parametrize(
    "option", [*(("--method", method) for method in METHODS), ("--negative", 0)], ids=str
)
def test_every_method_leads_to_senses_and_search(shop, tmp_path, option):
    run(*training(shop, tmp_path / "m"), "--dimensions", 8, *option)
    assert Model.load(tmp_path / "m").about["vectors"][option[0][2:]] == option[1]
    check_search(shop, tmp_path / "m")


def test_the_default_method_follows_the_corpus_size_and_the_options():
    def method(tokens, **choices):
        return Recipe(**choices).for_corpus(tokens)[1].method

    assert (method(10**6), method(10**7)) == ("ppmi", "skipgram")
    assert method(10**6, negative=0) == method(10**6, paper=True) == "skipgram"
    assert method(10**6, method="cbow") == "cbow"
    with pytest.raises(InputError, match="no use for --negative"):
        method(10**6, method="glove", negative=5)


def pretrained(path, binary=False):
    """Lacks the corpus's 橘子. Has 菠萝, which the corpus lacks, and an exported sense."""
    fruit = [*(word for word in FRUIT if word != "橘子"), "菠萝", "苹果#1"]
    centres = np.repeat([[1, 0], [0, 1], [0.5, 0.5]], [len(fruit), len(PHONES), 1], axis=0)
    vectors = np.hstack([centres, np.random.default_rng(0).normal(0, 0.05, (len(centres), 4))])
    write_vectors(path, [*fruit, *PHONES, "苹果"], vectors.astype(np.float32), binary)
    return path


@pytest.mark.parametrize("form", ["text", "binary", "no header", "damaged"])
def test_imported_vectors_lead_to_senses_and_search(shop, tmp_path, form):
    path = pretrained(tmp_path / "v", form == "binary")
    if form == "no header":
        path.write_bytes(path.read_bytes().split(b"\n", 1)[1])
    if form == "damaged":
        path.write_bytes(path.read_bytes().replace("相机 ".encode(), "相机 x".encode()))
    result = run(*training(shop, tmp_path / "m"), "--vectors", path)
    assert ("skipped 1 damaged" in result.stderr) == (form == "damaged")
    model = Model.load(tmp_path / "m")
    assert similar("菠萝", model)[0].word in FRUIT
    assert "苹果#1" not in model.words
    check_search(shop, tmp_path / "m")


def test_the_papers_recipe_keeps_imported_vectors(shop, tmp_path):
    path, out = pretrained(tmp_path / "v"), tmp_path / "m"
    run(*training(shop, out), "--vectors", path, "--recipe", "paper")
    assert similar("菠萝", Model.load(out))[0].word in FRUIT
    near, far = (run_json("compare", "菠萝", w, "--model", out)[0] for w in ("橘子", "手机"))
    assert near["score"] > far["score"]


def test_max_words_caps_an_import(shop, tmp_path):
    run(*training(shop, tmp_path / "m"), "--vectors", pretrained(tmp_path / "v"), "--max-words", 9)
    assert "菠萝" not in Model.load(tmp_path / "m").words


@pytest.mark.parametrize(
    ("content", "message"),
    [(pickle.dumps({}), "is a pickle"), (b"cat 1 0\ndog 0 1\n", "cover under 10%")],
    ids=["pickle", "english"],
)
def test_train_refuses_unusable_vectors(shop, tmp_path, content, message):
    (tmp_path / "v").write_bytes(content)
    assert message in refusal(*training(shop, tmp_path / "m"), "--vectors", tmp_path / "v")
    assert not (tmp_path / "m").exists()
