"""sentences/: each article's sentences and words. No later stage reads raw text for its words again."""

from functools import partial
from typing import Any

import pyarrow as pa

from sparklda import schemas
from sparklda.files.folder import Folder
from sparklda.rows import Columns, Rows
from sparklda.store.manifest import Manifest
from sparklda.store.snapshots import by_article
from sparklda.store.text_rules import stored_language
from sparklda.store.workspace import Stage, Workspace
from sparklda.text.encoding import split_texts
from sparklda.text.languages import Language


def ensure_sentences(workspace: Workspace, articles: Manifest, earlier: Workspace | None = None) -> Manifest:
    stage = Stage("sentences", "splitting sentences and words", 1, {}, [articles])

    def build(staged: Folder) -> dict[str, Any]:
        texts = workspace.read("articles", schemas.ARTICLES, ["id", "text"])
        split = partial(split_sentences, language=stored_language(articles.facts))
        sentences = by_article(texts, split, stage, workspace, earlier)
        counted = sentences.with_counts(sentences=lambda batch: batch["spans"].value_lengths())
        sums = counted.write(staged, schemas.SENTENCES)
        # Workspaces of earlier formats lack `groups_copies`, and keep the split that their models had.
        return (
            {name: articles.facts[name] for name in ("language", "articles")} | sums | {"groups_copies": True}
        )

    return workspace.ensure(stage, build)


def split_sentences(articles: Rows, language: Language) -> Rows:
    def split(batch: pa.RecordBatch) -> Columns:
        columns = split_texts(batch["text"].to_pylist(), language)
        return columns | {"id": batch["id"], "prose": batch["text"]}

    return articles.map(split, schemas.SENTENCES, in_python=True)
