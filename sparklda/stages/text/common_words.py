"""common_words/: the share of articles that hold each common word.

It counts raw words. Leaked markup is soon in too many articles to be in the vocabulary.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.files.folder import Folder
from sparklda.rows import Columns, Rows
from sparklda.store.manifest import Manifest
from sparklda.store.workspace import Stage, Workspace
from sparklda.text.encoding import word_uses

_LEAST_SHARE, _MOST_WORDS = 0.005, 50_000
_USES = pa.schema({"word": pa.string(), "articles": pa.int64(), "kept": pa.int64()})


def ensure_common_words(workspace: Workspace, sentences: Manifest, changes: Manifest | None) -> Manifest:
    def build(staged: Folder) -> None:
        articles = workspace.read("sentences", schemas.SENTENCES, ["id", "words"])
        n_articles = n_kept = sentences.facts["articles"]
        if changes:
            added = workspace.read("changes", schemas.CHANGES).where("change", schemas.ADDED)
            articles, n_kept = articles.join(added, "id", "left"), n_kept - changes.facts[schemas.ADDED]
        staged.write_small(common_words(articles, n_articles, n_kept), schemas.COMMON_WORDS)

    inputs = [sentences, changes] if changes else [sentences]
    return workspace.ensure(Stage("common_words", "counting common words", 1, {}, inputs), build)


def common_words(articles: Rows, n_articles: int, n_kept: int) -> pa.Table:
    """From `words` and, if some articles are added and not kept from the last snapshot, their `change`."""

    def by_word(batch: pa.RecordBatch) -> Columns:
        uses = word_uses(batch["words"])
        is_kept = batch["change"].is_null() if "change" in batch.schema.names else pa.repeat(True, len(batch))
        by_article = pa.table({"word": uses["word"], "kept": is_kept.take(uses["article"])})
        counted = by_article.group_by("word", use_threads=False).aggregate(
            [("kept", "count"), ("kept", "sum")]
        )
        return counted.rename_columns({"kept_count": "articles", "kept_sum": "kept"})

    counts = articles.map(by_word, _USES).aggregate(["word"], {"articles": "sum", "kept": "sum"})
    common = counts.filter(lambda batch: pc.greater_equal(batch["articles"], _LEAST_SHARE * n_articles))
    table = common.top(_MOST_WORDS, [("articles", "descending"), ("word", "ascending")])
    shares = np.asarray(table["articles"]) / n_articles, np.asarray(table["kept"]) / max(n_kept, 1)
    return pa.table([table["word"], *shares], schemas.COMMON_WORDS.names)
