"""`compare --sentiment`: the mean tone of each set."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Protocol

import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.analysis.compare.results import PairResult
from sparklda.analysis.sentiment.scorers import Scorer, load_scorer, tones
from sparklda.config import SentimentConfig
from sparklda.rows import Columns, Rows, columns_of
from sparklda.store.draws import id_hashes
from sparklda.text.languages import Language

# The mean of so many has a standard error of about 0.01.
_COMPARED_DOCUMENTS, _COMPARED_CHARACTERS = 2000, 20_000


class DocumentSet(Protocol):
    @property
    def rows(self) -> Rows: ...

    @property
    def language(self) -> str | None: ...


def with_tones(
    results: Sequence[PairResult], set_named: Callable[[str], DocumentSet], config: SentimentConfig
) -> list[PairResult]:
    @cache
    def scorer(language: str) -> Scorer:
        return load_scorer(config.sentiment_model, language)

    @cache
    def tone(name: str) -> float | None:
        documents = set_named(name)
        language = documents.language or "en"
        return _mean_tone(documents.rows, Language.of(language), scorer(language))

    def toned(result: PairResult) -> PairResult:
        if not (config.is_wanted and (both := result.comparison)):
            return result
        a, b = replace(both.a, sentiment=tone(result.a)), replace(both.b, sentiment=tone(result.b))
        return replace(result, comparison=replace(both, a=a, b=b))

    return list(map(toned, results))


def _mean_tone(documents: Rows, language: Language, scorer: Scorer) -> float | None:
    """Of a random sample, if there are many. They have `id` and `text`."""

    def drawn(batch: pa.RecordBatch) -> Columns:
        text = pc.utf8_slice_codeunits(batch["text"], 0, _COMPARED_CHARACTERS)
        return columns_of(batch) | {"text": text, "luck": id_hashes(batch["id"], "tone")}

    rows = documents.select("id", "text")
    sample = rows.map(drawn, schemas.extended(rows.schema, luck=pa.int64())).top(
        _COMPARED_DOCUMENTS, [("luck", "ascending")]
    )
    return float(tones(sample["text"].to_pylist(), language, scorer).mean()) if len(sample) else None
