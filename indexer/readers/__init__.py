"""Turns files into documents. The formats and limits are listed in docs/files.md."""

from duoyi.indexer.readers.formats import FORMATS, holds_records, read
from duoyi.indexer.readers.options import ReadOptions
from duoyi.indexer.readers.walk import find_files

__all__ = ["FORMATS", "ReadOptions", "find_files", "holds_records", "read"]
