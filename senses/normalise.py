"""One spelling for each text: width, case, accents, radicals and Traditional characters."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from duoyi.senses.ragged import Ints, bounds_of

# PDFs give these CJK radicals in place of characters. NFKC mends only the Kangxi block.
_RADICALS = dict(
    zip(
        "⺁⺇⺎⺏⺐⺒⺓⺛⺝⺞⺠⺧⺩⺬⺮⺶⺼⻁⻂⻄⻅⻆⻈⻉⻊⻋⻐⻑⻒⻓⻔⻗⻘⻙⻚⻛⻜⻝⻠⻡⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲",
        "厂几兀尣尢巳幺旡月歹民牛王示竹羊肉虎衣西见角讠贝足车钅长长长门雨青韦页风飞食饣首马骨鬼鱼鸟卤麦黄黾齐齐齿齿龙龙龟龟",
        strict=True,
    )
)
_WRAP = re.compile(r"(?<=[^\x00-\x7f\s])[ \t\u3000]*+[\r\n]\s*+(?=[^\x00-\x7f])")

# What each code point folds to, filled in as characters are met; 0 is "not met yet".
_FOLDED = np.zeros(0x110000, np.uint32)
_CODE = (1 << 21) - 1
_TRADITIONAL = 1 << 21
_RESIZED = 1 << 22
_LINE_FEED = ord("\n")


@cache
def _simplifier() -> Callable[[str], str]:
    import opencc

    # Not tw2sp, which rewrites words: it turns 程序正义 into 进程正义.
    convert: Callable[[str], str] = opencc.OpenCC("t2s").convert
    return convert


@cache
def _fold(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Cf" or unicodedata.name(character, "").startswith(("VARIATION", "COMBINING")):
        return ""
    if category[0] in "CZ" and category != "Cn":
        return " "
    folded = unicodedata.normalize("NFKC", _RADICALS.get(character, character)).casefold()
    plain = unicodedata.normalize("NFD", folded)[0]
    if plain.isascii() and not folded.isascii() and len(folded) == 1:
        return plain
    return folded if any(map(str.isalnum, folded)) else folded[0]


def _learn(code: int) -> None:
    folded = _fold(chr(code))
    entry = ord(folded) if len(folded) == 1 else _RESIZED
    if folded >= "\u3400" and _simplifier()(folded) != folded:
        entry |= _TRADITIONAL
    _FOLDED[code] = entry


def codes_of(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def _simplify(text: str) -> str:
    simple = _simplifier()(text)
    return simple if len(simple) == len(text) else "".join(_simplifier()(c)[0] for c in text)


def normalise_all(texts: Sequence[str]) -> tuple[str, Ints | None]:
    """The texts normalised, each followed by a line feed, and where each character came from.

    Origins count through the original texts laid out in the same way. None means that no
    character moved.
    """
    joined = "\0".join([*texts, ""])
    codes = codes_of(joined)
    folded = _FOLDED.take(codes)
    if not folded.all():
        for code in np.unique(codes[folded == 0]).tolist():
            _learn(code)
        folded = _FOLDED.take(codes)
    ends = bounds_of([len(text) + 1 for text in texts])[1:] - 1
    folded[ends] = _LINE_FEED

    special = (folded > _CODE).nonzero()[0]
    traditional = special[folded[special] & _TRADITIONAL > 0]
    resized = special[folded[special] & _RESIZED > 0]
    folded[traditional] &= _CODE
    wraps = []
    if "\n" in joined or "\r" in joined:
        for text, end in zip(texts, ends.tolist(), strict=True):
            if "\n" in text or "\r" in text:
                wraps += [match.span() for match in _WRAP.finditer(joined, end - len(text), end)]
    origin = None
    if len(resized) or wraps:
        spellings = [_fold(joined[at]) for at in resized.tolist()]
        sizes = np.ones(len(codes), np.int64)
        sizes[resized] = [len(spelling) for spelling in spellings]
        for start, end in wraps:
            sizes[start:end] = 0
        origin = np.arange(len(codes)).repeat(sizes)
        folded = folded.take(origin)
        folded[folded > _CODE] = codes_of("".join(spellings))

    text = folded.tobytes().decode("utf-32-le")
    if len(traditional):
        # OpenCC sees whole sentences, because it reads phrases: 乾燥 changes and 乾隆 does not.
        lines = text.split("\n")
        for line in np.unique(ends.searchsorted(traditional)).tolist():
            lines[line] = _simplify(lines[line])
        text = "\n".join(lines)
    return text, origin


def normalise(text: str) -> str:
    return normalise_all([text])[0][:-1]
