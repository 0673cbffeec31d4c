"""Scores for a model and the rankers on a user's own data. Every figure is out of 100."""
