"""What a page is made from. All of it is of bounded size."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sparklda.analysis.study.labels import Row
from sparklda.store.models import Topic


@dataclass(frozen=True)
class ModelView:
    """`path` is from the folder that holds reports/. `named` and `own_subjects` were named by the user.

    To move a topic makes a subject the user's, so some of those are among the `made_subjects` too.
    """

    name: str
    path: str
    topics: Sequence[Topic]
    named: Sequence[int]
    own_subjects: Sequence[str]
    made_subjects: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class CorpusView:
    """One workspace. `facts` has those of each finished stage, and `study` the rows of a study's tables."""

    name: str
    title: str
    details_key: str
    facts: Mapping[str, Mapping[str, Any]]
    models: Sequence[ModelView]
    metrics: Sequence[Row]
    settings: Sequence[Row]
    answers: Sequence[Row]
    repeated: Sequence[Row] = ()
    refresh: Row | None = None
    study: Mapping[str, Sequence[Row]] = field(default_factory=dict)
    failures: Sequence[Row] = ()
