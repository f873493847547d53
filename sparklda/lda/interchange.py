"""Models to and from other tools. A topic keeps its place in the order."""

import gzip
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from sparklda.errors import ConfigError, InputError
from sparklda.lda.topic_model import Counts, TopicModel

# Of a document, since a model does not say how many it had. It lies between a post's and an article's.
_USUAL_TOKENS = 50


def to_pyldavis(model: TopicModel, words: Sequence[str], word_counts: np.ndarray) -> dict[str, Any]:
    """The arguments of pyLDAvis.prepare.

    It uses documents only to weigh topics, so each topic stands as one document, as long as the topic is.
    Its script takes topics to count from 1, and 0 to mean none, so the map says how its numbers go.
    """
    return {
        "topic_term_dists": [[float(f"{p:.6g}") for p in topic] for topic in model.probabilities.tolist()],
        "doc_topic_dists": np.eye(len(model.tokens)).tolist(),
        "doc_lengths": np.maximum(model.tokens, 1).tolist(),
        "vocab": list(words),
        "term_frequency": word_counts.tolist(),
        "sort_topics": False,
        "start_index": 1,
        "plot_opts": {"xlab": "PC1", "ylab": "PC2 (circle 1 is sparklda's topic 0)"},
    }


def _gensim() -> Any:
    try:
        import gensim
    except ImportError as error:
        raise ConfigError("gensim's format needs gensim; install it with `pip install gensim`") from error
    return gensim


def to_gensim(model: TopicModel, words: Sequence[str]) -> Any:
    """An LdaModel, whose id2word is a Dictionary with our word ids.

    `update` weighs new documents against those that the model has seen, and erases one that has seen none.
    """
    gensim = _gensim()
    dictionary = gensim.corpora.Dictionary()
    dictionary.token2id = {word: number for number, word in enumerate(words)}
    lda = gensim.models.LdaModel(
        id2word=dictionary, num_topics=len(model.alpha), alpha=model.alpha, eta=model.beta
    )
    lda.state.sstats[:] = model.word_topic().T
    lda.num_updates = lda.state.numdocs = math.ceil(model.tokens.sum() / _USUAL_TOKENS)
    lda.sync_state()
    return lda


def from_gensim(path: str) -> tuple[Counts, list[str]]:
    """The counts, and the word of each of their rows."""
    load = _gensim().models.LdaModel.load
    try:
        lda = load(path)
        counts = Counts(
            np.asarray(lda.state.sstats.T, np.float32), np.asarray(lda.alpha, float), float(np.mean(lda.eta))
        )
        return counts, [str(lda.id2word.get(number)) for number in range(lda.num_terms)]
    except Exception as error:
        # Unpickling the wrong file can raise anything.
        raise InputError(
            f"{path} is not a model that gensim's LdaModel saved, with the files beside it: {error}"
        ) from error


def from_mallet(path: str) -> tuple[Counts, list[str]]:
    """From the file of --output-state, whose lines end in a token's word and its topic."""
    rows: dict[str, np.ndarray] = {}
    try:
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            _, alphas, beta = (lines.readline().partition(":")[2] for _ in range(3))
            alpha = np.array(alphas.split(), float)
            for line in lines:
                _, word, topic = line.rsplit(maxsplit=2)
                if word not in rows:
                    rows[word] = np.zeros(len(alpha), np.float32)
                rows[word][int(topic)] += 1
        return Counts(np.stack(list(rows.values())), alpha, float(beta)), list(rows)
    except (OSError, EOFError, ValueError, IndexError) as error:
        raise InputError(
            f"{path} is not the gzip file that MALLET's --output-state writes: {error}"
        ) from error
