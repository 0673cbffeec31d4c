"""Documents that a program hands over, held to the rules of records that come from files."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import orjson
from xxhash import xxh3_64_hexdigest

from duoyi.indexer.documents import Document, Failure
from duoyi.indexer.readers.limits import MAX_RECORD_BYTES
from duoyi.indexer.readers.options import ReadOptions
from duoyi.indexer.readers.records import TOO_LARGE, Records
from duoyi.senses.errors import InputError


def _document(records: Records, item: object) -> Document | Failure:
    if isinstance(item, Document):
        fields = {"id": item.id, "text": item.text, "metadata": item.metadata, "in": item.source}
    elif isinstance(item, Mapping | str):
        fields = {"text": item} if isinstance(item, str) else dict(item)
    else:
        return Failure("", "give a Document, a dict with `text`, or a string")
    try:
        # Through JSON, so that metadata is typed as it will be when a hit brings it back.
        data = orjson.dumps(fields)
    except TypeError as error:
        return Failure("", f"cannot be stored as JSON ({error})")
    if len(data) > MAX_RECORD_BYTES:
        return Failure("", TOO_LARGE)
    fields, source = orjson.loads(data), ""
    if isinstance(item, Document):
        # Under keys of their own, since the metadata may have an `id` or a `text` too.
        own = {" text": fields["text"], " id": fields["id"]}
        source, document = item.source, records.with_keys(fields["metadata"] | own, 0, *own)
    else:
        document = records.document(fields, 0)
    if isinstance(document, Failure):
        return document
    # With no id, the content names a document, so adding it again changes nothing.
    name = xxh3_64_hexdigest(data) if document.id == ":0" else document.id
    return replace(document, id=name, source=source)


def checked(items: Iterable[Document | Mapping[str, Any] | str]) -> Iterator[Document | Failure]:
    if isinstance(items, str | Mapping):
        raise InputError("give a list of documents, not one alone")
    records = Records("", ReadOptions())
    for number, item in enumerate(items, 1):
        document = _document(records, item)
        if isinstance(document, Failure):
            document = Failure("documents", document.reason, number)
        yield document
