"""How many topics a corpus has.

One model is trained on a sample, with more topics than are wanted. They are then merged a pair at a time, and
held-out words are scored along the way. Nothing is lost while copies and halves of a subject are merged.
Separate models for each number would cost more, and differ by luck as much as by their number.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from sparklda.config.steering import ENOUGH_GAIN
from sparklda.lda.documents import Documents
from sparklda.lda.finishing.passes import Finishing
from sparklda.lda.inference import Inference
from sparklda.lda.metrics import measures
from sparklda.lda.sampling import sketching
from sparklda.lda.topic_model import TopicModel
from sparklda.lda.topic_tree import ward_merges

MOST_TOPICS = 160

_HELD_OUT_ONE_IN, _DOCUMENTS_A_TOPIC, _LEAST_COUNT = 10, 5, 3
_SKETCHES, _SWEEPS, _PASSES, _BETA = 2, 30, 6, 0.01
_MOST_ALPHA_SUM, _ALPHA_A_TOKEN = 5.0, 0.05
# Documents that mix many topics are predicted well only under a stronger prior.
_ALPHA_FACTORS = (1, 4)
_STEP, _STILL_RISING = 1.2, 0.99


@dataclass(frozen=True)
class Curve:
    """For rising numbers of `topics`, the held-out `perplexity`; and that without topics."""

    topics: np.ndarray
    perplexity: np.ndarray
    unigram_perplexity: float

    @property
    def gain(self) -> np.ndarray:
        """What each number adds to the log likelihood, as a share of the most that any does."""
        nats = np.log(self.unigram_perplexity / self.perplexity)
        return np.asarray(nats / nats.max() if nats.max() > 0 else np.ones_like(nats))

    @property
    def choice(self) -> int:
        """The fewest topics that gain enough, interpolated between those that were tried."""
        first = int(np.argmax(self.gain >= ENOUGH_GAIN))
        around = slice(max(first - 1, 0), first + 1)
        return int(np.ceil(np.interp(ENOUGH_GAIN, self.gain[around], self.topics[around]) - 0.1))

    @property
    def why(self) -> str:
        best = int(self.gain.argmax())
        if self.perplexity[best] >= self.unigram_perplexity:
            return f"{self.choice} topics: no number of them predicts held-out words better than none does."
        reason = (
            f"{self.choice} topics: the fewest that give {ENOUGH_GAIN:.0%} of what any number up to "
            f"{self.topics[-1]} adds in predicting held-out words (perplexity {self.unigram_perplexity:,.0f} "
            f"without topics, and {self.perplexity[best]:,.0f} at best)."
        )
        is_rising = best == len(self.gain) - 1 and self.gain[-2:][0] < _STILL_RISING
        return reason + " More than were tried may do better still." * bool(is_rising)


def topic_curve(sample: Documents, n_words: int, seed: int, threads: int = 1) -> Curve | None:
    """The sample is in a random order. None if it is too small to hold any words out."""
    is_held_out = np.arange(len(sample)) % _HELD_OUT_ONE_IN == _HELD_OUT_ONE_IN - 1
    training, test = (
        Documents.from_arrow(sample.to_arrow().filter(part)) for part in (~is_held_out, is_held_out)
    )
    counts = np.bincount(training.word_ids, minlength=n_words)
    is_common = counts >= _LEAST_COUNT
    training, test, counts = training.renumbered(is_common), test.renumbered(is_common), counts[is_common]
    if not (test.lengths > 1).any():
        return None

    most = int(np.clip(len(training) // _DOCUMENTS_A_TOPIC, 2, MOST_TOPICS))
    alpha = min(_ALPHA_A_TOKEN * training.lengths.mean(), _MOST_ALPHA_SUM) / most
    start = sketching.sketch(
        training,
        len(counts),
        most,
        alpha=alpha,
        beta=_BETA,
        seed=seed,
        sweeps=_SWEEPS,
        sketches=_SKETCHES,
        will_finish=True,
        threads=threads,
    )
    word_topic = Finishing.of(start, counts, _PASSES).run(start.word_topic, training, threads)
    mixtures = Inference(TopicModel.from_counts(word_topic, alpha, _BETA)).mixtures(training)
    by_document = mixtures * training.lengths[:, None].astype(np.float32)

    tried = np.unique(np.round(np.geomspace(2, most, int(np.log(most) / np.log(_STEP)) + 1)).astype(int))
    sums, unigram_nats = [], np.log(counts / counts.sum())
    for merged, members in merges(word_topic, by_document):
        if len(members) in tried:
            # Merged topics are larger, and get more of each prior.
            model = TopicModel.from_counts(merged, alpha * members, 2 * _BETA * (most / len(members)) ** 0.5)
            priors = (replace(model, alpha=factor * model.alpha) for factor in _ALPHA_FACTORS)
            scored = (measures.completion_sums(test, Inference(each), unigram_nats) for each in priors)
            sums.append(max(scored, key=lambda each: each[1]))
    tokens, nats, unigram = np.array(sums[::-1]).T
    return Curve(tried, np.exp(-nats / tokens), float(np.exp(-unigram[0] / tokens[0])))


def merges(word_topic: np.ndarray, document_topic: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """From all topics down to two: n_wk, and how many of the first topics each has in it.

    Two topics are as good as one if they have the same words, or else the same documents.
    """
    tables = [np.array(table.T, np.float32, order="C") for table in (word_topic, document_topic)]
    members, tree = np.ones(len(tables[0])), ward_merges(tables)
    while np.count_nonzero(members) > 1:
        yield tables[0][members > 0].T, members[members > 0]
        kept, gone, _ = next(tree)
        members[kept], members[gone] = members[kept] + members[gone], 0
