"""Which words are negated. It reads characters, since jieba cuts 没收到 as 没收 (confiscate) 到."""

from functools import lru_cache

import numpy as np

from duoyi.senses.model import Model
from duoyi.senses.ragged import Flags, Ints, locate
from duoyi.senses.tokenise import hashed

_NEGATORS = "不没未无勿"
# Pairs in which the character negates nothing nearby.
_EXCEPTIONS = """
不错 不过 不仅 不但 不管 不论 不断 不少 不久 不然 不禁 不免 不妨 不愧 不如 不止 不只 不得 不同
不丹 不锈 不幸 没错 没收 没落 沉没 淹没 埋没 出没 吞没 覆没 未来 未免 无论 无线 无锡 无数 无比
无疑 无限 无聊 无奈 无非 要不 差不 对不 了不 怪不 恨不
""".split()  # noqa: SIM905
_STILL_NEGATIVE = {"没收": "到", "不同": "意"}


@lru_cache(4)
def _tables(model: Model) -> tuple[Flags, Ints, Ints]:
    def row(character: str) -> int:
        return int(model.rows(np.array(model.tokeniser.ids.get(character, hashed(character)))))

    def code(text: str) -> int:
        return sum(row(c) << 21 * at for at, c in enumerate(reversed(text)))

    def known(text: str) -> bool:
        return all(c in model.tokeniser.ids for c in text)

    negators = np.zeros(model.first_sense, np.bool_)
    negators[[row(c) for c in _NEGATORS if known(c)]] = True
    triples = (pair + third for pair, third in _STILL_NEGATIVE.items())
    pairs, kept = (sorted(map(code, filter(known, texts))) for texts in (_EXCEPTIONS, triples))
    return negators, np.array(pairs, np.int64), np.array(kept, np.int64)


def negated(model: Model, characters: Ints, token_bounds: Ints, sentence_bounds: Ints) -> Flags:
    """For each token, whether it holds the character after a negator. Bounds count characters."""
    negators, exceptions, kept = _tables(model)
    flags = np.zeros(len(token_bounds) - 1, np.bool_)
    rows = model.rows(characters)
    at = negators.take(rows).nonzero()[0]
    if len(at):
        sentence = sentence_bounds.searchsorted(at, "right")
        places = at + np.arange(-1, 3)[:, None]
        inside = (places >= sentence_bounds.take(sentence - 1)) & (
            places < sentence_bounds.take(sentence)
        )
        before, own, after, next_ = np.where(inside, rows.take(places, mode="clip"), len(negators))
        idiom = locate(exceptions, np.concatenate([before << 21 | own, own << 21 | after]))[1]
        idiom = idiom[: len(at)] | idiom[len(at) :]
        idiom &= ~locate(kept, own << 42 | after << 21 | next_)[1]
        # 能不能 and 有没有 ask, as does a negator at the very end.
        real = ~idiom & (before != after) & inside[2]
        flags[token_bounds.searchsorted(at[real] + 1, "right") - 1] = True
    return flags
