"""drift/: how each topic has moved since the last snapshot."""

from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa

from sparklda import schemas
from sparklda.files.folder import Folder
from sparklda.lda.updating.matching import earlier_word_ids, js_divergence_bits
from sparklda.store.manifest import Manifest
from sparklda.store.models import PublishedModel, StoredModel
from sparklda.store.workspace import Stage, Workspace

_DRIFT_WORDS = 10


def ensure_drift(
    workspace: Workspace,
    model: PublishedModel,
    last: StoredModel,
    changes: Manifest,
    compare: Callable[[], Any],
) -> Manifest:
    """`compare` says how the text differs, for the manifest."""

    def build(staged: Folder) -> dict[str, Any]:
        staged.write_small(
            pa.Table.from_pylist(list(_rows(model.stored, last)), schemas.DRIFT), schemas.DRIFT
        )
        return {"since": changes.settings["since"], "changes": changes.facts, "comparison": compare()}

    return workspace.ensure(Stage("drift", "measuring drift", 1, {}, [model.manifest, changes]), build)


def _rows(now: StoredModel, before: StoredModel) -> Iterator[dict[str, Any]]:
    ids = earlier_word_ids(now.terms, before.terms)
    for topic, was in zip(now.topics(_DRIFT_WORDS), before.topics(_DRIFT_WORDS), strict=True):
        probabilities = (each.model.probabilities[topic.topic] for each in (now, before))
        yield vars(topic) | {
            "previous_topic_uid": was.topic_uid,
            "previous_share": was.share,
            "js_divergence_bits": js_divergence_bits(next(probabilities), next(probabilities), ids),
            "words_gained": [word for word in topic.words if word not in was.words],
            "words_lost": [word for word in was.words if word not in topic.words],
        }
