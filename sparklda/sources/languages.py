"""Which language a corpus is in: by the user's word, by the input's labels, or by its text."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda.config import InputConfig
from sparklda.errors import InputError
from sparklda.rows import Columns, Rows, columns_of
from sparklda.sources.records import POSITION, REASON, Reason, Records
from sparklda.text.detection import SAMPLE_TEXTS, count_languages, languages_of
from sparklda.text.detection.identifying import MARKUP_CHARACTERS
from sparklda.text.languages import language_code
from sparklda.text.rules import rules_code

_MOST_LABELS, _SHOWN_LANGUAGES = 1000, 10
# A language with less of the sample may be a few misjudged texts.
_LEAST_SHARE = 0.04
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Choice:
    """`code` is None if nothing tells it. `foreign` has the labels of records in other languages.

    `counts` estimates how many texts are in each language, if they were looked at.
    """

    code: str | None
    foreign: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)


def choose_language(records: Records, config: InputConfig, usual: str | None) -> Choice:
    """Without a flag or labels, the `usual` language holds. Without that, the text is looked at."""
    labels = _labels(records)
    codes = {label: language_code(label) for label in labels if label.strip()}
    code = language_code(config.language) if config.language else _labelled_language(labels, codes) or usual
    counts = _count_by_text(records.rows) if not code or config.only_language else {}
    code = code or next(iter(counts), None)
    if None in codes.values() and code not in codes.values():
        return Choice(code, [], counts)  # The column is about something else, as Python and Go are.
    return Choice(code, [label for label, own in codes.items() if own not in (code, None)], counts)


def mixture_warning(code: str, counts: dict[str, int]) -> str | None:
    if len(counts) < 2:
        return None
    return (
        f"the texts are in several languages (about {_listed(counts)}), and all are read as {code!r}; "
        "to keep one, pass --only-language, and --language to choose it"
    )


def with_told_languages(records: Rows, choice: Choice) -> Rows:
    """Records without a label get the language of their text, if that is not the corpus's."""
    code = choice.code or "en"
    return records.map(partial(_tell, code, [code, *choice.counts]), records.schema, in_python=True)


def _tell(code: str, likely: list[str], batch: pa.RecordBatch) -> Columns:
    told = languages_of(_openings(batch["text"].fill_null("")), likely)
    others = [each if each and rules_code(each) != rules_code(code) else None for each in told]
    is_foreign = pc.and_(batch["language"].is_null(), pa.array([each is not None for each in others]))
    return columns_of(batch) | {
        "language": pc.coalesce(batch["language"], pa.array(others, pa.string())),
        REASON: pc.coalesce(batch[REASON], pc.if_else(is_foreign, Reason.OTHER_LANGUAGE.value, None)),
    }


def _labelled_language(labels: Counter[str], codes: dict[str, str | None]) -> str | None:
    if odd := sorted(label for label, code in codes.items() if code is None):
        raise InputError(f"the language column holds {odd[0]!r}, which is no language code; pass --language")
    counts = Counter[str]()
    for label, code in sorted(codes.items()):
        counts[str(code)] += labels[label]
    if len(counts) > 1:
        commonest = dict(counts.most_common(_SHOWN_LANGUAGES))
        raise InputError(
            f"the input is in several languages ({', '.join(commonest)}), with {_listed(commonest)}; "
            "choose one with --language, and the rest is skipped"
        )
    return next(iter(counts), None)


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} in {code}" for code, count in counts.items())


def _labels(records: Records) -> Counter[str]:
    """How many records have each. The pages of a dump are not counted, and stand as one."""

    def of_batch(batch: pa.RecordBatch) -> Counter[str]:
        return Counter(batch["language"].drop_null().to_pylist())

    def merge(first: Counter[str], second: Counter[str]) -> Counter[str]:
        return Counter(dict(sorted((first + second).items())[:_MOST_LABELS]))

    stated = records.rows.select("language").reduce(of_batch, merge) if records.has_language_column else None
    return merge(stated or Counter(), Counter([records.language] if records.language else []))


@dataclass(frozen=True)
class _Sample:
    """The texts that drew the lowest buckets, of `size` texts in all."""

    size: int
    texts: list[tuple[int, str]]

    @classmethod
    def of(cls, batch: pa.RecordBatch) -> "_Sample":
        rows = np.flatnonzero(batch["text"].is_valid())
        # Multiples of the golden ratio are spread evenly, so the lowest come from all over the input.
        buckets = batch[POSITION].fill_null(0).to_numpy()[rows].astype(np.uint64) * _GOLDEN_RATIO
        drawn = np.argsort(buckets)[:SAMPLE_TEXTS]
        texts = _openings(batch["text"].take(rows[drawn]))
        return cls(len(rows), list(zip(buckets[drawn].tolist(), texts, strict=True)))

    def merged(self, other: "_Sample") -> "_Sample":
        return _Sample(self.size + other.size, sorted(self.texts + other.texts)[:SAMPLE_TEXTS])


def _count_by_text(records: Rows) -> dict[str, int]:
    """The commonest first."""
    sample = records.select("text", POSITION).reduce(_Sample.of, _Sample.merged) or _Sample(0, [])
    found = count_languages([text for _, text in sample.texts])
    return {
        code: round(count / found.total() * sample.size)
        for code, count in sorted(found.items(), key=lambda item: (-item[1], item[0]))
        if count >= _LEAST_SHARE * found.total()
    }


def _openings(texts: pa.Array) -> list[str]:
    return list(pc.utf8_slice_codeunits(texts, 0, MARKUP_CHARACTERS).to_pylist())
