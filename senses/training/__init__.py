"""Making a model: from a corpus, from another model, or from labelled examples."""
