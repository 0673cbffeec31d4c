"""A transformer's opinion of the first few hits, mixed into their scores."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from duoyi.search.ranking import Found
from duoyi.search.results import Explanation
from duoyi.search.similarity import DECIMALS
from duoyi.senses.transformer import Judge

DEPTH = 20
DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SHARE = 0.15


@cache
def _judge(name: str) -> Judge:
    return Judge(name)


def rerank(name: str | bool, query: str, order: Sequence[Found]) -> list[Found]:
    """Hits past DEPTH are not read. They get the lowest opinion given, which keeps them behind."""
    judge = _judge(name if isinstance(name, str) else DEFAULT_MODEL)
    if not order:
        return []
    opinions = judge(query, [found.sentence.text for found in order[:DEPTH]]).tolist()
    opinions += [min(opinions)] * (len(order) - DEPTH)
    mixed = [
        found._replace(score=round(found.score + SHARE * (opinion - found.score), DECIMALS))
        for found, opinion in zip(order, opinions, strict=True)
    ]
    return sorted(mixed[:DEPTH], key=lambda found: -found.score) + mixed[DEPTH:]


def accounted(explanation: Explanation, score: float) -> Explanation:
    """With what reranking added to, or took from, the words' own score."""
    added = sum(match.added for match in (*explanation.query, *explanation.sentence))
    change = round(score - added - sum(explanation.parts.values()), 6)
    return replace(explanation, parts={**explanation.parts, "reranker": change})
