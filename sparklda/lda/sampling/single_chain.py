"""One long chain of exact Gibbs sampling, on all threads: the paper's method, or a single annealed sketch."""

import numpy as np

from sparklda.lda.documents import Documents
from sparklda.lda.sampling import annealing
from sparklda.lda.sampling.gibbs import GibbsSampler
from sparklda.lda.sampling.priors import fit_alpha, fit_beta
from sparklda.lda.sparse_counts import SparseCounts
from sparklda.lda.topic_model import Counts

_HEAT = annealing.Heat(a=0.3, least_b=2.5)
# Priors are learned after a burn-in, in this share of the sweeps, and again every few sweeps.
_LEARNING_SHARE, _SWEEPS_AN_UPDATE = {"annealed": 0.5, "plain": 0.8}, 10


def single_chain(
    documents: Documents,
    *,
    n_words: int,
    n_topics: int,
    alpha: float,
    beta: float,
    seed: int,
    sweeps: int,
    learn_priors: bool,
    is_annealed: bool,
    threads: int,
) -> Counts:
    """n_wk after the last sweep."""
    sampler = GibbsSampler(documents, n_words, n_topics, seed)
    learning = int(sweeps * _LEARNING_SHARE["annealed" if is_annealed else "plain"]) if learn_priors else 0
    if is_annealed:
        for a, b in annealing.schedule(documents, n_words, n_topics, sweeps - learning, _HEAT):
            sampler.run(1, alpha + a, beta, threads=threads, smoothing=b)
    else:
        sampler.run(sweeps - learning, alpha, beta, threads=threads)
    alphas = np.full(n_topics, alpha)
    for left in range(learning, 0, -_SWEEPS_AN_UPDATE):
        alphas = fit_alpha(SparseCounts.of(sampler.document_topic), alphas)
        beta = fit_beta(SparseCounts.of(sampler.word_topic), n_words, beta)
        sampler.run(min(left, _SWEEPS_AN_UPDATE), alphas, beta, threads=threads)
    return Counts(sampler.word_topic, alphas, beta)
