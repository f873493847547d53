"""From a model of words to one of meaning: cluster some articles, and finish their counts on all the text."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from sparklda.lda.documents import Documents
from sparklda.lda.finishing.passes import Finishing
from sparklda.lda.inference import Inference
from sparklda.lda.meaning.algebra import centred, membership
from sparklda.lda.meaning.classifier import Classifier, Cues
from sparklda.lda.meaning.clustering import cluster
from sparklda.lda.meaning.coherence import regularized
from sparklda.lda.meaning.vectors import completed_vectors, topicality, with_mixtures
from sparklda.lda.topic_model import Counts, TopicModel
from sparklda.rows import NewScratch, Rows
from sparklda.training.guides import Guide
from sparklda.training.plan import CorpusSize, Plan, Trained
from sparklda.training.warm_start import finish_again

# Each pass leads a topic away from its cluster, towards what words alone would find.
_SHARE_OF_PASSES = 1 / 3
# A cluster of fewer documents says less about a topic's words than the model of words does.
_LEAST_MEMBERS = 3


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """The articles that are clustered, and the vocabulary's first words, with such vectors as they have.

    A row of `vectors` is zeros for an article without one. `term_hashes` is the cue of every word.
    `languages` numbers each article's language, if there are several.
    """

    documents: Documents
    cues: Documents
    vectors: np.ndarray
    word_vectors: np.ndarray
    term_hashes: np.ndarray
    languages: np.ndarray | None
    is_for_every_text: bool


class MeaningTrainer:
    """`words` is a finished model of words, and `guides` are its guided topics."""

    def __init__(self, evidence: Evidence, words: Trained, guides: Mapping[int, Guide]) -> None:
        self._evidence, self._words, self._guides = evidence, words, guides
        self._n_topics = len(words.counts.alpha)
        model = TopicModel.from_counts(*words.counts[:3])
        self._inference, cues = Inference(model), Cues.commonest(evidence.cues, self._n_topics)
        self._mixtures = self._inference.mixtures(evidence.documents)
        self._word_cues = cues.places(evidence.term_hashes)
        if evidence.languages is None:
            by_word, is_cue = topicality(model), self._word_cues >= 0
            by_cue = np.full(len(cues.hashes), (by_word.min() + np.median(by_word)) / 2, np.float32)
            by_cue[self._word_cues[is_cue]] = by_word[is_cue]
            cues = replace(cues, weights=cues.weights * by_cue)
        self._cues, self._features = cues, cues.features(evidence.cues)

    def clustered(self, seed: int, threads: int) -> tuple[np.ndarray, tuple[float | None, ...]]:
        """Each article's topic, and each topic's support."""
        evidence = self._evidence
        word_cues = self._word_cues[: len(evidence.word_vectors)]
        # On one thread BLAS rounds alike on any number of cores, and a last digit can move a document.
        with threadpool_limits(1):
            vectors = completed_vectors(
                self._features,
                evidence.vectors,
                word_cues[word_cues >= 0],
                evidence.word_vectors[word_cues >= 0],
            )
            if evidence.languages is None:
                vectors = with_mixtures(vectors, self._mixtures)
            else:
                # A model of words finds the languages, and so in part does an embedder.
                members = membership(evidence.languages, evidence.languages.max() + 1)
                means = members @ vectors / np.maximum(members.sum(axis=1), 1)[:, None]
                vectors = centred(vectors - means[evidence.languages])
            labels, support = cluster(vectors, self._n_topics, self._guided_labels(), seed, threads)
        return labels, tuple(support.tolist())

    def carried(self, earlier: Classifier, unchanged_guides: Collection[int]) -> np.ndarray:
        """Each article's topic by an earlier model, except where a topic is new or newly guided."""
        evidence, by_words = self._evidence, self._mixtures.argmax(axis=1)
        priors = earlier.priors(evidence.cues, evidence.documents.lengths, evidence.vectors)
        labels, new = (
            self._inference.mixtures(evidence.documents, priors).argmax(axis=1),
            self._words.new_topics,
        )
        labels = np.where(np.isin(labels, new) | np.isin(by_words, new), by_words, labels)
        guided = self._guided_labels()
        return np.where((guided >= 0) & ~np.isin(guided, list(unchanged_guides)), guided, labels)

    def _guided_labels(self) -> np.ndarray:
        """An article is a guide's if it has one of the guide's words, and that is its top topic."""
        documents, by_words = self._evidence.documents, self._mixtures.argmax(axis=1)
        labels = np.full(len(documents), -1)
        for topic, guide in self._guides.items():
            holders = documents.owners[np.isin(documents.word_ids, guide.word_ids)]
            labels[holders[by_words[holders] == topic]] = topic
        return labels

    def classifier(self, labels: np.ndarray) -> Classifier:
        evidence = self._evidence
        fitted = Classifier.fit(self._cues, self._features, labels, self._n_topics)
        if not evidence.is_for_every_text:
            return fitted
        known = evidence.vectors.any(axis=1)
        with threadpool_limits(1):
            return fitted.with_vectors(
                evidence.vectors[known], labels[known], spans_languages=evidence.languages is not None
            )

    def finished(
        self, classifier: Classifier, training: Rows, plan: Plan, size: CorpusSize, scratch: NewScratch
    ) -> Trained:
        """The words of the articles that the classifier gives to each topic, after a few passes."""
        evidence, before = self._evidence, self._words.counts
        priors = classifier.priors(evidence.cues, evidence.documents.lengths, evidence.vectors)
        bags, shares = (
            evidence.documents.bags(plan.n_words),
            priors / np.maximum(priors.sum(axis=1, keepdims=True), 1),
        )
        counts = np.asarray(bags.T @ shares, np.float32)
        is_small = np.bincount(shares.argmax(axis=1), minlength=self._n_topics) < _LEAST_MEMBERS
        counts[:, is_small] += before.word_topic[:, is_small] * np.float32(max(bags.sum(), 1) / size.tokens)
        sizes = shares.sum(axis=0, dtype=np.float64) + 1
        alpha = before.alpha if np.ptp(before.alpha) == 0 else before.alpha.sum() * sizes / sizes.sum()
        start = Counts(counts, alpha, before.beta)
        passes = math.ceil(plan.finish_passes * _SHARE_OF_PASSES) if evidence.languages is None else 1
        finishing = Finishing.of(start, size.word_counts, passes)
        table = finish_again(start, finishing, training, plan, scratch).counts.word_topic
        # Translations never meet in one text.
        table = regularized(table, bags) if evidence.languages is None else table
        return replace(self._words, counts=start._replace(word_topic=table), task_seconds=None)
