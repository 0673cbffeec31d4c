"""What can be measured, and the steps of each. Every step runs in a process of its own."""

from typing import NamedTuple

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
GRAPH_CAP = 100_000
"""The most sentences in an HNSW graph. A smaller graph is quicker to search, so a peer gains."""


class System(NamedTuple):
    steps: tuple[str, ...]
    preparation: tuple[str, ...] = ()
    """Not timed, and kept for later runs."""
    server: bool = False


COMPARED = {
    "embedded": System(("stores.build", "stores.search", "stores.start")),
    "bm25s": System(("peer_bm25s.build", "peer_bm25s.search")),
    "model2vec": System(
        ("peer_model2vec.build", "peer_model2vec.search"), ("peer_model2vec.prepare",)
    ),
    "minilm": System(("peer_minilm.measure",), ("peer_model2vec.prepare", "peer_minilm.prepare")),
    "elasticsearch": System(("stores.on_elasticsearch",), server=True),
    "plain": System(("peer_elasticsearch.measure",), server=True),
}
FEATURES = {
    "features": System(("features.embedded",)),
    "features-elasticsearch": System(("features.on_elasticsearch",), server=True),
}
SYSTEMS = COMPARED | FEATURES | {"training": System(("training.duoyi", "training.gensim"))}
