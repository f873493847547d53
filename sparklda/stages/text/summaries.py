"""summaries/: one summary an article, for each setting. On Spark the summarizer runs as an Arrow UDF."""

from dataclasses import asdict
from functools import partial
from itertools import pairwise
from typing import Any

import pyarrow as pa

from sparklda import schemas
from sparklda.config import SummaryConfig, recorded
from sparklda.files.folder import Folder
from sparklda.lda.documents import offsets_of
from sparklda.rows import Columns, Rows
from sparklda.store.manifest import Manifest
from sparklda.store.snapshots import by_article
from sparklda.store.text_rules import language_of
from sparklda.store.workspace import Stage, Workspace
from sparklda.summarizers import SUMMARIZERS, Article, essential, needs_words
from sparklda.text.languages import Language


def ensure_summaries(
    workspace: Workspace, sentences: Manifest, config: SummaryConfig, earlier: Workspace | None = None
) -> Manifest:
    config = essential(config)
    # A key=value folder, so that every reader takes all settings as one table.
    name = f"summaries/setting={config.summarizer}-{config.rate}-{config.rate_unit}-{config.seed}"
    stage = Stage(name, f"summarizing ({config.summarizer})", 1, recorded(config), [sentences])

    def build(staged: Folder) -> dict[str, Any]:
        language = language_of(workspace)
        needed = ["id", "prose", "spans", *(["words"] if needs_words(config) or language.others else [])]
        summarize = partial(summarize_articles, language=language, config=config)
        with workspace.runner.clock() as clock:
            rows = workspace.read("sentences", schemas.SENTENCES, needed)
            summaries = by_article(rows, summarize, stage, workspace, earlier)
            counted = summaries.with_counts(kept=lambda batch: batch["positions"].value_lengths())
            sums = counted.write(staged, schemas.SUMMARIES)
        return {"sentences": sums["kept"], "core_seconds": clock.seconds}

    return workspace.ensure(stage, build)


def summaries_to_sketch(
    workspace: Workspace, sentences: Manifest, config: SummaryConfig, earlier: Workspace | None = None
) -> Manifest | None:
    """None for the full text, which needs no table."""
    return None if config.summarizer == "full" else ensure_summaries(workspace, sentences, config, earlier)


def summarize_articles(sentences: Rows, language: Language, config: SummaryConfig) -> Rows:
    return sentences.map(partial(_summarize_batch, language, config), schemas.SUMMARIES, in_python=True)


def _summarize_batch(language: Language, config: SummaryConfig, batch: pa.RecordBatch) -> Columns:
    summarize = SUMMARIZERS[config.summarizer]
    spans = batch["spans"].flatten().flatten().to_numpy().reshape(-1, 2)
    offsets = offsets_of(batch["spans"].value_lengths().to_numpy()).tolist()
    ids, texts = batch["id"].to_pylist(), batch["prose"].to_pylist()
    words = batch["words"].to_pylist() if "words" in batch.schema.names else [""] * len(batch)
    sentences, positions = [], []
    articles = zip(ids, texts, words, map(language.of_words, words), pairwise(offsets), strict=True)
    for id_, text, its_words, own, (first, last) in articles:
        its_words = its_words.removeprefix(own.tag)
        chosen = summarize(
            Article(id=id_, language=own, text=text, n_sentences=last - first, words=its_words), config
        )
        sentences.append([text[start:end] for start, end in spans[first + chosen].tolist()])
        positions.append(chosen.tolist())
    settings = {name: pa.repeat(value, len(batch)) for name, value in asdict(config).items()}
    return {"id": batch["id"], "sentences": sentences, "positions": positions} | settings
