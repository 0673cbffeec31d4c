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
    answered: float = 0.0
    """A question word of the query, against a sentence that has none."""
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

    # The query's side counts 1. The sentence's counts side * r ** balance, and the cosine of the
    # sentence vectors vector * r ** reach, where r is the sentence's weight over the query's.
    side: float = 1.0
    balance: float = 1.0
    vector: float = 0.0
    reach: float = 0.0

    # The most that each penalty takes from the score.
    negation: float = 0.0
    numbers: float = 0.0
    amount: float = 0.0
    missing: float = 0.0
    sense: float = 0.0
    usage: float = 0.0

    distinct: bool = True
    """Count a repeated word once."""


# Fitted on training splits by scripts/fit_ranker.py.
DEFAULT = Weights(
    rarity=0.32,
    emphasis=0.29,
    number=0.09,
    single=-0.11,
    question=-0.66,
    answered=-1.03,
    ambiguous=0.08,
    collection=0.3,
    identity=1.0,
    paired=0.96,
    sharpness=1.06,
    characters=0.32,
    order=0.11,
    clash=0.69,
    drift=0.73,
    side=0.55,
    balance=-0.05,
    vector=0.41,
    reach=-0.47,
    negation=0.3,
    numbers=0.12,
    amount=0.17,
    missing=0.7,
    sense=0.21,
    usage=0.0,
    distinct=False,
)
RANKERS = {"default": DEFAULT, "paper": Weights()}
