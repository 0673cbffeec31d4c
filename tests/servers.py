"""A pytest plugin that gives tests a real Elasticsearch."""

import os

import pytest

URL_VARIABLE = "DUOYI_TEST_ELASTICSEARCH"


def require_tools(other_fix=""):
    """Skip if no server can be started here. Under CI fail, since a skip would go unnoticed."""
    if os.name == "posix":
        # The script needs POSIX, and the other tests should still run on Windows.
        from elasticsearch_server import missing_tools

        fix = " and ".join(f"install {tool}" for tool in missing_tools())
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
    import elasticsearch_server

    return elasticsearch_server


@pytest.fixture(scope="session")
def elasticsearch_url():
    """A server that all tests share, so each takes index names of its own. No trailing slash."""
    if url := os.environ.get(URL_VARIABLE):
        yield url.rstrip("/")
        return
    require_tools(f", or set {URL_VARIABLE} to a server's URL")
    from elasticsearch_server import Server

    with Server() as server:
        yield server.url
