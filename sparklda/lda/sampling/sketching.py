"""Topics from summaries: several short chains combined, or one long chain."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sparklda.lda.documents import Documents
from sparklda.lda.kernels.threads import side_by_side
from sparklda.lda.sampling import annealing, sketch_text
from sparklda.lda.sampling.chain import Chain
from sparklda.lda.sampling.clustering import cluster_documents
from sparklda.lda.sampling.combining import combine
from sparklda.lda.sampling.priors import fit_alpha, fit_beta
from sparklda.lda.sampling.single_chain import single_chain
from sparklda.lda.sparse_counts import SparseCounts
from sparklda.lda.topic_model import Counts

_HEAT = annealing.Heat(a=0.8, least_b=4.0)
# Beside a document's tokens, the sum of its priors is at most this much, or a short text would be all prior.
_MOST_PRIOR_SHARE = 0.03
# A word this rare in a sketch's text tells it nothing, and costs as much time as several tokens.
_LEAST_WORD_COUNT, _SMALL_TEXT_TOKENS = 3, 100_000
_AVERAGED_SWEEPS = 2
# A sketch starts from clusters of documents, so many topics of long texts would all repeat the common words.
# This share of those past the first few are made broad ones, and take those words.
_BROAD_SHARE, _FEW_TOPICS, _LONG_TEXT_TOKENS = 0.13, 50, 100
_SETTLING_SWEEPS, _PRIOR_UPDATES, _SWEEPS_AN_UPDATE = 6, 6, 3


@dataclass(frozen=True, kw_only=True)
class Sketcher:
    """What all sketches of a model share.

    `full_lengths`, in the methods, are the tokens of the articles that the summaries stand for.
    """

    n_words: int
    n_topics: int
    alpha: float
    beta: float
    seed: int
    sweeps: int
    learn_priors: bool = False

    def run(
        self,
        summaries: Documents,
        full_lengths: np.ndarray,
        sketches: int,
        *,
        will_finish: bool,
        threads: int,
    ) -> Counts:
        """A model that will not be finished is plain Gibbs sampling, in one chain."""
        if sketches == 1 or not will_finish:
            return single_chain(summaries, **vars(self), is_annealed=will_finish, threads=threads)
        made = side_by_side(partial(self.one, summaries, full_lengths), range(sketches), threads)
        return self.combined(summaries, full_lengths, made)

    def one(self, summaries: Documents, full_lengths: np.ndarray, number: int) -> SparseCounts:
        """The counts of one sketch, as topics by words. They depend on the seed and its number alone."""
        random = np.random.default_rng([self.seed, number])
        budget = sketch_text.budget_tokens(int(full_lengths.sum()), self.n_topics)
        lengths = sketch_text.openings(summaries, budget)
        text = sketch_text.draw_text(summaries, lengths, full_lengths, budget, random)
        if len(text.word_ids) > _SMALL_TEXT_TOKENS:
            is_common = (np.bincount(text.word_ids) >= _LEAST_WORD_COUNT)[text.word_ids]
            text = text.keep_tokens(is_common) if is_common.any() else text
        bags = SparseCounts.summed(text.owners, text.word_ids)
        clusters = cluster_documents(bags, len(text), self.n_topics, random)
        chain = Chain(text, np.repeat(clusters, text.lengths), self.n_words, self.n_topics, random)

        alpha = min(self.alpha, _MOST_PRIOR_SHARE * full_lengths.mean() / self.n_topics)
        draws: list[np.ndarray] = []
        for a, b in annealing.schedule(text, self.n_words, self.n_topics, self.sweeps, _HEAT):
            chain.sweep(alpha + a, self.beta, smoothing=b)
            draws = [*draws, chain.topics.copy()][-_AVERAGED_SWEEPS:]
        counts = SparseCounts.summed(np.concatenate(draws), np.tile(chain.words, len(draws)))
        return counts._replace(values=counts.values / np.float32(len(draws)))

    def combined(
        self, summaries: Documents, full_lengths: np.ndarray, sketches: list[SparseCounts]
    ) -> Counts:
        is_long = full_lengths.mean() >= _LONG_TEXT_TOKENS
        n_broad = int(is_long * max(self.n_topics - _FEW_TOPICS, 0) * _BROAD_SHARE)
        word_topic, support = combine(sketches, self.n_words, self.n_topics, n_broad)
        alpha, beta = np.full(self.n_topics, self.alpha), self.beta
        if self.learn_priors:
            alpha, beta = self._learned_priors(summaries, word_topic)
        return Counts(word_topic, alpha, beta, support)

    def _learned_priors(self, summaries: Documents, word_topic: np.ndarray) -> tuple[np.ndarray, float]:
        """By a chain on whole summaries, in which each word starts in its likeliest combined topic."""
        random, lengths = np.random.default_rng(self.seed), summaries.lengths
        budget = sketch_text.budget_tokens(len(summaries.word_ids), self.n_topics)
        text = sketch_text.draw_text(summaries, lengths, lengths, budget, random)
        by_word = np.where(
            word_topic.any(axis=1),
            word_topic.argmax(axis=1),
            random.integers(self.n_topics, size=self.n_words),
        )
        chain = Chain(text, by_word[text.word_ids], self.n_words, self.n_topics, random)
        alpha = np.full(self.n_topics, min(self.alpha, _MOST_PRIOR_SHARE * lengths.mean() / self.n_topics))
        beta = self.beta
        for sweeps in [_SETTLING_SWEEPS] + [_SWEEPS_AN_UPDATE] * (_PRIOR_UPDATES - 1):
            for _ in range(sweeps):
                chain.sweep(alpha, beta)
            alpha, beta = (
                fit_alpha(chain.document_topic, alpha),
                fit_beta(chain.word_topic, self.n_words, beta),
            )
        return alpha, beta


def sketch(
    documents: Documents,
    n_words: int,
    n_topics: int,
    *,
    will_finish: bool,
    sketches: int = 1,
    threads: int = 1,
    **settings: Any,
) -> Counts:
    """For documents that stand for themselves. `settings` are the other fields of Sketcher."""
    sketcher = Sketcher(n_words=n_words, n_topics=n_topics, **settings)
    return sketcher.run(documents, documents.lengths, sketches, will_finish=will_finish, threads=threads)
