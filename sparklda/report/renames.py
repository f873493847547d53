"""When the user last renamed, hid or moved each topic. It tells a pending edit from a past one."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from sparklda.report.views import CorpusView
from sparklda.store.manifest import fingerprint

# By model, topic_uid and field: a `hash` of its value, and the `times` of its changes, in ms since 1970.
Renames = dict[str, dict[str, dict[str, dict[str, Any]]]]

# One change may be the page's own file being applied. After two, an edit is certainly past.
_KEPT_TIMES = 2


def renames(corpora: Sequence[CorpusView], before: Mapping[str, Any] | None) -> Renames:
    """`before` is what this gave for the last page, if there was one."""
    found: Renames = {}
    now = time.time_ns() // 10**6
    for model in (model for corpus in corpora for model in corpus.models):
        for topic in model.topics:
            was = (before or {}).get(model.path, {}).get(topic.topic_uid, {})
            values = {"name": topic.topic in model.named and topic.name, "is_hidden": topic.is_hidden}
            values["subject"] = topic.subject in model.own_subjects and topic.subject
            for field, value in values.items():
                entry = was.get(field, {"hash": fingerprint(False), "times": []})
                if entry["hash"] != fingerprint(value):
                    times = [] if before is None else [*entry["times"], now][-_KEPT_TIMES:]
                    entry = {"hash": fingerprint(value), "times": times}
                if value or entry["times"]:
                    found.setdefault(model.path, {}).setdefault(topic.topic_uid, {})[field] = entry
    return found
