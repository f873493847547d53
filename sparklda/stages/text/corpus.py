"""corpus/: each article as word ids, in reading order, and whether it is held out."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.files.folder import Folder
from sparklda.rows import Columns, Rows
from sparklda.schemas import TEST, TRAIN
from sparklda.store.manifest import Manifest
from sparklda.store.split import CORPUS_WITH_COPIES, sentences_with_split
from sparklda.store.text_rules import workspace_rules
from sparklda.store.workspace import Stage, Workspace
from sparklda.text.encoding import encode_words
from sparklda.text.terms import TermRules

Count = Callable[[pa.RecordBatch], Any]

_COUNTS: dict[str, Count] = {
    "articles": lambda batch: 1,
    "tokens": lambda batch: batch["word_ids"].value_lengths(),
    "unknown_tokens": lambda batch: batch["unknown_tokens"],
    "too_common": lambda batch: batch["too_common"],
}
_ENCODED = schemas.extended(CORPUS_WITH_COPIES, too_common=pa.int32())


def ensure_corpus(workspace: Workspace, vocabulary: Manifest) -> Manifest:
    def build(staged: Folder) -> dict[str, Any]:
        terms = (workspace / "vocabulary").read_small(schemas.VOCABULARY, ["term"])["term"].combine_chunks()
        rules = workspace_rules(workspace, vocabulary.settings, vocabulary.inputs)
        sentences = sentences_with_split(
            workspace, ["id", "words", "keys"], vocabulary.settings["test_share"]
        )
        too_common = vocabulary.facts.get("too_common", [])
        corpus = encode_corpus(sentences, rules, terms, too_common)
        counts = {
            f"{split}_{name}": _within(split, count)
            for split in (TRAIN, TEST)
            for name, count in _COUNTS.items()
        }
        sums = corpus.with_counts(**counts, copies=_is_left_out).write(staged, CORPUS_WITH_COPIES)
        return sums | {"language": rules.language.code, "words": len(terms)}

    return workspace.ensure(Stage("corpus", "encoding the corpus", 1, {}, [vocabulary]), build)


def encode_corpus(sentences: Rows, rules: TermRules, terms: pa.Array, too_common: Sequence[str] = ()) -> Rows:
    """`terms` is the vocabulary, by word id."""

    def encode(batch: pa.RecordBatch) -> Columns:
        about = {"id": batch["id"], "split": batch["split"], "is_copy": pc.equal(batch["stands_for"], 0)}
        return about | encode_words(batch["words"], batch["keys"], rules, terms, too_common)

    return sentences.map(encode, _ENCODED, in_python=rules.word_form != "plain")


def _within(split: str, count: Count) -> Count:
    return lambda batch: np.where(
        pc.and_not(pc.equal(batch["split"], split), _is_left_out(batch)), count(batch), 0
    )


def _is_left_out(batch: pa.RecordBatch) -> pa.Array:
    return pc.and_(pc.equal(batch["split"], TRAIN), batch["is_copy"])
