"""The words that ask, and the words that give an amount or a time."""

from functools import lru_cache

import numpy as np

from duoyi.senses.model import Model
from duoyi.senses.ragged import Ints

ASKS, ASKS_AMOUNT, AMOUNT = 1, 2, 4
_ASKS = (
    "什么 什么样 啥 谁 哪 哪里 哪儿 哪个 哪些 哪位 哪一 哪种 哪家 哪几 何 何处 何地 何种 为何"
    " 怎么 怎样 怎么样 怎么办 咋 如何 为什么 为啥 干什么 干嘛 吗 呢 请问 是否 有没有 是不是"
)
_ASKS_AMOUNT = (
    "多少 多久 多长 多长时间 多大 多高 多远 多重 几 几个 几种 几岁 几次 几点 几号"
    " 哪年 哪天 何时 何年"
)
_NUMERALS = "二两三四五六七八九十百千万亿"


@lru_cache(4)
def kinds(model: Model) -> Ints:
    """For each word, a sum of the three flags."""
    ids = model.tokeniser.ids

    def rows(words: list[str]) -> list[int]:
        return [ids[word] for word in words if word in ids]

    numerals = np.zeros(model.first_sense, np.bool_)
    numerals[rows(list(_NUMERALS))] = True
    counting = numerals.take(model.characters.take(model.character_bounds[:-1]))
    table: Ints = ((model.numeric | counting) * AMOUNT).astype(np.uint8)
    table[rows(_ASKS.split())] = ASKS
    table[rows(_ASKS_AMOUNT.split())] = ASKS | ASKS_AMOUNT
    return table
