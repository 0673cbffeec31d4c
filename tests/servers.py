"""A pytest plugin that gives tests a real Elasticsearch."""

import os
from pathlib import Path

import pytest

# Only where it can run, and before a fixture moves the cache that holds its download.
if os.name == "posix":
    import elasticsearch_server

pytest.register_assert_rewrite("elasticsearch_tools")

URL_VARIABLE = "DUOYI_TEST_ELASTICSEARCH"


def require_tools(other_fix=""):
    """Skip if no server can be started here. Under CI fail, since a skip would go unnoticed."""
    if os.name == "posix":
        fix = " and ".join(f"install {tool}" for tool in elasticsearch_server.missing_tools())
    else:
        fix = "use Linux or macOS"
    if fix:
        reason = f"Elasticsearch cannot be started: {fix}{other_fix}."
        if os.environ.get("CI", "").lower() in {"true", "1"}:
            pytest.fail(reason, pytrace=False)
        pytest.skip(reason)


@pytest.fixture(scope="session")
def servers():
    """The module with `Server`, `SecuredServer` and `Cluster`, for a test that needs its own."""
    require_tools()
    return elasticsearch_server


@pytest.fixture(scope="session")
def elasticsearch_url():
    """A server that all tests share, so each takes index names of its own. No trailing slash."""
    if url := os.environ.get(URL_VARIABLE):
        yield url.rstrip("/")
        return
    require_tools(f", or set {URL_VARIABLE} to a server's URL")
    with elasticsearch_server.Server(brief=True) as server:
        yield server.url


@pytest.fixture(scope="session")
def little_model():
    """Quick to store, and not the starter model, so that a new client has to fetch it."""
    from duoyi.senses.training.recipe import Recipe
    from duoyi.senses.training.train import train

    corpus = sorted(Path(__file__).parents[1].glob("examples/*.*"))
    return train(corpus, Recipe(dimensions=32, built_in_lexicon=False, workers=1))


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    """An empty cache of models, for this process and its children."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"
