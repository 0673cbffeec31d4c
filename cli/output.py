"""Writing to terminals, pipes and spreadsheets, so that users' text stays text."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice

import click

# Escapes would steer the terminal, and direction overrides would reorder what it shows.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_FORMULA = re.compile(r"\s*[-=+@－＝＋＠]|[\t\r\n]")


def plain(text: object) -> str:
    return _CONTROL.sub(lambda m: " " if m[0].isspace() else ascii(m[0])[1:-1], str(text))


def warn(message: str) -> None:
    click.echo(plain(message), err=True)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def write_json(items: Iterable[object]) -> None:
    """JSON Lines, in UTF-8 whatever the locale."""
    import orjson

    sys.stdout.buffer.writelines(orjson.dumps(i, option=orjson.OPT_APPEND_NEWLINE) for i in items)


def write_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """With a byte-order mark, without which Excel misreads Chinese."""
    import codecs
    import csv

    import orjson

    def cell(value: object) -> object:
        if isinstance(value, dict):
            value = orjson.dumps(value).decode()
        elif isinstance(value, str) and _FORMULA.match(value):
            value = f"'{value}"
        return plain(value) if terminal and isinstance(value, str) else value

    terminal, rows = sys.stdout.isatty(), iter(rows)
    # An error usually comes with the first row, and should leave no table that looks empty.
    rows = chain(list(islice(rows, 1)), rows)
    writer = csv.writer(codecs.getwriter("utf-8-sig")(sys.stdout.buffer))
    writer.writerow(header)
    writer.writerows(map(cell, row) for row in rows)


@contextmanager
def progress(lines: bool = False) -> Iterator[Callable[[str, int, int], None]]:
    """A bar for each stage on a terminal. Elsewhere nothing, or with `lines`, a line a step."""
    if not sys.stderr.isatty():
        yield lambda stage, done, total: warn(f"{stage}: {done}") if lines else None
        return
    from tqdm import tqdm

    with tqdm(leave=False, unit="", unit_scale=True, dynamic_ncols=True) as bar:

        def show(stage: str, done: int, total: int) -> None:
            if stage != bar.desc:
                bar.set_description_str(stage, refresh=False)
                bar.total = total or None
                bar.reset()
            bar.update(done - bar.n)

        yield show
