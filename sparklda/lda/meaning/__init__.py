"""Topics from embeddings: a vector for each text, their clusters, and a classifier of those."""
