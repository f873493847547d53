"""How far a summary's words are from its article's, as in FRESA (Torres-Moreno et al. 2010).

The Jensen-Shannon divergence, in bits, between their distributions of words, and of pairs of adjacent
words. Unlike FRESA it needs no smoothing, and it leaves out skip pairs.
"""

import numpy as np
from scipy.special import rel_entr

from sparklda.lda.documents import Documents


def summary_divergences(articles: Documents, sentence_lengths: Documents, positions: Documents) -> np.ndarray:
    """By article: tokens in the summary, then both divergences; NaN where either side has nothing."""
    is_chosen = np.zeros(len(sentence_lengths.word_ids), bool)
    is_chosen[sentence_lengths.offsets[positions.owners] + positions.word_ids] = True
    sentences = np.repeat(np.arange(len(is_chosen)), sentence_lengths.word_ids)
    owners, words, in_summary = articles.owners, articles.word_ids.astype(np.int64), is_chosen[sentences]
    firsts = np.flatnonzero(sentences[:-1] == sentences[1:])
    pairs = words[firsts] * (words.max(initial=0) + 1) + words[firsts + 1]
    return np.array(
        [
            np.bincount(owners, in_summary, len(articles)),
            _js_bits(owners, words, in_summary, len(articles)),
            _js_bits(owners[firsts], pairs, in_summary[firsts], len(articles)),
        ]
    )


def _js_bits(owners: np.ndarray, items: np.ndarray, in_summary: np.ndarray, n_articles: int) -> np.ndarray:
    _, first, cell = np.unique(items * n_articles + owners, return_index=True, return_inverse=True)
    cell_owners = owners[first]
    whole, kept = (np.bincount(owners, weights, n_articles) for weights in (None, in_summary))
    p = np.bincount(cell) / whole[cell_owners]
    q = np.bincount(cell, in_summary) / np.maximum(kept, 1)[cell_owners]
    nats = (rel_entr(p, (p + q) / 2) + rel_entr(q, (p + q) / 2)) / 2
    return np.where(kept > 0, np.bincount(cell_owners, nats, n_articles) / np.log(2), np.nan)
