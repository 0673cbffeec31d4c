"""The inner indices behind an index's name.

`name` is an alias of `name.duoyi-<random>`. A new inner index is a draft, marked and written
through the alias `name.duoyi-<random>.draft`, until one request puts it in the old one's place.
Only drafts are ever tidied away, so an index restored without its alias is safe.
"""

import os
import re
from dataclasses import dataclass

from duoyi.indexer.stores.contract import FORMAT
from duoyi.indexer.stores.elastic.address import path_of
from duoyi.indexer.stores.elastic.connection import Connection, Json
from duoyi.indexer.stores.elastic.failures import no_index
from duoyi.indexer.stores.elastic.mapping import Layout, layout_of, mappings, settings
from duoyi.senses.errors import StoreError
from duoyi.senses.model import Model


@dataclass(frozen=True)
class Inner:
    name: str
    fingerprint: str
    layout: Layout


def draft_alias(index: str) -> str:
    return f"{index}.draft"


def _is_ours(name: str, index: str, described: Json) -> bool:
    about = described["mappings"].get("_meta", {}).get("duoyi")
    named = re.fullmatch(rf"{re.escape(name)}\.duoyi-[0-9a-f]{{12}}", index)
    return bool(named) and isinstance(about, dict) and isinstance(about.get("format"), int)


def current(connection: Connection) -> Inner | None:
    """Raises StoreError if the name is taken by anything else."""
    address = connection.address
    found = connection.request("GET", path_of(address.name), allow=[404])
    if not found:
        return None
    (index, described), *others = found.items()
    if not others and _is_ours(address.name, index, described):
        about = described["mappings"]["_meta"]["duoyi"]
        if about["format"] > FORMAT:
            raise StoreError(f"a newer duoyi made the index {address}; upgrade duoyi")
        # The fingerprint will name a folder.
        if re.fullmatch("[0-9a-f]{32}", str(about.get("model"))):
            return Inner(index, about["model"], layout_of(described))
    raise StoreError(f"{address} is not a duoyi index; choose another name")


def required(connection: Connection) -> Inner:
    if (inner := current(connection)) is None:
        raise no_index(connection.address)
    return inner


def has_lost_shards(connection: Connection) -> bool:
    """Whether some shard has no copy left."""
    found = connection.request("GET", path_of(connection.address.name, "_search_shards"))
    return not all(any(copy["node"] for copy in copies) for copies in found["shards"])


def drafts(connection: Connection) -> list[str]:
    name = connection.address.name
    found = connection.request("GET", path_of(f"{name}.duoyi-*"))
    return [
        index
        for index, described in found.items()
        if _is_ours(name, index, described) and draft_alias(index) in described["aliases"]
    ]


def create_draft(connection: Connection, model: Model, layout: Layout) -> str:
    index = f"{connection.address.name}.duoyi-{os.urandom(6).hex()}"
    body = {
        "settings": settings(layout),
        "mappings": mappings(model, layout),
        "aliases": {draft_alias(index): {}},
    }

    def attempt() -> None:
        # An earlier attempt may have worked though its answer never came.
        if not connection.request("GET", path_of(index), allow=[404]):
            connection.send("PUT", path_of(index), body)

    connection.retrying(attempt)
    return index


def publish(connection: Connection, draft: str, old: Inner | None) -> None:
    # An alias may have only one write index, so of two writers that race here, one fails.
    actions: list[Json] = [
        {"add": {"index": draft, "alias": connection.address.name, "is_write_index": True}},
        {"remove": {"index": draft, "alias": draft_alias(draft), "must_exist": True}},
    ]
    if old is not None:
        actions.append({"remove_index": {"index": old.name}})

    def attempt() -> None:
        inner = current(connection)
        # An earlier attempt may have worked though its answer never came.
        if inner is not None and inner.name == draft:
            return
        if (inner and inner.name) != (old and old.name):
            raise StoreError(f"another writer is using the index {connection.address}; try again")
        connection.send("POST", "/_aliases", {"actions": actions})

    connection.retrying(attempt)


def delete(connection: Connection, index: str) -> None:
    connection.request("DELETE", path_of(index), allow=[404])
