"""An extrinsic test: how well a softmax classifier reads labels off sentence vectors."""

import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from duoyi.search.evaluation.baselines import batches
from duoyi.search.evaluation.files import read_records
from duoyi.senses.analysis import analyse
from duoyi.senses.context import unit
from duoyi.senses.model import Model
from duoyi.senses.ragged import Floats
from duoyi.senses.textfile import FileError

_FOLDS = 5
_INVERSE_PENALTY = 10
"""Vectors of length 1 have small components, which the usual penalty would flatten."""


@dataclass(frozen=True)
class Classification:
    classifier: str
    texts: int
    accuracy: float
    macro_f1: float


def score_classification(
    path: Path,
    model: Model,
    test: Path | None = None,
    text_field: str = "text",
    label_field: str = "label",
    encoding: str | None = None,
) -> Iterator[Classification]:
    """Fitted on `path` and scored on `test`; or, without that, cross-validated."""

    def examples(file: Path) -> tuple[Floats, list[str]]:
        records = read_records(file, encoding, text_field)
        # A repeated row would be scored in one fold after being learned in another.
        texts, labels = zip(*{(r.text, r.label(label_field)): 0 for r in records}, strict=True)
        vectors = np.vstack([analyse(model, some).vectors for some in batches(texts)])
        return unit(vectors.astype(np.float32)), list(labels)

    vectors, labels = examples(path)
    sizes, least = sorted(Counter(labels).values()), 1 if test else 2
    if len(sizes) < 2 or sizes[-2] < least:
        raise FileError(path, f"needs two labels or more, with {least} or more texts for each")
    unseen, truth = examples(test) if test else (None, labels)
    classifiers = {
        "majority": DummyClassifier(),
        "softmax": LogisticRegression(C=_INVERSE_PENALTY, max_iter=1000),
    }
    for name, classifier in classifiers.items():
        # scikit-learn warns of labels with few texts, which are scored like the rest.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            if test:
                guesses = classifier.fit(vectors, labels).predict(unseen)
            else:
                folds = StratifiedKFold(min(_FOLDS, sizes[-1]), shuffle=True, random_state=0)
                guesses = cross_val_predict(classifier, vectors, labels, cv=folds)
            figures = accuracy_score(truth, guesses), f1_score(truth, guesses, average="macro")
        yield Classification(name, len(truth), *(100 * float(figure) for figure in figures))
