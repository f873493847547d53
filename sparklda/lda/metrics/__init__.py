"""Measures of a model and of summaries."""
