"""A model's folder: saving, loading, and refusing what is not one."""

import json
import pickle
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from commands import refusal

from duoyi.search import Model, tag
from duoyi.senses.errors import ModelError
from duoyi.senses.model import FORMAT, STARTER


class Marker:
    """Makes a folder if it is ever unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.mkdir, ()


@pytest.fixture
def folder(little_model, tmp_path):
    little_model.save(tmp_path / "model")
    return tmp_path / "model"


def test_a_moved_copy_is_the_same_model_and_is_memory_mapped(little_model, folder, tmp_path):
    model = Model.load(shutil.move(folder, tmp_path / "另一处"))
    assert model.fingerprint == little_model.fingerprint
    assert model.is_intact()
    assert isinstance(model.meaning.base, np.memmap)
    assert tag("苹果发布了新手机", model) == tag("苹果发布了新手机", little_model)


def test_the_fingerprint_follows_the_content_and_not_the_notes(little_model):
    same = little_model.fingerprint
    assert replace(little_model, about={}).fingerprint == same
    assert replace(little_model, user_words=["花呗"]).fingerprint != same
    assert replace(little_model, emphasis=little_model.emphasis * 2).fingerprint != same


def test_a_changed_byte_is_noticed(folder):
    data = bytearray((folder / "meaning.npy").read_bytes())
    data[-1] ^= 1
    (folder / "meaning.npy").write_bytes(data)
    assert not Model.load(folder).is_intact()


@pytest.mark.parametrize("name", ["model.json", "words.json", "meaning.npy"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_truncated_file_is_refused(folder, name, kept):
    data = (folder / name).read_bytes()
    (folder / name).write_bytes(data[: int(len(data) * kept)])
    with pytest.raises(ModelError, match="is damaged"):
        Model.load(folder)


def test_a_missing_or_foreign_array_is_refused(folder):
    shutil.copy(STARTER / "shares.npy", folder)
    with pytest.raises(ModelError, match="wrong shape"):
        Model.load(folder)
    (folder / "shares.npy").unlink()
    with pytest.raises(ModelError, match="is damaged"):
        Model.load(folder)


def test_a_newer_format_asks_for_an_upgrade(folder):
    head = json.loads((folder / "model.json").read_bytes()) | {"format": FORMAT + 1}
    (folder / "model.json").write_text(json.dumps(head))
    with pytest.raises(ModelError, match="upgrade duoyi"):
        Model.load(folder)


def test_a_pickle_is_never_unpickled(folder, tmp_path):
    marker = Marker(tmp_path / "unpickled")
    (tmp_path / "model.pkl").write_bytes(pickle.dumps(marker))
    assert "not a duoyi model" in refusal("tag", "苹果", "--model", tmp_path / "model.pkl")
    np.save(folder / "meaning.npy", np.array([marker], object), allow_pickle=True)
    assert "is damaged" in refusal("tag", "苹果", "--model", folder)
    shutil.copy(tmp_path / "model.pkl", folder / "meaning.npy")
    assert "is damaged" in refusal("tag", "苹果", "--model", folder)
    assert not marker.path.exists()


def test_saving_replaces_a_model_and_nothing_else(little_model, folder):
    other = replace(little_model, user_words=["花呗"])
    other.save(folder)
    assert Model.load(folder).fingerprint == other.fingerprint
    assert list(folder.parent.iterdir()) == [folder]
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(ModelError, match="other than a duoyi model"):
        little_model.save(folder)
    assert (folder / "notes.txt").exists()


def test_the_starter_is_small_and_whole():
    assert sum(path.stat().st_size for path in STARTER.iterdir()) <= 35_000_000
    assert Model.starter().is_intact()


def test_tagging_imports_no_training_library():
    code = (
        "import sys; from duoyi.search import tag; tag('苹果手机');"
        "sys.exit(bool({'gensim', 'sklearn', 'torch'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
