"""Documents to stored sentences: readers, sentence splitting, the pipeline, the two stores."""
