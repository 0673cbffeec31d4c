"""Opens the files whose format cannot be read as a stream, within the limits on their size."""

import io
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from duoyi.indexer.readers.limits import MAX_BINARY_BYTES, MAX_UNZIPPED_BYTES, megabytes
from duoyi.senses.errors import InputError
from duoyi.senses.textfile import FREE_EXPANSION_BYTES, MAX_EXPANSION, open_binary

_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".emf", ".wmf", ".mp4", ".bin")


def check_size(size: int, limit: int, advice: str = "split it") -> None:
    if size > limit:
        raise InputError(f"larger than {megabytes(limit)}, the limit for its format; {advice}")


@contextmanager
def open_seekable(path: Path) -> Iterator[IO[bytes]]:
    with open_binary(path) as file:
        if file.seekable():
            check_size(file.seek(0, io.SEEK_END), MAX_BINARY_BYTES)
            file.seek(0)
            yield file
            return
        with tempfile.TemporaryFile() as copy:
            while block := file.read(1 << 20):
                copy.write(block)
                check_size(copy.tell(), MAX_BINARY_BYTES)
            copy.seek(0)
            yield copy


@contextmanager
def open_office(path: Path) -> Iterator[IO[bytes]]:
    """Open a docx or xlsx file, which is a zip archive, unless it is a bomb."""
    with open_seekable(path) as file:
        if not zipfile.is_zipfile(file):
            raise InputError(
                "damaged, protected by a password or in an old Office format; "
                "save it again as docx or xlsx, with no password"
            )
        # zipfile never gives more of a member than its stated size.
        with zipfile.ZipFile(file) as archive:
            members = [m for m in archive.infolist() if not m.filename.lower().endswith(_MEDIA)]
        packed = sum(member.compress_size for member in members)
        limit = min(MAX_UNZIPPED_BYTES, max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed))
        if sum(member.file_size for member in members) > limit:
            raise InputError(f"unzips to over {megabytes(limit)}; save it as text or CSV")
        file.seek(0)
        yield file
