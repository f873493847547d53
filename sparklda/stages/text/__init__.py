"""The tables between the input and training: articles, sentences, vocabulary, corpus and summaries."""
