"""`duoyi train`, end to end on small corpora."""

import bz2
import gzip
import lzma
import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
from commands import command, refusal, run, run_json, spawn
from corpora import COMPANY, FRUIT, KITCHEN, SKY, corpus, sentences, write

from duoyi.search import Model, compare, similar, tag
from duoyi.senses.training.recipe import Recipe
from duoyi.senses.training.train import train
from duoyi.senses.training.vocabulary import find_jargon

QUICK = ("--dimensions", 16, "--workers", 1)
AS_FRUIT, AS_COMPANY = "果园里新鲜的苹果很好吃", "苹果的手机和芯片专利"


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    return write(tmp_path_factory.mktemp("corpus") / "corpus.txt", corpus())


@pytest.fixture(scope="module")
def base(text, tmp_path_factory):
    run("train", text, "--out", folder := tmp_path_factory.mktemp("base"), *QUICK)
    return folder


@pytest.fixture
def trained(tmp_path):
    def make(*arguments):
        quick = () if "--base" in arguments else QUICK
        run("train", *arguments, "--out", tmp_path / "model", *quick)
        return Model.load(tmp_path / "model")

    return make


def sense(text, model, word="苹果"):
    return next(token.sense for token in tag(text, model) if token.lemma == word)


def words(text, model):
    return [token.word for token in tag(text, model)]


def glosses(model, word):
    return [model.glosses[at] for at in model.senses_of(model.lemma_of(word))]


def test_cues_seed_the_senses_and_the_corpus_gives_their_shares(base):
    model = Model.load(base)
    assert (sense(AS_FRUIT, model).gloss, sense(AS_COMPANY, model).gloss) == ("水果", "公司")
    shares = model.shares[model.senses_of(model.lemma_of("苹果"))]
    assert shares == pytest.approx([2 / 3, 1 / 3], abs=0.05)
    assert similar("苹果#1", model, k=1)[0].word in FRUIT
    assert similar("苹果#2", model, k=1)[0].word in COMPANY


@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_a_count_alone_finds_senses_by_clustering(trained, text, tmp_path, recipe):
    counts = write(tmp_path / "counts.txt", ["苹果 2"])
    options = "--recipe", recipe, "--epochs", 30
    model = trained(text, "--lexicon", counts, "--no-built-in-lexicon", *options)
    assert [model.words[row] for row in model.lemma_words] == ["苹果"]
    assert (sense(AS_FRUIT, model).number, sense(AS_COMPANY, model).number) == (1, 2)
    assert model.about["recipe"] == recipe


def test_the_papers_recipe_takes_only_counts_from_the_lexicon(trained, text, tmp_path):
    model = trained(text, "--recipe", "paper", "--epochs", 30)
    assert glosses(model, "苹果") == ["", ""]
    assert (model.context.window, len(model.usages)) == (5, 0)
    documents = write(tmp_path / "two.txt", [f"{AS_FRUIT}。", f"{AS_COMPANY}。"])
    arguments = "--in", documents, "--model", tmp_path / "model", "--ranker", "paper"
    (found,) = run_json("search", "苹果，耳机", *arguments)
    assert found["hits"][0]["text"].startswith(AS_COMPANY)


@pytest.mark.parametrize("from_base", [False, True])
def test_a_lexicon_overrides_and_extends(trained, text, base, tmp_path, from_base):
    lines = ["苹果 | 品牌 | 手机 芯片", "苹果 | 食物 | 香蕉 好吃"]
    lines += ["星云 | 天体 | 银河 恒星", "星云 | 产品 | 手机 耳机"]
    lexicon = write(tmp_path / "lexicon.txt", lines)
    model = trained(text, "--lexicon", lexicon, *["--base", base] * from_base)
    assert sense(AS_FRUIT, model).number == 2
    assert glosses(model, "苹果") == ["品牌", "食物"]
    assert sense("星云的电脑和芯片", model, "星云").gloss == "产品"


@pytest.mark.parametrize("from_base", [False, True])
def test_a_count_of_one_takes_a_words_senses_away(trained, text, base, tmp_path, from_base):
    lexicon = write(tmp_path / "lexicon.txt", ["苹果 1"])
    model = trained(text, "--lexicon", lexicon, *["--base", base] * from_base)
    assert model.lemma_of("苹果") == -1


def test_senses_that_cannot_be_learned_are_named(text, tmp_path):
    lexicon = write(tmp_path / "l.txt", ["星云 | 天体 | 银河", "星云 | 法师 | 寺庙", "鲸鱼 2"])
    result = run("train", text, "--lexicon", lexicon, "--out", tmp_path / "model", *QUICK)
    assert result.stderr.rstrip().endswith("星云 鲸鱼")


@pytest.mark.parametrize("from_base", [False, True])
def test_user_words_and_replacements_travel_with_the_model(trained, base, tmp_path, from_base):
    lines = [*corpus(), *sentences(COMPANY, "星云 Pro", 30), *sentences(SKY, "卡尔·文森", 30)]
    kept = write(tmp_path / "words.txt", ["星云 Pro", "卡尔·文森", "银河果园 20 n"])
    table = write(tmp_path / "table.txt", ["PC = 电脑", "果机 = 苹果手机", "TS = 天文台"])
    options = "--user-words", kept, "--replacements", table, *["--base", base] * from_base
    trained(write(tmp_path / "corpus.txt", lines), *options)
    kept.unlink(), table.unlink()
    model = Model.load(shutil.move(tmp_path / "model", tmp_path / "moved"))

    whole = words("星雲 ＰＲＯ，卡尔·文森，银河果园", model)
    assert whole == ["星云 pro", "卡尔·文森", "银河果园"]
    assert words("星云 Products", model) == ["星云", "products"]
    assert {near.word for near in similar("星云 Pro", model)} & set(COMPANY)
    assert [(t.word, t.start, t.end) for t in tag("，PC，PCB", model)] == [
        ("电脑", 1, 3),
        ("pcb", 4, 7),
    ]
    assert words("果机，TS", model) == words("苹果手机，天文台", model)


def test_replacements_count_toward_the_vocabulary(trained, tmp_path):
    text = write(tmp_path / "corpus.txt", sentences(COMPANY, "CPU", 100))
    model = trained(text, "--replacements", write(tmp_path / "table.txt", ["CPU = 处理器"]))
    assert words("CPU", model) == ["处理器"]
    assert "cpu" not in model.words


@pytest.mark.parametrize("lines", [["苹果好吃。"], ["hello world"], ["苹果手机。", "吃苹果。"]])
def test_a_tiny_corpus_gives_a_model_that_searches(tmp_path, lines):
    text = write(tmp_path / "tiny.txt", lines)
    run("train", text, "--out", tmp_path / "model")
    (found,) = run_json("search", lines[0], "--in", text, "--model", tmp_path / "model")
    assert found["hits"][0]["text"] == lines[0]
    assert 0.5 < found["hits"][0]["score"] <= 1


@pytest.mark.parametrize(
    ("lines", "options", "cause"),
    [
        ([], (), "no text"),
        (["？？", "……"], (), "too few words"),
        (["苹果好吃。"], ("--recipe", "paper"), "too few words"),
        (["？？"], ("--base", "starter", "--epochs", 2), "--base keeps"),
    ],
)
def test_a_hopeless_run_is_refused(tmp_path, lines, options, cause):
    text = write(tmp_path / "tiny.txt", lines)
    assert cause in refusal("train", text, "--out", tmp_path / "model", *options)
    assert list(tmp_path.iterdir()) == [text]


def test_compression_and_encoding_change_nothing(trained, text, base, tmp_path):
    (tmp_path / "corpus.txt.gz").write_bytes(gzip.compress(text.read_text("utf-8").encode("gbk")))
    assert trained(tmp_path / "corpus.txt.gz").fingerprint == Model.load(base).fingerprint


def test_a_folder_is_read_whole_but_for_the_model_in_it(tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "a.txt.xz").write_bytes(lzma.compress("银河，恒星。".encode()))
    (tmp_path / "deep" / "b.md.bz2").write_bytes(bz2.compress("厨房，酱油。".encode()))
    write(tmp_path / "deep" / "c.jsonl", ['{"id": "鲸鱼", "text": "香蕉，橙子。"}'])
    for _ in range(2):
        run("train", tmp_path, "--out", tmp_path / "model", *QUICK)
    known = {word for word in Model.load(tmp_path / "model").words if len(word) > 1}
    assert known == {"银河", "恒星", "厨房", "酱油", "香蕉", "橙子"}

    (tmp_path / "bad.txt.gz").write_bytes(b"not gzip")
    assert "bad.txt.gz" in refusal("train", tmp_path, "--out", tmp_path / "model")


def test_one_seed_and_one_worker_give_one_model(text, tmp_path):
    kept = write(tmp_path / "words.txt", ["星云 Pro", "卡尔·文森", "银河果园", "恒星耳机"])
    arguments = "train", text, "--user-words", kept, "--method", "skipgram", *QUICK
    for name in "12":
        done = spawn(*arguments, "--out", tmp_path / name, env={"PYTHONHASHSEED": name})
        assert done.returncode == 0, done.stderr
    run(*arguments, "--out", tmp_path / "3", "--seed", 1)
    first, second, other = (Model.load(tmp_path / name).fingerprint for name in "123")
    assert first == second != other


# The command itself, killed for real when it has written three of the model's arrays.
KILLED_WHILE_SAVING = """
import os, signal, sys
from duoyi.cli.main import main

def kill(event, arguments, opened=[]):
    if event == "open" and str(arguments[0]).endswith(".npy") and "w" in (arguments[1] or ""):
        opened.append(arguments[0])
        if len(opened) > 3:
            os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(kill)
main()
"""


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
def test_a_killed_run_leaves_the_earlier_model_whole(text, base, tmp_path):
    out = shutil.copytree(base, tmp_path / "model")
    arguments = command("train", text, "--out", out, "--seed", 1, *QUICK)[1:]
    done = subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING, *arguments])
    assert done.returncode == -signal.SIGKILL
    assert Model.load(out).is_intact()
    assert Model.load(out).fingerprint == Model.load(base).fingerprint
    assert [path.name for path in tmp_path.glob("[!.]*")] == ["model"]


@pytest.mark.parametrize("name", ["notes.txt", "model.json"])
def test_a_foreign_folder_is_refused(text, tmp_path, name):
    write(tmp_path / name, ["mine"])
    assert "other than a duoyi model" in refusal("train", text, "--out", tmp_path)
    assert "other than a duoyi model" in refusal("train", text, "--out", tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine\n"]


def test_word2vec_learns_from_a_few_thousand_words(trained, text):
    model = trained(text, "--method", "skipgram")
    assert {near.word for near in similar("银河", model, k=5)} <= {*SKY, "星云"}


def test_a_teacher_without_its_extra_gives_the_install_command(text, tmp_path, monkeypatch):
    for name in ("torch", "sentence_transformers"):
        monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.delitem(sys.modules, "duoyi.senses.training.distil", raising=False)
    message = refusal("train", text, "--teacher", "some/encoder", "--out", tmp_path / "model")
    assert 'pip install ".[teacher]"' in message


def test_jargon_is_characters_that_are_seldom_apart():
    lines = ["花呗怎么还款"] * 20 + ["我要花钱", "他也来", "他不来", "他又走"] * 20
    assert find_jargon([lines], [], {"我", "也", "不", "又"}) == ["花呗"]


def test_base_learns_jargon_and_keeps_what_it_knew(trained, tmp_path):
    starter = Model.starter()
    money = ["还款", "额度", "分期", "账单", "利息", "逾期", "贷款", "手续费", "欠款", "信用卡"]
    lines = [*sentences(money, "糯呗", 100), *sentences(KITCHEN, "Qwertz", 100)]
    model = trained(write(tmp_path / "corpus.txt", lines), "--base", "starter")

    assert words("糯呗怎么还", starter)[:2] == ["糯", "呗"]
    assert words("糯呗怎么还", model)[0] == "糯呗"
    assert compare("糯呗", "分期还款", model).score > compare("糯呗", "厨房炒菜", model).score
    assert compare("qwertz", "厨房炒菜", model).score > compare("qwertz", "分期还款", model).score

    rows = np.arange(len(starter.words))
    assert model.words[: len(rows)] == starter.words
    moved = (model.meaning[rows] != starter.meaning[rows]).any(axis=1).nonzero()[0]
    assert {starter.words[row] for row in moved} <= {*money, *KITCHEN}
    assert compare("还款", "贷款", model).score < compare("还款", "贷款").score
    assert compare("还款", "还贷", model).score > compare("还款", "厨房", model).score
    assert model.glosses == starter.glosses
    assert tag(AS_COMPANY, model) == tag(AS_COMPANY, starter)


def test_base_lightens_a_word_that_only_ever_leads_into_another(base):
    before = Model.load(base)
    model = train([iter(sentences(KITCHEN, "银河，恒星", 300))], Recipe(base=before, workers=1))
    rows = [before.tokeniser.ids[word] for word in ("银河", "恒星", "香蕉")]
    leading, led, absent = model.emphasis[rows] / before.emphasis[rows]
    assert leading < 0.5 < led
    assert absent == pytest.approx(1)


def test_base_takes_a_corpus_with_nothing_new_and_may_replace_itself(base, tmp_path):
    out = shutil.copytree(base, tmp_path / "model")
    run("train", write(tmp_path / "old.txt", ["香蕉，橙子。"]), "--base", out, "--out", out)
    assert Model.load(out).words == Model.load(base).words
    assert Model.load(out).is_intact()


def test_training_from_python_takes_texts_and_reports_progress():
    stages = []
    recipe = Recipe(dimensions=16, workers=1, user_words=["星云 Pro"], replacements={"PC": "电脑"})
    model = train([iter(corpus())], recipe, lambda stage, done, total: stages.append(stage))
    assert sense(AS_COMPANY, model).gloss == "公司"
    assert words("星云 Pro，PC", model) == ["星云 pro", "电脑"]
    assert {"reading", "segmenting", "finding senses"} <= set(stages)
