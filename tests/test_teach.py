"""`duoyi teach`: senses from labelled sentences."""

import csv

import openpyxl
import orjson
import pytest
from commands import refusal, run, run_json
from corpora import COMPANY, FRUIT, KITCHEN, SKY, corpus, sentences, write

from duoyi.search import Model, profiles, tag
from duoyi.search.evaluation.taught import accuracy, read_examples
from duoyi.senses.errors import InputError
from duoyi.senses.training.recipe import Recipe
from duoyi.senses.training.teach import Example, teach
from duoyi.senses.training.train import train


@pytest.fixture(scope="module")
def small():
    compounds = ["苹果树", "大米粥", "种菜", "买菜", "卖菜", "点菜", "白菜", "发现"]
    lines = [line for word in compounds for line in sentences(FRUIT, word, 5)]
    lines += sentences(KITCHEN, "菜", 100)
    return train([iter(corpus() + lines)], Recipe(dimensions=8, workers=1))


@pytest.fixture(scope="module")
def folder(small, tmp_path_factory):
    small.save(folder := tmp_path_factory.mktemp("small"))
    return folder


def labelled(word, topic, sense, count=3, seed=1, within=None):
    return [Example(word, text, sense) for text in sentences(topic, within or word, count, seed)]


def unseen(word, topic, sense, within=None):
    return labelled(word, topic, sense, 10, 2, within)


def glosses(model, word):
    return [profile.sense.gloss for profile in profiles(word, model)]


def records(examples):
    return [{"word": e.word, "text": e.text, "sense": e.sense} for e in examples]


def as_json(path, rows):
    return write(path, [orjson.dumps(row).decode() for row in rows])


def test_three_real_sentences_add_a_sense_to_the_starter(tmp_path):
    film = [
        "《苹果》这部电影在柏林电影节上首映。",
        "导演说苹果的剧本改了很多遍，演员都很满意。",
        "苹果上映第一周票房不错，影评也好。",
    ]
    rows = [{"word": "苹果", "text": text, "sense": "电影"} for text in film]
    result = run("teach", as_json(tmp_path / "film.jsonl", rows), "--out", tmp_path / "model")
    assert "#1 水果, #2 公司" in result.stdout
    assert "电影 (new); from 3 examples" in result.stdout

    texts = ["果园里的苹果又甜又新鲜。", "苹果发布了新款手机。", "影院重映了她主演的影片苹果。"]
    documents = write(tmp_path / "three.txt", texts)
    for gloss, text in zip(["水果", "公司", "电影"], texts, strict=True):
        arguments = f"苹果#{gloss}", "--in", documents, "--model", tmp_path / "model"
        assert [hit["text"] for hit in run_json("search", *arguments)[0]["hits"]] == [text]
    other = "水管的压力太大了。"
    assert tag(other, Model.load(tmp_path / "model")) == tag(other)


def test_new_labels_replace_the_senses_unless_they_are_kept(small):
    examples = labelled("苹果", SKY, "星名") + labelled("苹果", KITCHEN, "食材", 1)
    tests = unseen("苹果", SKY, "星名") + unseen("苹果", KITCHEN, "食材")
    model = teach(examples, small)
    assert glosses(model, "苹果") == ["星名", "食材"]
    assert accuracy(tests, model) == (100, 50)
    star, food = profiles("苹果", model)
    assert (star.share, food.share) == (0.75, 0.25)
    assert len(set(star.cues) & set(SKY)) > 5
    assert star.neighbours[0].word in [*SKY, "星云"]

    model = teach(examples, small, keep=True)
    assert glosses(model, "苹果") == ["水果", "公司", "星名", "食材"]
    tests += unseen("苹果", FRUIT, "水果") + unseen("苹果", COMPANY, "公司")
    assert accuracy(tests, model)[0] == 100
    assert glosses(small, "苹果") == ["水果", "公司"]


@pytest.mark.parametrize("label", ["1", "#1", "苹果#1", "水果"])
def test_a_number_or_a_gloss_refines_that_sense_and_spares_the_other(small, label):
    tests = unseen("苹果", KITCHEN, "水果")
    assert accuracy(tests, small)[0] < 100
    model = teach(labelled("苹果", KITCHEN, label), small)
    assert glosses(model, "苹果") == ["水果", "公司"]
    assert accuracy(tests + unseen("苹果", COMPANY, "2"), model)[0] == 100


def test_one_label_stands_against_a_words_ordinary_use(small):
    model = teach(labelled("星云", COMPANY, "产品"), small)
    assert glosses(model, "星云") == ["其他", "产品"]
    assert accuracy(unseen("星云", COMPANY, "产品") + unseen("星云", SKY, "其他"), model)[0] == 100


def test_numbers_as_new_labels_keep_their_order(small):
    model = teach(labelled("星云", COMPANY, "2") + labelled("星云", SKY, "1"), small)
    assert tag("银河，星云，恒星", model)[1].sense.number == 1


@pytest.mark.parametrize("word", ["花呗", "星云 Pro", "卡尔·文森", "Go", "C++", "犇"])
def test_a_word_that_is_unknown_or_cut_up_is_learned(small, word):
    model = teach(labelled(word, SKY, "甲") + labelled(word, KITCHEN, "乙"), small)
    assert accuracy(unseen(word, SKY, "甲") + unseen(word, KITCHEN, "乙"), model)[0] == 100
    assert profiles(word, model)[0].neighbours


def test_a_word_is_read_inside_the_longer_words_that_examples_show(small):
    examples = labelled("菜", KITCHEN, "菜肴") + labelled("菜", FRUIT, "蔬菜", within="种菜")
    model = teach(examples, small)
    assert accuracy(unseen("菜", FRUIT, "蔬菜", "种菜"), model)[0] == 100
    assert tag("白菜", model)[0].sense is None

    for compound in ("买菜", "卖菜"):
        examples += labelled("菜", FRUIT, "蔬菜", within=compound)
    assert accuracy(unseen("菜", FRUIT, "蔬菜", "白菜"), teach(examples, small))[0] == 100


def test_an_example_overrules_the_lexicon_on_a_compound():
    lines = corpus() + sentences(COMPANY, "苹果公司", 20)
    model = train([iter(lines)], Recipe(dimensions=8, workers=1))
    tests = unseen("苹果", FRUIT, "水果", "苹果公司")
    assert accuracy(tests, model)[0] == 0
    taught = teach(labelled("苹果", FRUIT, "水果", within="苹果公司"), model)
    assert accuracy(tests, taught)[0] == 100


def test_word_order_tells_senses_apart_when_the_topic_cannot(small):
    def order(seed):
        lines = sentences(SKY, "X", 6, seed)
        return [Example("星云", line.replace("X", "厨房，星云"), "后") for line in lines] + [
            Example("星云", line.replace("X", "星云，厨房"), "前") for line in lines
        ]

    assert accuracy(order(2), teach(order(1), small))[0] == 100


def test_lessons_outlast_more_teaching_and_training(small):
    first = labelled("菜", KITCHEN, "菜肴") + labelled("菜", FRUIT, "蔬菜", within="种菜")
    model = teach(first + labelled("苹果", SKY, "星名"), small)
    model = teach(labelled("苹果", KITCHEN, "食材"), model)
    model = train([iter(sentences(SKY, "Orion", 20))], Recipe(base=model, workers=1))
    tests = unseen("菜", FRUIT, "蔬菜", "种菜") + unseen("苹果", COMPANY, "公司")
    tests += unseen("苹果", SKY, "星名") + unseen("苹果", KITCHEN, "食材")
    assert accuracy(tests, model)[0] == 100


def test_a_model_of_the_papers_recipe_can_be_taught():
    model = train([iter(corpus())], Recipe(paper=True, dimensions=16, workers=1))
    taught = teach(labelled("苹果", SKY, "星名", 10), model)
    assert accuracy(unseen("苹果", SKY, "星名"), taught)[0] == 100


def test_every_format_teaches_the_same_and_a_test_file_is_scored(folder, tmp_path):
    rows = records(labelled("星云", SKY, "1", 4) + labelled("星云", COMPANY, "2"))
    as_json(tmp_path / "e.jsonl", rows)
    table = [["Word", "Text", "Sense"], *([r["word"], r["text"], int(r["sense"])] for r in rows)]
    with (tmp_path / "e.csv").open("w", encoding="gb18030", newline="") as file:
        csv.writer(file).writerows(table)
    book = openpyxl.Workbook()
    for row in table:
        book.active.append(row)
    book.save(tmp_path / "e.xlsx")
    tests = unseen("星云", SKY, "1") + unseen("星云", COMPANY, "2") * 2 + unseen("大米", SKY, "1")
    options = "--model", folder, "--test", as_json(tmp_path / "test.jsonl", records(tests))

    fingerprints = set()
    for name in ("e.jsonl", "e.csv", "e.xlsx"):
        result = run("teach", tmp_path / name, "--out", tmp_path / "model", *options)
        assert (
            "40 test examples: 75.0%; always choosing the commonest sense: 25.0%" in result.stdout
        )
        fingerprints.add(Model.load(tmp_path / "model").fingerprint)
    assert len(fingerprints) == 1


def test_start_picks_the_occurrence_and_its_sentence(tmp_path):
    text = "😀蘋果好吃。蘋果發布手機。"
    rows = [{"word": "苹果", "text": text, "sense": 2, "start": start} for start in (None, 6)]
    first, second = read_examples(as_json(tmp_path / "e.jsonl", rows))
    assert (first.text, first.span) == ("😀蘋果好吃。", (1, 3))
    assert (second.text, second.span) == ("蘋果發布手機。", (0, 2))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"sense": None}, "row 1: an example needs a word, a text and a sense"),
        ({"word": "？"}, "row 1: an example needs"),
        ({"word": "香蕉"}, "row 1: 香蕉 is not in the text"),
        ({"start": 0}, "row 1: 苹果 is not at 0"),
        ({"start": -1}, "row 1: `start` and `end` must be numbers"),
        ({"start": 1, "end": 2}, "row 1: 苹果 ends at 3"),
        ({"sense": ["甲", "乙"]}, "one string or number"),
        ({"sense": 9}, "苹果 has #1 水果, #2 公司"),
        ({"word": "花呗", "text": "花呗还款"}, "two senses or more"),
    ],
)
def test_a_bad_example_is_named_and_nothing_is_written(folder, tmp_path, fields, cause):
    row = {"word": "苹果", "text": "吃苹果。", "sense": "甲"} | fields
    examples = as_json(tmp_path / "e.jsonl", [row])
    assert cause in refusal("teach", examples, "--model", folder, "--out", tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_no_examples_and_too_many_senses_are_refused(small):
    with pytest.raises(InputError, match="no examples"):
        teach([], small)
    with pytest.raises(InputError, match="more than 32 senses"):
        teach([Example("苹果", "吃苹果", f"义项{n}") for n in range(33)], small)
