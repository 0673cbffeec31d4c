"""How an index is laid out: its settings and its fields."""

from dataclasses import dataclass, replace
from typing import Self

from duoyi.indexer.stores.contract import FORMAT, K1, B
from duoyi.indexer.stores.elastic.connection import Json
from duoyi.indexer.stores.locate import Elasticsearch
from duoyi.senses.errors import StoreError
from duoyi.senses.model import Model

_VECTOR_INDEXES = {"cells": "flat", "hnsw": "hnsw"}


@dataclass(frozen=True)
class Layout:
    shards: int = 1
    replicas: int | None = None
    """None: one, if there is a node to hold it."""
    vector_index: str = "cells"

    def __post_init__(self) -> None:
        if not 1 <= self.shards <= 1024 or (self.replicas or 0) < 0:
            raise StoreError("give 1 to 1024 shards, and 0 or more replicas")
        if self.vector_index not in _VECTOR_INDEXES:
            raise StoreError(f"there is no vector index {self.vector_index!r}; use cells or hnsw")

    def overridden(self, options: Elasticsearch) -> Self:
        given = {name: getattr(options, name) for name in vars(self)}
        return replace(self, **{name: value for name, value in given.items() if value is not None})


def layout_of(described: Json) -> Layout:
    settings = described["settings"]["index"]
    fixed = settings.get("auto_expand_replicas", "false") == "false"
    return Layout(
        int(settings["number_of_shards"]),
        int(settings["number_of_replicas"]) if fixed else None,
        described["mappings"]["_meta"]["duoyi"]["vector_index"],
    )


def settings(layout: Layout) -> Json:
    replicas: Json = {"number_of_replicas": layout.replicas}
    return {
        "number_of_shards": layout.shards,
        **({"auto_expand_replicas": "0-1"} if layout.replicas is None else replicas),
        # A writer refreshes when it commits, between documents.
        "refresh_interval": "30s",
        "similarity": {"default": {"type": "BM25", "k1": K1, "b": B}},
    }


def mappings(model: Model, layout: Layout) -> Json:
    sought = {"type": "keyword", "doc_values": False}
    kept = {"type": "object", "enabled": False}
    indexed = {
        # `sentence`, `source`, `lease`, or for a piece of the model, its fingerprint.
        "kind": sought,
        "key": {"type": "keyword"},
        "digest": {"type": "long", "index": False},
        "ordinal": {"type": "integer", "index": False},
        # On a document's last sentence: how many it has.
        "total": {"type": "integer"},
        "source": sought,
        "fields": sought,
        # Terms come distinct, but without `freqs` Lucene keeps no score bounds to skip by.
        "terms": {"type": "text", "analyzer": "whitespace", "index_options": "freqs"},
        "cell": sought,
        "vector": {
            "type": "dense_vector",
            "element_type": "byte",
            "dims": model.meaning.shape[1],
            "similarity": "dot_product",
            "index": True,
            "index_options": {"type": _VECTOR_INDEXES[layout.vector_index]},
        },
    }
    about = {"format": FORMAT, "model": model.fingerprint, "vector_index": layout.vector_index}
    return {
        "_meta": {"duoyi": about},
        "dynamic": "strict",
        "_source": {"excludes": list(indexed)},
        "properties": indexed | dict.fromkeys(("text", "place", "head", "record"), kept),
    }
