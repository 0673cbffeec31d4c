"""What a user can say about how files are read."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """Each option, left as None, is worked out from the file."""

    encoding: str | None = None
    text_field: str | None = None
    id_field: str | None = None
    format: str | None = None
    """One of `FORMATS`, whatever the file's extension."""
