"""A client of the throwaway server that run.py starts."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from elastic_transport import OrjsonSerializer
from elasticsearch import Elasticsearch


@contextmanager
def emptied(url: str) -> Iterator[Elasticsearch]:
    """Every index is deleted on leaving, so that none takes time from the next measurement."""
    with Elasticsearch(url, serializer=OrjsonSerializer(), request_timeout=600) as client:
        try:
            yield client
        finally:
            for name in client.indices.get(index="*").body:
                client.indices.delete(index=name)


def settle(client: Elasticsearch) -> None:
    """Wait for background merges, which would compete with the queries."""
    while client.indices.stats(metric="merge")["_all"]["total"]["merges"]["current"]:
        time.sleep(0.2)
    client.indices.refresh()
