"""`duoyi words`: neighbours, analogies and export."""

import numpy as np
import pytest
from commands import refusal, run, run_json
from gensim.models import KeyedVectors

from duoyi.search import Model, similar


def near(*arguments):
    return [each["word"] for each in run_json("words", *arguments)]


def test_neighbours_come_nearest_first_without_the_word():
    found = run_json("words", "similar", "香蕉", "-k", 30)
    cosines = [each["similarity"] for each in found]
    assert len(found) == 30
    assert cosines == sorted(cosines, reverse=True)
    words = {each["word"] for each in found}
    assert "香蕉" not in words
    assert words & {"菠萝", "芒果", "橘子", "水果"}


def test_each_sense_has_its_own_neighbours():
    fruit, company = (near("similar", f"苹果#{gloss}", "-k", 20) for gloss in ("水果", "公司"))
    assert "苹果公司" in company
    assert len(set(fruit) & set(company)) <= 2


def test_spelling_does_not_matter():
    assert near("similar", "電腦") == near("similar", "电脑")


def test_an_analogy():
    found = near("analogy", "中国", "北京", "日本")
    assert "东京" in found
    assert not {"中国", "北京", "日本"} & set(found)


def test_a_person_sees_cosines_and_words():
    (best,) = similar("香蕉", k=1)
    line = run("words", "similar", "香蕉", "-k", 1).stdout
    assert line.startswith(f"{best.similarity:.3f}  {best.word}")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["similar", "xqzzyv"], "does not know xqzzyv"),
        (["similar", "苹果#9"], "has no sense #9"),
        (["similar", "？"], "no word"),
        (["analogy", "中国", "xqzzyv", "日本"], "does not know xqzzyv"),
    ],
)
def test_what_cannot_be_answered(arguments, message):
    assert message in refusal("words", *arguments)


def test_gensim_loads_words_and_senses(tmp_path):
    said = run("words", "export", "--out", tmp_path / "v.bin", "--binary").stdout
    loaded = KeyedVectors.load_word2vec_format(tmp_path / "v.bin", binary=True)
    assert f"{len(loaded):,} vectors" in said
    assert len(loaded) == np.count_nonzero(Model.starter().meaning_scales)
    assert np.allclose(np.linalg.norm(loaded.vectors, axis=1), 1, atol=1e-4)
    for each in similar("苹果#2"):
        name = f"{each.word}#{each.sense.number}" if each.sense else each.word
        assert loaded.similarity("苹果#2", name) == pytest.approx(each.similarity, abs=1e-3)


def test_text_export_of_a_named_model(little_model, tmp_path):
    little_model.save(tmp_path / "m")
    run("words", "export", "--out", tmp_path / "v.txt.gz", "--model", tmp_path / "m")
    loaded = KeyedVectors.load_word2vec_format(str(tmp_path / "v.txt.gz"))
    assert np.array_equal(loaded["苹果"], little_model.vectors(little_model.words.index("苹果")))


def test_export_to_a_missing_folder(tmp_path):
    assert "cannot be written" in refusal("words", "export", "--out", tmp_path / "none" / "v")
