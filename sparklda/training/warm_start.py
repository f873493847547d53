"""Train from an earlier model's topics, by finishing. A refresh first looks for new subjects."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa

from sparklda import schemas
from sparklda.config import Config, ModelConfig
from sparklda.errors import InputError
from sparklda.lda.documents import Documents
from sparklda.lda.finishing.passes import Finishing
from sparklda.lda.topic_model import Counts
from sparklda.lda.updating.matching import by_new_ids, earlier_word_ids
from sparklda.lda.updating.renewal import renew
from sparklda.rows import NewScratch, Rows
from sparklda.schemas import ADDED, CHANGED
from sparklda.store.draws import is_drawn
from sparklda.store.models import StoredModel
from sparklda.store.workspace import Workspace
from sparklda.training.finish import Start, start_and_finish
from sparklda.training.plan import CorpusSize, Plan, Trained
from sparklda.training.rounds import transfer

# Of fresh articles, searched for new subjects.
_SEARCHED_TOKENS = 3_000_000
# A new topic has further to go than one that only follows its articles.
_PASSES_FOR_NEW_TOPICS = 15
# Of the new text's tokens, in the earlier vocabulary.
_LEAST_KNOWN_SHARE = 0.2


@dataclass(frozen=True, kw_only=True)
class WarmStart:
    """Both arrays are over the new vocabulary. `fresh` is the changes of added and changed articles."""

    counts: Counts
    document_shares: np.ndarray
    fresh: Rows
    fresh_share: float

    @classmethod
    def of(cls, last: StoredModel, earlier: Workspace, workspace: Workspace, config: Config) -> Self:
        terms = (workspace / "vocabulary").read_small(schemas.VOCABULARY, ["term"])["term"].combine_chunks()
        ids = earlier_word_ids(terms, last.terms)
        documents = last.tables["vocabulary"]["documents"].to_numpy()
        # A word outside the last vocabulary was below min_df, or past the cap and as rare as its rarest.
        is_capped = len(documents) >= config.corpus.max_words
        unlisted = documents.min() if is_capped else earlier.require("vocabulary").facts["min_df"]
        changes = workspace.require("changes").facts
        return cls(
            counts=carried_counts(last, workspace, config.model),
            document_shares=by_new_ids(documents, ids, unlisted)
            / earlier.require("corpus").facts["train_articles"],
            fresh=workspace.read("changes", schemas.CHANGES).where("change", ADDED, CHANGED),
            fresh_share=(changes[ADDED] + changes[CHANGED]) / workspace.require("articles").facts["articles"],
        )


def carried_counts(earlier: StoredModel, workspace: Workspace, config: ModelConfig) -> Counts:
    """Over the workspace's vocabulary."""
    words = (workspace / "vocabulary").read_small(schemas.VOCABULARY, ["term"])
    ids, model = earlier_word_ids(words["term"].combine_chunks(), earlier.terms), earlier.model
    alpha = np.full(len(model.alpha), config.alpha or model.alpha)
    return Counts(by_new_ids(model.word_topic(), ids), alpha, config.beta or model.beta)


def train_from(
    start: WarmStart,
    spared: Collection[int],
    training: Rows,
    plan: Plan,
    size: CorpusSize,
    scratch: NewScratch,
) -> Trained:
    """A new subject takes the place of no topic that is `spared`."""
    share = _SEARCHED_TOKENS / max(start.fresh_share * size.tokens, 1)
    searched = start.fresh.filter(lambda batch: is_drawn(batch["id"], share, plan.seed))
    articles = training.select("id", "word_ids").join(searched, "id", "left")
    unpack, shares = transfer.packed(start.counts), start.document_shares

    def renewed(articles: pa.Table) -> Trained:
        earlier, fresh = unpack(), Documents.from_arrow(articles.drop_null().sort_by("id")["word_ids"])
        word_topic, new_topics = renew(earlier, shares, fresh, plan.seed, plan.threads, spared)
        return Trained(earlier, new_topics=tuple(new_topics)).with_table(word_topic)

    def finishing_of(started: Trained) -> Finishing:
        finishing = Finishing.of(started.counts, size.word_counts, plan.finish_passes)
        if started.new_topics:
            return replace(finishing, passes=max(plan.finish_passes, _PASSES_FOR_NEW_TOPICS))
        return replace(finishing, first_smoothing=0)

    fresh_only = articles.where("change", ADDED, CHANGED)
    return start_and_finish(Start(renewed, articles, fresh_only), finishing_of, training, plan, scratch)


def train_again(counts: Counts, training: Rows, plan: Plan, size: CorpusSize, scratch: NewScratch) -> Trained:
    """For --from."""
    known = size.word_counts[counts.word_topic.any(axis=1)].sum() / size.tokens
    if known < _LEAST_KNOWN_SHARE:
        raise InputError(f"the model to start from knows only {known:.0%} of this text; leave out --from")
    finishing = replace(Finishing.of(counts, size.word_counts, plan.finish_passes), first_smoothing=0)
    return finish_again(counts, finishing, training, plan, scratch)


def finish_again(
    counts: Counts, finishing: Finishing, training: Rows, plan: Plan, scratch: NewScratch
) -> Trained:
    unpack, articles = transfer.packed(counts), training.select("id", "word_ids")
    start = Start(lambda _: Trained(unpack()), articles, training.runner.rows(articles.schema.empty_table()))
    plan = replace(plan, finish_passes=finishing.passes)
    return start_and_finish(start, lambda _: finishing, training, plan, scratch)
