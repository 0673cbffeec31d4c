"""The settings of the similarity. docs/method.md has the formula that they enter."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Weights:
    """Left as they are, these give the paper's formula."""

    # The logarithm of a word's weight is a sum of these, each times a property of the word.
    rarity: float = 0.0
    emphasis: float = 0.0
    number: float = 0.0
    single: float = 0.0
    """A word of one Chinese character."""
    question: float = 0.0
    ambiguous: float = 0.0
    collection: float = 0.0
    """For a query's word, its rarity in the index against its rarity in the model."""

    # A word's credit, from 0 to 1.
    identity: float = 0.0
    """What a shared word gets whatever the cosine of its two senses."""
    paired: float = 1.0
    sharpness: float = 1.0
    """A different word gets `paired` times this power of its best cosine."""
    characters: float = 0.0
    order: float = 0.0
    clash: float = 0.0
    drift: float = 0.0

    # The odds of the sentence's side against the query's: `side`, times this power of the
    # ratio of their weights.
    side: float = 1.0
    balance: float = 1.0
    vector: float = 0.0
    """The share of the cosine of the sentence vectors."""

    # The most that each penalty takes from the score.
    negation: float = 0.0
    numbers: float = 0.0
    missing: float = 0.0
    sense: float = 0.0
    usage: float = 0.0

    distinct: bool = True
    """Count a repeated word once."""


# Fitted on training splits by scripts/fit_ranker.py.
DEFAULT = Weights(
    rarity=0.55,
    emphasis=0.48,
    number=0.36,
    single=0.32,
    question=-1.7,
    ambiguous=0.0,
    collection=0.53,
    identity=1.0,
    paired=1.0,
    sharpness=1.3,
    characters=0.3,
    order=0.07,
    clash=0.95,
    drift=0.7,
    side=0.4,
    balance=-0.5,
    vector=0.29,
    negation=0.3,
    numbers=0.1,
    missing=0.35,
    sense=0.06,
    usage=0.0,
    distinct=False,
)
RANKERS = {"default": DEFAULT, "paper": Weights()}
