import os
import uuid
from pathlib import Path

import pytest

from duoyi.search import Index

pytest_plugins = ["servers"]
pytest.register_assert_rewrite("commands")

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
OWN = ("DUOYI_INDEX", "DUOYI_ES_", "DUOYI_TOKEN", "DUOYI_DEBUG")


@pytest.fixture(scope="session", autouse=True)
def own_environment(tmp_path_factory):
    """No test may reach the developer's own index, credentials or cache."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(OWN)]:
            patch.delenv(name)
        # The hub's models stay where they are, although its cache follows XDG_CACHE_HOME too.
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        patch.setenv("HF_HOME", os.environ.get("HF_HOME", str(cache / "huggingface")))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def new_location(request, tmp_path_factory):
    """Gives an unused folder or URL for a store. `-k "not elasticsearch"` needs no server."""

    def locate(store):
        if store == "embedded":
            return str(tmp_path_factory.mktemp("index") / "index")
        return f"{request.getfixturevalue('elasticsearch_url')}/test-{uuid.uuid4().hex}"

    return locate


@pytest.fixture(scope="module", params=["embedded", "elasticsearch"])
def store(request):
    return request.param


@pytest.fixture
def location(store, new_location):
    """Where a test may make an index, in each store in turn. What it makes there is dropped."""
    yield (location := new_location(store))
    with Index(location) as index:
        if index.exists():
            index.drop()


@pytest.fixture
def index(location, little_model):
    """An empty index under a small model, in each store in turn."""
    with Index(location) as index:
        index.add([], little_model)
        yield index


@pytest.fixture(scope="module")
def shared_index(store, new_location):
    """An index that does not exist yet, for a module to fill once and then only read."""
    with Index(new_location(store)) as index:
        yield index
        index.drop()


@pytest.fixture(scope="session")
def examples_location(new_location):
    """An embedded index of examples/ under the starter model. Tests only read it."""
    with Index(location := new_location("embedded")) as index:
        assert not index.index(EXAMPLES).failed
    return location


@pytest.fixture(scope="session")
def examples(examples_location):
    with Index(examples_location) as index:
        yield index
