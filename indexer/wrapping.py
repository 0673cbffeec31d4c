"""Tells the line breaks that only wrap prose from those that end a title or an entry."""

import re
from itertools import pairwise

# In columns, of which a Chinese character takes two.
_NARROW = 56
_WIDEST_WRAP = 200
_FULL_SHARE = 0.85

_STOPS = "。｡！？!?"
_CLOSERS = "”’」』）)】》\"'"
_NUMBER = "[0-9０-９一二三四五六七八九十百]{1,4}"

_has_open_line = re.compile(rf"\n(?<![{_STOPS}\n]\n)(?<![{_STOPS}\n]\r\n)(?![\r\n]|\Z)").search
_split_blocks = re.compile(r"(\n\s*\n)").split
_begins_anew = re.compile(
    r"\u3000|\s*+(?:[-*+]\s|#{1,6}\s|[|•●○■□◆◇▪※★①-⒛\uf000-\uf0ff]|```|~~~|[-=*_]{3}"
    rf"|{_NUMBER}(?:[、)）]|[.．](?!\d))|\d+(?:\.\d+)+\s|[(（]{_NUMBER}[)）]|[a-zA-Z][.)]\s"
    rf"|第{_NUMBER}[章节節条條]\s|\w{{1,4}}：|\Z)"
).match
_stands_alone = re.compile(r"\s*+(?:#{1,6}\s|\||```|~~~|[-=*_]{3})").match
_han_run = re.compile("[\u3400-\u9fff]{1,4}").match


def unwrap(text: str) -> str:
    """Return the text, of the same length, with spaces for the breaks that only wrap prose."""
    if not _has_open_line(text):
        return text
    return "".join(
        [_unwrap_block(block) if _has_open_line(block) else block for block in _split_blocks(text)]
    )


def _unwrap_block(block: str) -> str:
    stops = block.count("。") + block.count(". ") + block.rstrip().endswith(".")
    marks = sum(map(block.count, "！？!?"))
    if not stops and not marks and "，" not in block:
        return block
    lines = block.split("\n")
    open_lines = [
        number
        for number, (line, following) in enumerate(pairwise(lines))
        if line.rstrip().rstrip(_CLOSERS)[-1:] not in _STOPS
        and not _begins_anew(following)
        and not _stands_alone(line)
    ]
    full = _full_lines(lines, open_lines, stops, marks)
    ends = ["\n"] * (len(lines) - 1) + [""]
    for number in open_lines:
        line = lines[number]
        if number in full or _runs_on(line.rstrip(), lines[number + 1].lstrip()):
            lines[number] = line.replace("\r", " ")
            ends[number] = " "
    return "".join(map(str.__add__, lines, ends))


def _full_lines(lines: list[str], open_lines: list[int], stops: int, marks: int) -> set[int]:
    """The open lines that reach the right margin, if the block is prose that has one."""
    if not open_lines or not stops + marks or max(map(len, lines)) > _WIDEST_WRAP:
        return set()
    widths = [(len(line) + len(line.encode(errors="replace"))) // 2 for line in lines]
    margin = max(widths)
    reach = margin * _FULL_SHARE
    full = {number for number in open_lines if widths[number] >= reach}
    if margin >= _NARROW:
        stops += marks  # In a narrow block, question marks suggest a list of questions.
    # In a list, few entries are as long as the longest, or else many of those end in a stop.
    is_prose = (
        margin <= _WIDEST_WRAP
        and 8 * stops >= len(full)
        and 3 * len(full) >= len(open_lines)
        and 3 * len(full) >= 2 * sum(width >= reach for width in widths[:-1])
    )
    return full if is_prose else set()


def _runs_on(line: str, following: str) -> bool:
    """Whether the punctuation or the words at a break show that the sentence goes on."""
    if line[-1] in "，、,（“《「" or following[0] in "，、；。！？）”》」":
        return True
    if following[0].islower():
        return line[-1].isascii() and (". " in following or following.rstrip().endswith("."))
    if "。" not in following:
        return False
    before, after = _han_run(line[:-5:-1]), _han_run(following)
    if not before or not after:
        return False
    import rjieba

    # Only a dictionary tells 退⏎款申请已通过。 from a title above its paragraph.
    words = rjieba.tokenize(before[0][::-1] + after[0], hmm=False)
    return all(start != before.end() for _, start, _ in words)
