"""The manual's commands run, its sample output is real, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from commands import EXAMPLES, run

ROOT = EXAMPLES.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
READMES = ["README.md", "README.zh.md"]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.M | re.S)


def arguments_of(line):
    words = shlex.split(line.removeprefix("uv run "), comments=True)
    return words[1:] if words[0] == "duoyi" else None


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [*READMES, "docs/guide.md"])
def test_commands_run_in_order(page, clone):
    commands = list(filter(None, map(arguments_of, "".join(blocks(page, "sh")).splitlines())))
    assert commands
    for arguments in commands:
        # The server runs until it is stopped; the web tests start it.
        assert run(*arguments, *["--help"] * (arguments[0] == "serve")).exit_code == 0


@pytest.mark.parametrize("page", [*READMES, "docs/method.md"])
def test_sample_output_is_what_the_command_prints(page, clone):
    samples = blocks(page, "console")
    assert samples
    for sample in samples:
        line, _, shown = sample.removeprefix("$ ").partition("\n")
        assert run(*arguments_of(line)).stdout.split() == shown.split()


@pytest.mark.parametrize("page", ["README.md", "docs/api.md", "docs/senses.md", "docs/training.md"])
def test_python_examples_run(page, clone):
    examples = blocks(page, "python")
    assert examples
    for example in examples:
        exec(example, {})


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / Path(name) if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), anchor
