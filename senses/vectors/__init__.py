"""Sources of word vectors: each is one module, and `methods` is their common interface."""
