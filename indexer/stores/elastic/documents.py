"""Sentences to Elasticsearch's documents, and back.

A sentence's id is its document's key and its ordinal, so sending it twice does no harm. It carries
the document's digest, and the last one the total: whichever of them a crash lets through, it shows
whether the document is whole.
"""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import orjson
from xxhash import xxh3_64_hexdigest, xxh3_128_hexdigest

from duoyi.indexer.fields import fields_of
from duoyi.indexer.stores.contract import Batch, Head, Key, Sentence
from duoyi.indexer.stores.elastic.connection import Json
from duoyi.indexer.terms import cells_of, term_names, terms_of
from duoyi.senses.analysis import Analysis
from duoyi.senses.model import Model

Action = tuple[bytes, bytes]
"""An item of a bulk, in two halves, so that a document's sentences can share the second."""

# A user's word may hold one of these, and the analyzer would cut there.
_ODD_SPACE = re.compile(r"[^\S ]")


class Prepared(NamedTuple):
    head: Head
    key: str
    actions: list[Action]


def spelled(terms: str) -> str:
    return terms if terms.isprintable() else _ODD_SPACE.sub("_", terms)


def key_prefix(document: str) -> str:
    return xxh3_64_hexdigest(document.encode())


def key_of(key: Key) -> str:
    """128 bits. The first half is of the id alone, which finds a document in any source."""
    return key_prefix(key[1]) + xxh3_64_hexdigest(orjson.dumps(key))


def field_term(key: int, value: int) -> str:
    """Of one width, so that terms sort as the values do."""
    return f"{key:016x}{value:016x}"


def put(name: str, document: Json) -> Action:
    return b'{"index":{"_id":"%b"}}\n' % name.encode(), orjson.dumps(document) + b"\n"


def _delete(name: str) -> Action:
    return b'{"delete":{"_id":"%b"}}\n' % name.encode(), b""


def deletions(key: str, ordinals: range) -> Iterable[Action]:
    return (_delete(f"{key}{ordinal:08x}") for ordinal in ordinals)


def source_record(source: str, stamp: str | None) -> Action:
    name = f"source-{xxh3_128_hexdigest(source.encode())}"
    if stamp is None:
        return _delete(name)
    return put(name, {"kind": "source", "record": [source, stamp]})


def _shared(head: Head, key: str) -> bytes:
    """The end of each of a document's sentences."""
    shared = {
        "kind": "sentence",
        "key": key,
        "digest": head.digest,
        "source": head.source,
        # As a string, since the server would rewrite numbers and drop what is empty.
        "head": orjson.dumps(head[:5]).decode(),
    }
    if head.metadata:
        shared["fields"] = [field_term(*pair) for pair in fields_of(head.metadata)]
    return orjson.dumps(shared)[1:] + b"\n"


def prepare(model: Model, batch: Batch, analysis: Analysis) -> list[Prepared]:
    terms, bounds = terms_of(model, analysis)
    names = term_names(model, terms, analysis.spellings)
    vectors, width = analysis.vectors.tobytes().hex().encode(), 2 * analysis.vectors.shape[1]
    columns = zip(
        batch.texts,
        batch.gaps,
        np.reshape(batch.places, (-1, 4)).tolist(),
        pairwise(bounds.tolist()),
        cells_of(model, analysis.vectors).tolist(),
        np.count_nonzero(analysis.vectors, axis=1).tolist(),
        range(0, len(vectors), width),
        strict=True,
    )
    prepared: dict[str, Prepared] = {}
    for head in batch.heads:
        key, actions, end = key_of(head[:2]), [], head.first + head.size
        shared, name = _shared(head, key), key.encode()
        for ordinal in range(head.first, end):
            text, gap, place, (first, last), cell, known, at = next(columns)
            closes = head.ends and ordinal == end - 1
            own = b'{"index":{"_id":"%b%08x"}}\n{"ordinal":%d,"text":%b,"place":%b,"terms":%b,' % (
                name,
                ordinal,
                ordinal,
                orjson.dumps(text),
                orjson.dumps((ordinal, gap, *place, closes)),
                orjson.dumps(spelled(" ".join(dict.fromkeys(names[first:last])))),
            )
            if known:
                own += b'"cell":"%d","vector":"%b",' % (cell, vectors[at : at + width])
            if closes:
                own += b'"total":%d,' % end
            actions.append((own, shared))
        # Of two documents with one key, the later stands.
        prepared[key] = Prepared(head, key, actions)
    return list(prepared.values())


def sentence_of(hit: Json) -> Sentence:
    stored = hit["_source"]
    ordinal, *place, _ = stored["place"]
    return Sentence._make([*orjson.loads(stored["head"]), ordinal, stored["text"], *place])


def closes(hit: Json) -> bool:
    """Whether it is its document's last sentence."""
    return bool(hit["_source"]["place"][-1])
