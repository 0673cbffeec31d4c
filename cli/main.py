"""The `duoyi` command. Each command imports what it needs, so that `--help` is quick."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from duoyi.cli import evaluating, keeping, searching, serving, training, words
from duoyi.cli.output import warn
from duoyi.senses.errors import DuoyiError


@contextmanager
def _one_line() -> Iterator[None]:
    """The one place where an exception becomes a message."""
    status = 1
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
        return
    except (BrokenPipeError, click.exceptions.NoArgsIsHelpError):
        raise  # click ends quietly, as `head` expects, or shows the help.
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "duoyi"
        warn(f"Error: {error.format_message().rstrip('.')}; see `{command} --help`")
        status = 2
    except DuoyiError as error:
        warn(f"Error: {error}")
    except OSError as error:
        warn(f"Error: {error.filename or 'cannot write'}: {error.strerror or error}")
    except MemoryError:
        warn("Error: out of memory; free some, or give less at a time")
    except KeyboardInterrupt:
        warn("Interrupted.")
        status = 130
    raise SystemExit(status)


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _one_line():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _one_line():
            return super().invoke(ctx)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="duoyi")
def duoyi() -> None:
    """Search Chinese text by meaning, knowing which sense each word has.

    \b
      duoyi search 苹果发布新手机 --in examples
      duoyi index documents/ && duoyi search 苹果#水果
    """


for module in (keeping, searching, serving, training, words, evaluating):
    for command in module.COMMANDS:
        duoyi.add_command(command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    for argument in sys.argv[1:]:
        if any("\ud800" <= character <= "\udfff" for character in argument):
            warn("Error: an argument is not in the locale's encoding; check LANG and the terminal")
            sys.exit(2)
    try:
        duoyi(prog_name="duoyi")
    except Exception as error:
        # Only `check` reads every byte, so damage inside an array can surface as anything.
        if os.environ.get("DUOYI_DEBUG"):
            raise
        warn(
            f"Error: unexpected {type(error).__name__} ({error}); if `duoyi check` finds no damage"
            " this is a bug, and DUOYI_DEBUG=1 shows where"
        )
        sys.exit(1)
