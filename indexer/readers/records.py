"""Makes a document of a record: one field is its text, one its id, and the rest its metadata."""

from collections.abc import Collection, Iterable
from typing import Any

import orjson

from duoyi.indexer.documents import Document, Failure
from duoyi.indexer.readers.limits import (
    MAX_ID_CHARACTERS,
    MAX_METADATA_BYTES,
    MAX_NESTING,
    MAX_RECORD_BYTES,
    megabytes,
)
from duoyi.indexer.readers.options import ReadOptions
from duoyi.senses.errors import InputError

TOO_LARGE = f"the record is larger than {megabytes(MAX_RECORD_BYTES)}; split it"
BAD_BYTES = "holds bytes that do not decode; repair them, or name the encoding with --encoding"
TOO_DEEP = f"the record is nested more than {MAX_NESTING} deep; flatten it"


class Records:
    """The records of one file or sheet. One with no id is named by `prefix` and its row."""

    def __init__(self, source: str, options: ReadOptions, prefix: str | None = None) -> None:
        self.source = source
        self._prefix = prefix or source
        self._text_field = options.text_field or "text"
        self._id_field = options.id_field
        self._keys: dict[tuple[str, ...], tuple[str, str | None]] = {}

    def text_key(self, names: Collection[str]) -> str | None:
        return _find(self._text_field, names)

    def keys(self, names: Collection[str]) -> tuple[str, str | None]:
        """Which of these field names are the text's and the id's."""
        text_key = self.text_key(names)
        if text_key is None:
            raise InputError(self.no_text_field(names))
        if self._id_field is None:
            return text_key, _find("id", names) or _find("_id", names)
        if id_key := _find(self._id_field, names):
            return text_key, id_key
        raise InputError(f"no field {self._id_field!r} among {_listed(names)}; check --id-field")

    def no_text_field(self, names: Iterable[str]) -> str:
        return (
            f"no field {self._text_field!r} among {_listed(names)}; "
            "name the one that holds the text with --text-field"
        )

    def document(self, fields: dict[str, Any], row: int) -> Document | Failure:
        """Make the document of a record whose fields differ from one to the next."""
        try:
            names = tuple(fields)
            keys = self._keys.get(names)
            if keys is None:
                keys = self.keys(names)
                if len(self._keys) < 256 and len(names) < 256:
                    self._keys[names] = keys
        except InputError as error:
            return Failure(self.source, str(error), row)
        return self.with_keys(fields, row, *keys)

    def with_keys(
        self, fields: dict[str, Any], row: int, text_key: str, id_key: str | None
    ) -> Document | Failure:
        """Make the document of a record. `fields` becomes its metadata."""
        try:
            name = fields.get(id_key) if id_key else None
            text = fields.pop(text_key, None)
            if id_key:
                fields.pop(id_key, None)
            if type(text) is not str:
                text = _as_text(text, text_key)
            name = (name if type(name) is str else _as_text(name, id_key)).strip()
            if len(name) > MAX_ID_CHARACTERS:
                raise InputError(f"the id is longer than {MAX_ID_CHARACTERS} characters")
            if fields:
                check_metadata(fields)
        except InputError as error:
            return Failure(self.source, str(error), row)
        return Document(name or f"{self._prefix}:{row}", text, fields, self.source, row)


def check_metadata(metadata: dict[str, Any]) -> None:
    try:
        size = len(orjson.dumps(metadata))
    except TypeError as error:  # Parsed values fail only by their depth.
        raise InputError(TOO_DEEP) from error
    if size > MAX_METADATA_BYTES:
        raise InputError(
            f"the record's other fields are larger than {megabytes(MAX_METADATA_BYTES)}; "
            "remove the large ones"
        )
    if size > 2 * MAX_NESTING and _is_deeper(metadata.values(), MAX_NESTING - 1):
        raise InputError(TOO_DEEP)


def _is_deeper(values: Iterable[Any], depth: int) -> bool:
    for value in values:
        kind = type(value)
        if (kind is list or kind is dict) and (
            not depth or _is_deeper(value.values() if kind is dict else value, depth - 1)
        ):
            return True
    return False


def _find(wanted: str, names: Collection[str]) -> str | None:
    if wanted in names:
        return wanted
    wanted = wanted.strip().casefold()
    return next((name for name in names if name.strip().casefold() == wanted), None)


def _as_text(value: object, key: str | None) -> str:
    if value is None:
        return ""
    if type(value) is int:
        return str(value)
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    if isinstance(value, dict) and value.keys() == {"$oid"}:  # MongoDB's export of an id
        return str(value["$oid"])
    raise InputError(f"the field {key!r} must be a string or a number")


def _listed(names: Iterable[str]) -> str:
    return ", ".join([repr(name[:30]) for name in names if name][:12]) or "none"
