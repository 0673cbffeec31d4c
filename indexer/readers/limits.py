"""The sizes past which input is refused, chosen so that reading fits well within 2 GB."""

PART_CHARACTERS = 1 << 18

MAX_RECORD_BYTES = 16 << 20
MAX_METADATA_BYTES = 1 << 20
MAX_ID_CHARACTERS = 4096
MAX_NESTING = 32
MAX_HEADER_ROW = 50
MAX_COLUMNS = 1 << 14

# JSON and HTML files are parsed whole. A parsed JSON value takes up to 100 bytes, however short.
MAX_PARSED_BYTES = 64 << 20
MAX_JSON_VALUES = 8_000_000

# PDF, docx and xlsx files, and the XML inside the last two.
MAX_BINARY_BYTES = 1 << 30
MAX_UNZIPPED_BYTES = 512 << 20
MAX_PDF_STREAM_BYTES = 64 << 20
MAX_SHEET_ROWS = 1 << 20


def megabytes(size: int) -> str:
    return f"{size >> 20} MB"
