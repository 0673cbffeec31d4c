"""Running the `duoyi` command, in this process or in one of its own."""

import os
import subprocess
import sys
from pathlib import Path

import orjson
from click.testing import CliRunner

from duoyi.cli.main import duoyi

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


def command(*arguments):
    return [Path(sys.executable).with_name("duoyi"), *map(str, arguments)]


def spawn(*arguments, env=None, **how):
    """A real process, with its output as bytes."""
    environment = os.environ | (env or {})
    return subprocess.run(command(*arguments), capture_output=True, env=environment, **how)


def run(*arguments, status=0, **how):
    """In this process, which is far quicker. An exception that escapes fails the test."""
    result = CliRunner().invoke(duoyi, list(map(str, arguments)), catch_exceptions=False, **how)
    assert result.exit_code == status, result.output
    return result


def run_json(*arguments, **how):
    return list(map(orjson.loads, run(*arguments, "--json", **how).stdout_bytes.splitlines()))


def refusal(*arguments, status=1, **how):
    """The one line with which the command fails."""
    (line,) = run(*arguments, status=status, **how).stderr.splitlines()
    return line
