"""copies/: the articles that are near copies of each other, in groups.

A group falls on one side of the test split, and only its `original`, which is its lowest id, is trained on.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.config import CorpusConfig
from sparklda.files.folder import Folder
from sparklda.progress import note
from sparklda.rows import Columns, NewScratch, Rows, columns_of
from sparklda.store.manifest import Manifest
from sparklda.store.text_rules import language_of
from sparklda.store.workspace import Stage, Workspace
from sparklda.text.copies.minhash import BANDS, CANDIDATES, bands, candidates
from sparklda.text.copies.verifying import Text, content_lines, edits_of_copy
from sparklda.text.terms import TermRules

_COMPARED_CHARACTERS, _PAIRS_A_BATCH = 100_000, 1000
_LEAST_FRAME_TEXTS, _MOST_FRAME_SENTENCES = 10, 10_000
# A chain of texts that each resemble the next is cut after so many links, as its ends have little in common.
_MOST_LINKS = 6
# If a corpus is mostly copies of fewer texts than this, their variations are all that there is to learn from.
_FEW_TEXTS = 20

_TEXTS = schemas.extended(
    schemas.only(schemas.SENTENCES, "id", "words", "keys", "prose"), content=pa.string()
)
_USES = pa.schema({"key": pa.int64(), "texts": pa.int64()})
_LINKS = pa.schema({"id": pa.string(), "other": pa.string(), "edits": pa.int64()})
_LABELS = pa.schema({"id": pa.string(), "label": pa.string(), "before": pa.string()})


def ensure_copies(workspace: Workspace, sentences: Manifest, config: CorpusConfig) -> Manifest:
    def build(staged: Folder) -> dict[str, Any]:
        def read(*columns: str) -> Rows:
            return workspace.read("sentences", schemas.SENTENCES, ["id", "words", "keys", *columns])

        rules = TermRules(language=language_of(workspace))
        pairs = candidate_pairs(read(), rules, workspace.scratch)
        links = verified_links(pairs, read("prose"), rules, workspace.scratch) if len(pairs.head(1)) else None
        if links is None or not len(links.head(1)):
            staged.write_small(schemas.COPIES.empty_table(), schemas.COPIES)
            return {"articles": 0, "left_out": 0}
        groups = linked_groups(links, workspace.scratch)
        n_copies = groups.filter(lambda batch: pc.not_equal(batch["id"], batch["original"])).count()
        n_texts = sentences.facts["articles"] - n_copies
        if has_few := n_texts < _FEW_TEXTS and n_copies > 2 * n_texts:
            groups = linked_groups(links.where("edits", 0), workspace.scratch)
        counts_once = not (has_few or config.keep_repeated)
        if counts_once:
            note(f"copies: {n_copies:,} articles are near copies of others, and are not trained on again")
        sums = groups.with_counts(articles=lambda batch: np.ones(len(batch))).write(staged, schemas.COPIES)
        return sums | {"left_out": n_copies * counts_once}

    settings = {"keep": config.keep_repeated}
    return workspace.ensure(Stage("copies", "finding copies", 1, settings, [sentences]), build)


def candidate_pairs(sentences: Rows, rules: TermRules, scratch: NewScratch) -> Rows:
    found = sentences.map(partial(bands, rules), BANDS).map_groups("bucket", candidates, CANDIDATES)
    return found.aggregate(["id", "leader"], {"followers": "max"}).hold(scratch)


def verified_links(pairs: Rows, sentences: Rows, rules: TermRules, scratch: NewScratch) -> Rows:
    """`id` and `other` of each pair that holds, and the `edits` between them."""
    paired = pairs.select("id").union(pairs.select(id="leader"))
    texts = sentences.join(paired, "id", "semi").map(partial(_with_content, rules), _TEXTS).hold(scratch)
    uses = texts.map(_sentence_uses, _USES).aggregate(["key"], {"texts": "sum"})
    frames = uses.filter(lambda batch: pc.greater_equal(batch["texts"], _LEAST_FRAME_TEXTS))
    keys = frames.top(_MOST_FRAME_SENTENCES, [("texts", "descending"), ("key", "ascending")])["key"]
    leaders = texts.select(leader="id", **{f"leader_{name}": name for name in Text._fields})
    both = pairs.map(_in_slices, pairs.schema).join(texts, "id", "inner").join(leaders, "leader", "inner")
    return both.map(partial(_verify, frozenset(keys.to_pylist())), _LINKS, in_python=True).hold(scratch)


def _in_slices(pairs: pa.RecordBatch) -> Iterator[Columns]:
    """Each pair is about to get two whole texts."""
    return (pairs[first : first + _PAIRS_A_BATCH] for first in range(0, len(pairs), _PAIRS_A_BATCH))


def _with_content(rules: TermRules, batch: pa.RecordBatch) -> Columns:
    words, prose = (
        pc.utf8_slice_codeunits(batch[name], 0, _COMPARED_CHARACTERS) for name in ("words", "prose")
    )
    content = content_lines(words, batch["keys"], rules)
    return columns_of(batch) | {"words": words, "prose": prose, "content": content}


def _sentence_uses(batch: pa.RecordBatch) -> Columns:
    uses = pa.table({"key": batch["keys"].flatten(), "text": pc.list_parent_indices(batch["keys"])})
    counted = uses.group_by("key", use_threads=False).aggregate([("text", "count_distinct")])
    return {"key": counted["key"], "texts": counted["text_count_distinct"]}


def _verify(frame_keys: frozenset[int], pairs: pa.RecordBatch) -> Columns:
    own, leaders = (
        map(Text, *(pairs[side + name].to_pylist() for name in Text._fields)) for side in ("", "leader_")
    )
    edits = [
        edits_of_copy(text, leader, frame_keys, followers)
        for text, leader, followers in zip(own, leaders, pairs["followers"].to_pylist(), strict=True)
    ]
    return pa.record_batch([pairs["id"], pairs["leader"], edits], schema=_LINKS).drop_null()


def linked_groups(links: Rows, scratch: NewScratch) -> Rows:
    """COPIES: the connected components, found by passing the lowest id along the links."""
    both_ways = links.select("id", "other").union(links.select(id="other", other="id"))
    labels = both_ways.map(_lower_id, schemas.only(_LABELS, "id", "label")).aggregate(
        ["id"], {"label": "min"}
    )
    labels = labels.hold(scratch)
    for _ in range(_MOST_LINKS - 1):
        offered = both_ways.join(labels.select("label", other="id"), "other", "inner").map(
            lambda batch: columns_of(batch) | {"before": pa.nulls(len(batch), pa.string())}, _LABELS
        )
        either = offered.union(labels.select("id", "label", before="label"))
        labels = either.aggregate(["id"], {"label": "min", "before": "min"}).hold(scratch)
        if not len(labels.filter(lambda batch: pc.not_equal(batch["label"], batch["before"])).head(1)):
            break
    members = labels.select("id", "label")
    groups = members.with_counts(copies=lambda batch: np.ones(len(batch)))
    groups = groups.aggregate(["label"], {"id": "min", "copies": "sum"}).select(
        "label", "copies", original="id"
    )
    return members.join(groups, "label", "inner").select(*schemas.COPIES.names).hold(scratch)


def _lower_id(links: pa.RecordBatch) -> Columns:
    return {"id": links["id"], "label": pc.min_element_wise(links["id"], links["other"])}
