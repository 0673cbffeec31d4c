"""Multilingual MiniLM as int8 on ONNX Runtime, which was twice as fast as bfloat16 on PyTorch.

Encoding a large corpus would take hours. So a sample gives the rate of indexing, and a query is
encoded by MiniLM but then searches the graph of model2vec's vectors, with model2vec's vector.
"""

import statistics
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
import peer_model2vec
from job import CORES, KINDS, Figures, Job, lines
from peer_model2vec import Vectors
from systems import MINILM
from timing import time_queries, timed
from tokenizers import Tokenizer

_LONGEST = 128
"""Tokens, as in the model's own settings."""
_BATCH = 8
_TRIAL = 30


def prepare(job: Job) -> None:
    if (job.cache / "minilm").exists():
        return
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from transformers import AutoModel, AutoTokenizer

    class Tokens(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = AutoModel.from_pretrained(MINILM, attn_implementation="eager")

        def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
            return self.model(input_ids=ids, attention_mask=mask).last_hidden_state

    tokenizer, made = AutoTokenizer.from_pretrained(MINILM), job.scratch / "minilm"
    tokenizer.save_pretrained(made)
    example = tokenizer(["短句", "一个长一些的句子"], padding=True, return_tensors="pt")
    torch.onnx.export(
        Tokens().eval(),
        (example.input_ids, example.attention_mask),
        job.scratch / "float.onnx",
        input_names=["ids", "mask"],
        dynamic_axes={name: {0: "sentences", 1: "tokens"} for name in ("ids", "mask")},
        dynamo=False,
    )
    quantize_dynamic(job.scratch / "float.onnx", made / "int8.onnx")
    made.replace(job.cache / "minilm")


class Encoder:
    def __init__(self, job: Job, threads: int) -> None:
        folder, options = job.cache / "minilm", onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self._session = onnxruntime.InferenceSession(folder / "int8.onnx", options)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(_LONGEST)
        self._tokenizer.no_padding()

    def _run(self, rows: list[list[int]]) -> Vectors:
        lengths = np.array(list(map(len, rows)))
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = np.concatenate(rows)
        [tokens] = self._session.run(None, {"ids": ids, "mask": mask.astype(np.int64)})
        sums = (tokens * mask[..., None]).sum(axis=1)
        vectors: Vectors = sums / np.linalg.norm(sums, axis=1, keepdims=True)
        return vectors

    def one(self, text: str) -> Vectors:
        return self._run([self._tokenizer.encode(text).ids])

    def many(self, texts: list[str]) -> Vectors:
        """Batches of like length waste no padding, and a core for each loses none to waiting."""
        rows = [each.ids for each in self._tokenizer.encode_batch(texts)]
        order = np.argsort(list(map(len, rows)))
        batches = [[rows[at] for at in order[i : i + _BATCH]] for i in range(0, len(rows), _BATCH)]
        with ThreadPoolExecutor(CORES) as pool:
            return np.concatenate(list(pool.map(self._run, batches)))[order.argsort()]


def measure(job: Job) -> Figures:
    batched, trial = Encoder(job, 1), job.asked("sentence")[:_TRIAL]
    # For a lone query, more threads are not faster on every machine.
    single = min(
        (batched, Encoder(job, CORES)),
        key=lambda encoder: statistics.median(timed(encoder.one, q)["seconds"] for q in trial),
    )
    nearest = peer_model2vec.graph_search(job)
    asked = [query for kind in KINDS for query in job.asked(kind)]
    stand_in = dict(zip(asked, peer_model2vec.encoder(job).encode(asked), strict=True))

    def one(query: str) -> list[str]:
        single.one(query)
        return nearest(stand_in[query][None])[0]

    def many(queries: list[str]) -> list[list[str]]:
        batched.many(queries)
        return nearest(np.array([stand_in[query] for query in queries]))

    queries = time_queries(job, one, many)
    sample = lines(job.text)[: 2 * job.queries]
    return {"queries": queries, "indexing": timed(batched.many, sample) | {"of": len(sample)}}
