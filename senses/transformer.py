"""Models from the Hugging Face hub, for a teacher or a reranker. Only the extras install these."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from duoyi.senses.context import unit
from duoyi.senses.errors import ModelError
from duoyi.senses.ragged import Floats


@contextmanager
def _loading(name: str, extra: str) -> Iterator[Any]:
    try:
        import sentence_transformers
    except ImportError as error:
        raise ModelError(
            f'--{extra} needs PyTorch; in a clone of duoyi, run `pip install ".[{extra}]"`'
        ) from error
    from transformers.utils import logging

    logging.disable_progress_bar()
    try:
        yield sentence_transformers
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise ModelError(f"cannot load {name}; name a hub model or its folder ({cause})") from error


class Encoder:
    def __init__(self, name: str, extra: str, fast: bool = False) -> None:
        with _loading(name, extra) as library:
            self._model = library.SentenceTransformer(name)
        import torch

        if fast and torch.cpu.get_capabilities().get("avx512_bf16"):
            self._model.to(torch.bfloat16)

    def __call__(self, texts: Sequence[str]) -> Floats:
        vectors = self._model.encode(list(texts), batch_size=128, convert_to_tensor=True)
        return np.asarray(vectors.float().cpu())


class Judge:
    """An encoder or a cross-encoder, whichever the name stands for."""

    def __init__(self, name: str) -> None:
        self._encoder: Encoder | None = None
        with _loading(name, "rerank") as library:
            from transformers import AutoConfig

            kinds = AutoConfig.from_pretrained(name).architectures or []
            if any(kind.endswith("ForSequenceClassification") for kind in kinds):
                self._cross = library.CrossEncoder(name)
            else:
                self._encoder = Encoder(name, "rerank")

    def __call__(self, query: str, texts: Sequence[str]) -> Floats:
        """How well each text matches the query, from 0 to 1."""
        if self._encoder is not None:
            vectors = unit(self._encoder([query, *texts]))
            cosines: Floats = vectors[1:] @ vectors[0]
            return cosines.clip(0, 1)
        pairs = [(query, text) for text in texts]
        return np.asarray(self._cross.predict(pairs, activation_fn=lambda odds: odds.sigmoid()))
