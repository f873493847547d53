"""Documents that can be asked questions: articles, with their mixtures by some model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

from sparklda import schemas
from sparklda.rows import Rows
from sparklda.stages.mixtures import own_mixtures, own_word_ids, word_ids_from_text
from sparklda.store.models import PublishedModel, StoredModel, Topic
from sparklda.store.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Collection:
    """`mixtures` has `id` and `mixture`, for articles with words. The rest is read only if it is needed."""

    workspace: Workspace
    topics: Sequence[Topic]
    mixtures: Rows
    word_ids: Callable[[], Rows]
    model: Callable[[], StoredModel]

    @classmethod
    def trained_on(cls, workspace: Workspace, model: PublishedModel, topics: Sequence[Topic]) -> Self:
        return cls(
            workspace=workspace,
            topics=topics,
            mixtures=_with_words(own_mixtures(workspace, model)),
            word_ids=partial(own_word_ids, workspace, model),
            model=lambda: model.stored,
        )

    @classmethod
    def inferred(cls, workspace: Workspace, model: StoredModel) -> Self:
        """What `infer` has written."""
        return cls(
            workspace=workspace,
            topics=model.topics(1),
            mixtures=_with_words(workspace.read("mixtures", schemas.MIXTURES)),
            word_ids=partial(word_ids_from_text, workspace, model),
            model=lambda: model,
        )


def _with_words(mixtures: Rows) -> Rows:
    return mixtures.where("status", "ok").select("id", "mixture")
