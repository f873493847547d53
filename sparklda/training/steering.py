"""Give each guide a topic of a trained model, and finish again with the guide's articles as its prior.

A prior on the guide's few words alone fails: the topic gathers those words, and their articles stay where
they were. The constants were set on newsgroup posts.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sparklda.lda.finishing.passes import Finishing
from sparklda.lda.updating.renewal import weakest_topics
from sparklda.rows import NewScratch, Rows
from sparklda.training.guides import Guide, guided_text, judged
from sparklda.training.plan import CorpusSize, Plan, Trained
from sparklda.training.warm_start import finish_again

# Prior tokens for each token of the guide's articles.
_PRIOR_WEIGHT, _PASSES = 20, 10
# A topic is about a guide already if the guide's words, taken as one, are among so many of its top words.
_TOP_WORDS = 5


class Earlier(NamedTuple):
    """Of the model that training went on from: each guide's topic, and the named or hidden topics."""

    guided: Mapping[str, int]
    spared: Collection[int]


def steer(
    trained: Trained,
    guides: Sequence[Guide],
    earlier: Earlier | None,
    training: Rows,
    plan: Plan,
    size: CorpusSize,
    scratch: NewScratch,
) -> tuple[Trained, dict[str, dict[str, Any]]]:
    """The steered model, and by name each guide's `topic` and verdict. Each guide has a known word.

    Without an earlier model, the guided topics come first.
    """
    counts, alpha = trained.counts.word_topic, trained.counts.alpha.copy()
    texts = guided_text(guides, training, plan.n_words)
    verdicts = [judged(guide, text, counts) for guide, text in zip(guides, texts, strict=True)]
    topics, emptied = _places(guides, counts, earlier or Earlier({}, ()))

    own = np.stack([text.sum(axis=0) for text in texts], axis=1).astype(np.float32)
    start = counts * np.clip(1 - own.sum(axis=1) / size.word_counts, 0.05, 1).astype(np.float32)[:, None]
    start[:, emptied], alpha[emptied] = 0, np.median(alpha)
    start[:, topics] += own
    support = [None if topic in emptied else each for topic, each in enumerate(trained.support)]
    if earlier is None:
        order = [*topics, *(topic for topic in range(len(alpha)) if topic not in topics)]
        start, alpha, support = start[:, order], alpha[order], [support[each] for each in order if support]
        topics, emptied = list(range(len(topics))), []
    seeds = np.zeros((plan.n_words, max(topics) + 1), np.float32)
    seeds[:, topics] = _PRIOR_WEIGHT * own

    begun = trained.counts._replace(word_topic=start, alpha=alpha, support=None)
    finished = finish_again(
        begun, Finishing.of(begun, size.word_counts, _PASSES, seeds), training, plan, scratch
    )
    steered = replace(
        trained,
        counts=finished.counts,
        support=tuple(support),
        new_topics=(*trained.new_topics, *emptied),
        task_seconds=None,
    )
    found = zip(guides, topics, verdicts, strict=True)
    return steered, {guide.name: {"topic": topic} | verdict for guide, topic, verdict in found}


def _places(guides: Sequence[Guide], word_topic: np.ndarray, earlier: Earlier) -> tuple[list[int], list[int]]:
    """Each guide's topic: the one that it had, or that is about it, or else a weak one, which is emptied."""
    topics = {guide.name: earlier.guided[guide.name] for guide in guides if guide.name in earlier.guided}
    claims = []
    for guide in guides:
        held = word_topic[np.unique(guide.word_ids)].sum(axis=0)
        best = int(held.argmax())
        if (word_topic[:, best] > held[best]).sum() < _TOP_WORDS and best not in earlier.spared:
            claims.append((-held[best], best, guide.name))
    for _, topic, name in sorted(claims):
        if topic not in topics.values():
            topics.setdefault(name, topic)
    homeless = [guide.name for guide in guides if guide.name not in topics]
    kept = {*topics.values(), *earlier.spared}
    has_room = len(kept) + len(homeless) <= word_topic.shape[1]
    emptied = weakest_topics(word_topic, len(homeless), kept if has_room else topics.values())
    topics |= dict(zip(homeless, emptied, strict=True))
    return [topics[guide.name] for guide in guides], emptied
