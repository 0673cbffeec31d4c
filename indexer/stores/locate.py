"""From what a user names, a folder or a URL, to a store."""

from dataclasses import dataclass, field
from pathlib import Path

from duoyi.indexer.stores.contract import Store


@dataclass(frozen=True)
class Elasticsearch:
    """How to reach a cluster, and how to lay out an index that is new there."""

    user: str | None = None
    password: str | None = field(default=None, repr=False)
    api_key: str | None = field(default=None, repr=False)
    ca_file: Path | None = None
    shards: int | None = None
    replicas: int | None = None
    vector_index: str | None = None
    """`cells`, the default, or `hnsw`."""


def is_url(location: Path | str) -> bool:
    return isinstance(location, str) and "://" in location


def open_store(location: Path | str, elasticsearch: Elasticsearch | None = None) -> Store:
    if is_url(location):
        from duoyi.indexer.stores.elastic.store import ElasticStore

        return ElasticStore(str(location), elasticsearch or Elasticsearch())
    from duoyi.indexer.stores.embedded.store import EmbeddedStore

    return EmbeddedStore(Path(location).expanduser())
