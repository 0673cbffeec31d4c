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
    collection: float = 0.0
    """For a query's word, its rarity in the index against its rarity in the model."""

    answer_length: float = 0.0
    """If only the query asks, the sentence is taken for its answer by 1 - r ** -answer_length."""
    # To that degree, these join the logarithm of a query word's weight,
    answer_question: float = 0.0
    answer_rarity: float = 0.0
    answer_emphasis: float = 0.0
    answer_single: float = 0.0
    answer_collection: float = 0.0
    answer_late: float = 0.0
    """Its place: a question names its topic first, and an answer may leave that out."""
    answer_first: float = 0.0
    answer_focus: float = 0.0
    """Its nearness to the question word."""
    # these the logarithms of `side` and `vector`,
    answer_side: float = 0.0
    answer_vector: float = 0.0
    # and this `order`.
    answer_order: float = 0.0

    # A word's credit, from 0 to 1.
    identity: float = 0.0
    """What a shared word gets whatever the cosine of its two senses."""
    paired: float = 1.0
    """A different word gets this times its best cosine."""
    characters: float = 0.0
    order: float = 0.0
    clash: float = 0.0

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
    extra: float = 0.0
    # The rates at which these take from it.
    length: float = 0.0
    sense: float = 0.0
    usage: float = 0.0
    doubt: float = 0.0
    """The last two rates are multiplied by this power of what the score so far lacks of 1."""

    distinct: bool = True
    """Count a repeated word once."""


# Fitted on training splits by scripts/fit_ranker.py.
DEFAULT = Weights(
    rarity=0.37,
    emphasis=0.33,
    number=0.22,
    single=-0.1,
    question=-0.56,
    collection=0.42,
    answer_length=3.0,
    answer_question=-1.21,
    answer_rarity=0.64,
    answer_emphasis=-0.29,
    answer_single=-0.08,
    answer_collection=0.32,
    answer_late=1.15,
    answer_first=0.53,
    answer_focus=0.41,
    answer_side=-2.12,
    answer_vector=-0.97,
    answer_order=0.16,
    identity=1.0,
    paired=0.92,
    characters=0.31,
    order=0.08,
    clash=0.4,
    side=0.51,
    balance=-0.02,
    vector=0.41,
    reach=-0.19,
    negation=0.3,
    numbers=0.05,
    amount=0.33,
    missing=0.45,
    extra=0.16,
    length=0.08,
    sense=3.13,
    usage=3.89,
    doubt=5.0,
    distinct=False,
)
RANKERS = {"default": DEFAULT, "paper": Weights()}
