"""Comparative summarization: what is in one set of documents and not in the other."""
