"""Metadata as pairs of integers, and conditions as ranges of them.

Typing happens here, once, so a filter means the same in every store, and Elasticsearch needs one
field however many keys the records have.
"""

import math
import re
import struct
import unicodedata
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from xxhash import xxh3_64_intdigest

from duoyi.senses.errors import InputError

_TOP = (1 << 64) - 1
# Leading zeros or more than 15 digits mark a code, which a float would mangle.
_NUMBER = re.compile(
    r"[-+]?(0|[1-9]\d{0,14}|[1-9]\d{0,2}([, ]\d{3}){1,4})(\.\d+)?(e[-+]?\d{1,2})?", re.I
)
_DATE = re.compile(
    r"(\d{4})([-/.年])(\d{1,2})(?:月?|[-/.月](\d{1,2})[日号]?"
    r"(?:[ T]*(\d{1,2})(:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[-+]\d\d:?\d\d)?)?)"
)
_YEAR_LAST = re.compile(
    r"\s*(\d\d?([-/.])\d\d?\2|\d\d?[- ][a-z]{3,9}[- ]|[a-z]{3,9}\.? \d\d?, )(19|20)\d\d\b", re.I
)
_CONDITION = re.compile(r"([^<>=]+)(>=|<=|=|>|<)(.*)", re.S)


class Range(NamedTuple):
    """Holds for a document with a field of this key whose value lies in low..high, inclusive."""

    key: int
    low: int
    high: int


Condition = tuple[Range, ...]
"""Holds if any of its ranges does."""


def _hash(text: str) -> int:
    return xxh3_64_intdigest(text.encode())


@lru_cache(4096)
def _key(kind: str, name: str) -> int:
    return _hash(f"{kind}:{name.strip().casefold()}")


def _ordered(number: float) -> int:
    """An unsigned integer that sorts as the float does."""
    bits: int = struct.unpack("<Q", struct.pack("<d", number + 0.0))[0]
    return bits ^ _TOP if bits >> 63 else bits | 1 << 63


def _period(text: str) -> tuple[float, float] | None:
    """The first and last moment of a month, a day or an instant; UTC unless it says otherwise."""
    if not (match := _DATE.fullmatch(text)):
        return None
    year, _, month, day, hour, rest, zone = match.groups()
    try:
        stamp = f"{year}-{month:0>2}-{day or 1:0>2}T{hour or 0:0>2}{rest or ':00'}{zone or 'Z'}"
        first = datetime.fromisoformat(stamp).astimezone(UTC)
        after = first + timedelta(days=1) if day else (first + timedelta(days=31)).replace(day=1)
    except (ValueError, OverflowError):
        return None
    last = first.timestamp() if hour else math.nextafter(after.timestamp(), -math.inf)
    return first.timestamp(), last


@lru_cache(1 << 14)
def _measure(text: str) -> tuple[str, float, float] | None:
    """The kind, number or date, and the extent of a text that can be compared."""
    text = unicodedata.normalize("NFKC", text)
    if _NUMBER.fullmatch(amount := text.lstrip("¥$€£ ").removesuffix("元").rstrip()):
        number = float(amount.replace(",", "").replace(" ", ""))
        return "number", number, number
    return ("date", *period) if (period := _period(text)) else None


def fields_of(metadata: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[int, int]]:
    """Unsigned 64-bit (key, value) pairs. Nested keys join with dots; a list is many values."""
    for name, value in metadata.items():
        name = f"{prefix}{name}"
        if isinstance(value, str):
            value = value.strip()
            yield _key("text", name), _hash(value)
            if len(value) < 40 and (measure := _measure(value)):
                yield _key(measure[0], name), _ordered(measure[1])
        elif isinstance(value, bool):
            yield _key("flag", name), value
        elif isinstance(value, int | float):
            whole = isinstance(value, int) or value.is_integer()
            yield _key("exact", name), _hash(str(int(value) if whole else value))
            yield _key("number", name), _ordered(value)
        elif isinstance(value, Mapping):
            yield from fields_of(value, f"{name}.")
        elif isinstance(value, list | tuple):
            for item in value:
                yield from fields_of({name: item})


def unread_dates(metadata: Mapping[str, Any]) -> str | None:
    """A notice, if a field holds a date with the year last. Countries read 3/4/2024 differently."""
    for name, value in metadata.items():
        if isinstance(value, str) and len(value) < 40 and _YEAR_LAST.match(value):
            return (
                f"date filters will not match the field {name!r}, which holds {value!r}; "
                "write the year first, as in 2024-03-15"
            )
    return None


def _equal(name: str, value: str) -> Iterator[Range]:
    # Texts compare as written, so that version 1.10 is not 1.1; true numbers compare by value.
    exact = [("text", _hash(value))]
    exact.append(("exact", _hash(re.sub(r"\.0*$|(?<=\.)(\d*?[1-9])0*$", r"\1", value))))
    if value.lower() in ("true", "false"):
        exact.append(("flag", value.lower() == "true"))
    yield from (Range(_key(kind, name), int(code), int(code)) for kind, code in exact)
    if (measure := _measure(value)) and measure[0] == "date":
        yield Range(_key("date", name), _ordered(measure[1]), _ordered(measure[2]))


def split_condition(text: str) -> tuple[str, str, str]:
    """The key, the operator and the value of `team=a` or `price>=10`."""
    match = _CONDITION.fullmatch(text)
    if not match or not match[1].strip() or match[1].endswith("!") or match[3].startswith("="):
        raise InputError(
            f"cannot read the filter {text!r}: write KEY=VALUE, KEY>=VALUE or KEY<VALUE"
        )
    return match[1].strip(), match[2], match[3].strip()


def condition(name: str, operator: str, value: str) -> Condition:
    if operator == "=":
        return tuple(_equal(name, value))
    if not (measure := _measure(value)):
        raise InputError(
            f"{name}{operator}{value}: compare with a number, or a date such as 2024-03-15"
        )
    first, last = _ordered(measure[1]), _ordered(measure[2])
    low, high = {">=": (first, _TOP), ">": (last + 1, _TOP), "<=": (0, last), "<": (0, first - 1)}[
        operator
    ]
    return (Range(_key(measure[0], name), low, high),)
