"""Which topics of a new model go on from an earlier model's, and keep their uids and the user's names."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from sparklda.errors import InputError
from sparklda.files.folder import Folder
from sparklda.lda.updating.signatures import (
    SAME_AS_AT_FIRST,
    SAME_SUBJECT,
    Signature,
    signatures,
    similarities,
    successors,
)
from sparklda.progress import log
from sparklda.store.models import StoredModel
from sparklda.store.names import Naming, keeper_of, naming_of, read_names, write_names

_SHOWN_WORDS = 5
# A study's models are trained side by side, and share one table of names.
_NAMES_IN_USE = threading.Lock()


@dataclass(frozen=True)
class Predecessor:
    """`ignored` are words that either model leaves out on purpose. They say nothing of a subject."""

    model: StoredModel
    signatures: list[Signature]
    ignored: frozenset[str]

    @classmethod
    def of(cls, model: StoredModel, text: Mapping[str, Any]) -> Self:
        """`text` has the new model's settings for reading text."""
        lists = (
            each.get(name, [])
            for each in (text, model.manifest.facts["text"])
            for name in ("stop_words", "too_common")
        )
        ignored = frozenset(word.lower() for words in lists for word in words)
        return cls(model, signatures(model.model.probabilities, model.tables["vocabulary"]["word"]), ignored)

    @classmethod
    def at(cls, folder: Folder, text: Mapping[str, Any]) -> Self | None:
        """The model in the folder, if there is a whole one and the user has named or hidden anything."""
        if read_names(keeper_of(folder)) or read_names(folder):
            with suppress(InputError):
                return cls.of(StoredModel.read(folder), text)
        return None

    @property
    def uids(self) -> list[str]:
        return list(self.model.tables["topics"]["topic_uid"].to_pylist())

    @property
    def first_signatures(self) -> list[Signature]:
        """Earlier formats stored none."""
        rows = self.model.tables["topics"].select(["first_words", "first_weights"]).to_pylist()
        return [
            dict(zip(row["first_words"], row["first_weights"], strict=True)) if row["first_words"] else own
            for row, own in zip(rows, self.signatures, strict=True)
        ]

    def changed_subjects(self, now: Sequence[Signature]) -> set[int]:
        """After training on from this model: the topics that are no longer what they were."""
        last, first = (
            np.diag(similarities(each, now, self.ignored))
            for each in (self.signatures, self.first_signatures)
        )
        return set(np.flatnonzero((last < SAME_SUBJECT) | (first < SAME_AS_AT_FIRST)).tolist())

    def pass_names(
        self, keeper: Folder, now: Mapping[str, Signature], guided: Mapping[str, str], *, keeps_uids: bool
    ) -> list[dict[str, Any]]:
        """Give each topic, by uid, the naming of the one on its subject. Returns the namings that found none.

        Those wait in the model's manifest, in case their subject comes back.
        """
        were = [
            {"topic_uid": uid, **self.model.names.get(uid, Naming())._asdict(), "signature": signature}
            for uid, signature in zip(self.uids, self.signatures, strict=True)
        ]
        kept = set(self.uids) & now.keys() if keeps_uids else set()
        were = [each for each in were if each["topic_uid"] not in kept]
        n_own, uids = len(were), [uid for uid in now if uid not in kept]
        were += self.model.manifest.facts.get("waiting_names", [])
        similarity = similarities(
            [each["signature"] for each in were], [now[uid] for uid in uids], self.ignored
        )
        found = successors(similarity)
        # The same settings give the same uid, which must not bring back a naming that was since undone.
        passed = dict.fromkeys(uids, Naming())
        for row, column in found.items():
            # A guide that is new names its topic.
            if guided.get(uids[column]) in (None, *self.model.guided.values()):
                passed[uids[column]] = naming_of(were[row])
        with _NAMES_IN_USE:
            stored = read_names(keeper)
            write_names(
                keeper, stored | {uid: each for uid, each in passed.items() if any(each) or uid in stored}
            )
        lost = [row for row, each in enumerate(were) if row not in found and any(naming_of(each))]
        by_user = (row for row in lost if row < n_own and (were[row]["name"] or were[row]["is_hidden"]))
        if newly := [_described(were[row]) for row in by_user]:
            log.warning(
                "no topic is now on the subject of: %s. They are kept, in case it comes back",
                "; ".join(newly),
            )
        return [were[row] for row in lost]


def _described(naming: Mapping[str, Any]) -> str:
    words = " ".join(list(naming["signature"])[:_SHOWN_WORDS])
    return f"{naming['name']!r} ({words})" if naming["name"] else f"a hidden topic ({words})"
