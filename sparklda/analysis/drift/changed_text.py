"""What a snapshot's text has gained and lost: a comparison of added with removed sentences."""

import pyarrow as pa

from sparklda import schemas
from sparklda.analysis.compare.on_runner import compare_rows, with_titles
from sparklda.analysis.compare.results import PairResult
from sparklda.config import CompareConfig
from sparklda.errors import InputError
from sparklda.rows import Columns, Rows
from sparklda.schemas import ADDED, CHANGED, REMOVED
from sparklda.store.draws import is_drawn
from sparklda.store.manifest import Manifest
from sparklda.store.text_rules import language_of
from sparklda.store.workspace import Workspace

REMOVED_TEXT = "Removed text"

# Of each side of the comparison.
COMPARED_ARTICLES, _UNCHANGED_ARTICLES = 20_000, 200
_TEXTS = schemas.only(schemas.ARTICLES, "id", "text")


def compare_changed_text(workspace: Workspace, earlier: Workspace, changes: Manifest) -> PairResult | None:
    """If sentences were only added, or only removed, they are compared with unchanged articles."""
    n_changes = sum(changes.facts.values())
    if n_changes == 0:
        return None
    changed = workspace.read("changes", schemas.CHANGES)
    drawn = _some(changed, COMPARED_ARTICLES / n_changes)

    def sentences(holder: Workspace, *kinds: str) -> Rows:
        rows = holder.read("sentences", schemas.SENTENCES, ["id", "prose", "spans", "keys"])
        return rows.join(drawn.where("change", *kinds).select("id"), "id", "semi")

    # Where ids are row numbers, the id of an added article has another text in the earlier snapshot.
    sides = {
        "Added text": sentences_only_in(sentences(workspace, ADDED, CHANGED), sentences(earlier, CHANGED)),
        REMOVED_TEXT: sentences_only_in(sentences(earlier, REMOVED, CHANGED), sentences(workspace, CHANGED)),
    }
    sides = {
        name: held for name, rows in sides.items() if len((held := rows.hold(workspace.scratch)).head(1))
    }
    if len(sides) == 1:
        share = _UNCHANGED_ARTICLES / workspace.require("articles").facts["articles"]
        new = changed.where("change", ADDED, CHANGED).select("id")
        unchanged = _some(workspace.read("articles", _TEXTS), share).join(new, "id", "anti")
        sides["Unchanged text" if share >= 1 else "A sample of unchanged text"] = unchanged.hold(
            workspace.scratch
        )
    if not sides:
        return None
    (name_a, a), (name_b, b) = sides.items()
    try:
        comparison = compare_rows(a, b, language_of(workspace), CompareConfig(), workspace.scratch)
    except InputError as error:
        return PairResult(name_a, name_b, None, error=str(error))
    holders = [earlier if name == REMOVED_TEXT else workspace for name in sides]
    titles = [each.read("articles", schemas.ARTICLES, ["id", "title"]) for each in holders]
    return with_titles(list(sides), comparison, titles)


def _some(rows: Rows, share: float) -> Rows:
    return rows.filter(lambda batch: is_drawn(batch["id"], share, 0))


def sentences_only_in(own: Rows, other: Rows) -> Rows:
    """`id` and `text`: each article's sentences that its other version lacks."""

    def unshared(batch: pa.RecordBatch) -> Columns:
        found = []
        for row in batch.to_pylist():
            shared = set(row["other_keys"] or ())
            spans = [span for span, key in zip(row["spans"], row["keys"], strict=False) if key not in shared]
            if spans:
                found.append(
                    {"id": row["id"], "text": "\n".join(row["prose"][start:end] for start, end in spans)}
                )
        return pa.RecordBatch.from_pylist(found, _TEXTS)

    return own.join(other.select("id", other_keys="keys"), "id", "left").map(unshared, _TEXTS)
