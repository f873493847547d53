"""repeated/: sentences that many articles repeat, such as greetings, signatures and lines written by bots."""

from collections import defaultdict
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.config import CorpusConfig
from sparklda.files.folder import Folder
from sparklda.rows import Columns, Order, Rows, columns_of
from sparklda.store.draws import id_hashes
from sparklda.store.manifest import Manifest
from sparklda.store.split import training_sentences
from sparklda.store.workspace import Stage, Workspace
from sparklda.text.rules import RULES_VERSION
from sparklda.text.words import sentence_keys

MOST_REPEATED_SENTENCES = 10_000

_KEYS_OF_NO_WORDS = pa.array(
    [int.from_bytes(sentence_keys("", version), "little", signed=True) for version in (1, RULES_VERSION)]
)
# `holder` is the hash of the id of an article that has the sentence.
_USES = pa.schema(dict.fromkeys(["key", "documents", "holder"], pa.int64()))
_ORDER: Order = [("documents", "descending"), ("key", "ascending")]


def ensure_repeated(
    workspace: Workspace, sentences: Manifest, copies: Manifest | None, config: CorpusConfig
) -> Manifest:
    def build(staged: Folder) -> dict[str, Any]:
        table = schemas.REPEATED.empty_table()
        if not config.keep_repeated:
            keys = training_sentences(workspace, ["id", "keys"], config.test_share)
            found = repeated_keys(keys, sentences.facts["articles"])
            if len(found):
                texts = workspace.read("sentences", schemas.SENTENCES, ["id", "keys", "spans", "prose"])
                table = with_examples(found, texts)
        staged.write_small(table, schemas.REPEATED)
        return {"sentences": len(table)}

    settings = {"test_share": config.test_share, "keep": config.keep_repeated}
    inputs = [sentences, copies] if copies and copies.facts["articles"] else [sentences]
    return workspace.ensure(Stage("repeated", "finding repeated sentences", 1, settings, inputs), build)


def least_repeats(n_articles: int) -> int:
    """One article in a hundred, but no fewer than 10, and 1,000 is enough in any corpus."""
    return min(max(n_articles // 100, 10), 1000)


def repeated_keys(sentences: Rows, n_articles: int) -> pa.Table:
    def uses(batch: pa.RecordBatch) -> Columns:
        holders = np.repeat(id_hashes(batch["id"], 0), batch["keys"].value_lengths())
        pairs = pa.table({"key": batch["keys"].flatten(), "holder": holders})
        pairs = pairs.filter(pc.invert(pc.is_in(pairs["key"], _KEYS_OF_NO_WORDS)))
        distinct = pairs.group_by(["key", "holder"], use_threads=False).aggregate([])
        return columns_of(distinct) | {"documents": np.ones(len(distinct), np.int64)}

    counted = sentences.map(uses, _USES).aggregate(["key"], {"documents": "sum", "holder": "min"})
    frequent = counted.filter(lambda batch: pc.greater_equal(batch["documents"], least_repeats(n_articles)))
    return frequent.top(MOST_REPEATED_SENTENCES, _ORDER)


def with_examples(repeated: pa.Table, sentences: Rows) -> pa.Table:
    """Each repeated sentence, as one of its articles words it."""
    by_holder = defaultdict(list)
    for row in repeated.to_pylist():
        by_holder[row["holder"]].append(row)

    def examples(batch: pa.RecordBatch) -> Columns:
        hashes, found = id_hashes(batch["id"], 0), []
        is_holder = np.isin(hashes, list(by_holder))
        for holder, article in zip(hashes[is_holder], batch.filter(is_holder).to_pylist(), strict=True):
            spans = dict(zip(article["keys"][::-1], article["spans"][::-1], strict=False))
            found += [
                row | {"sentence": article["prose"][slice(*spans[row["key"]])]} for row in by_holder[holder]
            ]
        return pa.RecordBatch.from_pylist(found, schemas.REPEATED)

    return sentences.map(examples, schemas.REPEATED).collect().sort_by(list(_ORDER))
