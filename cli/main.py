"""The `duoyi` command. Each command imports what it needs, so that `--help` is quick."""

import io
import sys
from typing import Any

import click

from duoyi.cli import keeping, searching, training, words
from duoyi.cli.output import warn
from duoyi.senses.errors import DuoyiError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """The one place where an exception becomes a message."""
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except DuoyiError as error:
            warn(f"Error: {error}")
        except BrokenPipeError:
            raise  # click ends quietly, as `head` expects.
        except OSError as error:
            warn(f"Error: {error.filename or 'cannot write'}: {error.strerror or error}")
        except MemoryError:
            warn("Error: out of memory; free some, or give less at a time")
        except KeyboardInterrupt:
            warn("Interrupted.")
            raise SystemExit(130) from None
        raise SystemExit(1)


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


for module in (keeping, searching, training, words):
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
    duoyi(prog_name="duoyi")
