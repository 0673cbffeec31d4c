"""duoyi's Python API. docs/api.md is its reference."""

from duoyi.indexer.documents import Document
from duoyi.indexer.stores.locate import Elasticsearch
from duoyi.search.comparing import compare, compare_pairs
from duoyi.search.index import Index
from duoyi.search.tagging import tag
from duoyi.search.words import analogy, profiles, similar
from duoyi.senses.errors import DuoyiError
from duoyi.senses.model import Model

__all__ = [
    "Document",
    "DuoyiError",
    "Elasticsearch",
    "Index",
    "Model",
    "analogy",
    "compare",
    "compare_pairs",
    "profiles",
    "similar",
    "tag",
]
