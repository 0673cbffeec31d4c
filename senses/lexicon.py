"""The plain text files that a user can edit: the lexicon, user words and replacements."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from duoyi.senses.errors import InputError
from duoyi.senses.normalise import normalise
from duoyi.senses.textfile import open_text

BUILT_IN = Path(__file__).parent / "data" / "lexicon.txt"
MAX_SENSES = 32
_COUNT = re.compile(r"(.+?)[\s,;:|]+(\d+)[\s,;]*")


@dataclass(frozen=True)
class Entry:
    """One sense of a word. Without cues, training finds it by clustering."""

    gloss: str = ""
    cues: tuple[str, ...] = ()


Lexicon = dict[str, list[Entry]]


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    """The place and the text of each line that is neither blank nor a comment."""
    with open_text(path) as lines:
        for number, line in enumerate(lines, 1):
            if any(map(str.isalnum, line)) and not line.lstrip().startswith("#"):
                yield f"{path}, line {number}", line.strip()


def read_lexicon(path: Path) -> Lexicon:
    """Lines of `word | gloss | cue cue ...`, one for each sense, or of `word count`."""
    lexicon: Lexicon = {}
    for place, line in _lines(path):
        fields = [field.strip() for field in re.split(r"[|｜\t]", line)]
        if len(fields) == 3 and all(fields):
            word, gloss = normalise(fields[0]), fields[1]
            cues = tuple(filter(None, re.split(r"[\s,、;]+", normalise(fields[2]))))
            entries = [Entry(gloss, cues)]
        elif len(fields) < 3 and (counted := _COUNT.fullmatch(normalise(line))):
            word, gloss = counted[1], ""
            entries = [Entry()] * int(min(float(counted[2]), MAX_SENSES + 1))
        else:
            raise InputError(f"{place}: write `word | gloss | cue cue ...` or `word count`")
        earlier = lexicon.get(word, [])
        if earlier and bool(earlier[0].gloss) != bool(gloss):
            raise InputError(f"{place}: {word} has both a count and senses; keep one of the two")
        if gloss and any(entry.gloss == gloss for entry in earlier):
            raise InputError(f"{place}: {word} already has the sense {gloss}; merge the lines")
        lexicon[word] = earlier + entries if gloss else entries
        if len(lexicon[word]) > MAX_SENSES:
            raise InputError(f"{place}: {word} has more than {MAX_SENSES} senses; merge some")
    return lexicon


def read_user_words(path: Path) -> list[str]:
    """A word a line. As in jieba's files, a frequency and a tag may follow a Chinese word.

    So `小米 14` needs quotes.
    """
    tail = re.compile(r"(?<=[^\x00-\x7f])\s+\d+(\s+[a-z]+)?$|(?<=[^\x00-\x7f])\s+[a-z]{1,2}$")
    return [normalise(tail.sub("", line)).strip(' "“”') for _, line in _lines(path)]


def read_replacements(path: Path) -> dict[str, str]:
    """Lines of `abbreviation = words`; a tab or a comma will do for the equals sign."""
    table = {}
    for place, line in _lines(path):
        fields = [normalise(field).strip() for field in re.split(r"[=＝\t,，]", line, maxsplit=1)]
        if len(fields) != 2 or not all(fields):
            raise InputError(f"{place}: write `abbreviation = words`")
        table[fields[0]] = fields[1]
    return table
