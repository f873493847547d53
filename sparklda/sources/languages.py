"""Which languages a corpus is in: by the user's word, by the input's labels, and by its text."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda.config import InputConfig
from sparklda.errors import ConfigError, InputError
from sparklda.progress import note
from sparklda.rows import Columns, Rows, columns_of
from sparklda.sources.records import POSITION, REASON, Reason, Records
from sparklda.text.detection import SAMPLE_TEXTS, count_languages, languages_of
from sparklda.text.detection.identifying import MARKUP_CHARACTERS, OPENING_CHARACTERS, opening_of
from sparklda.text.detection.minorities import LEAST_SHARE, SURE_SHARE, other_languages
from sparklda.text.languages import Language, language_code, language_warning, require_spaces
from sparklda.text.rules import rules_code

_MOST_LABELS = 1000
# Enough to meet a language that one text in two hundred is in.
_DRAWN_TEXTS = 2000
_FIRST_MIXED_VERSION = 3
# Codes for "undetermined", "none" and "several".
_NO_LANGUAGE = ("und", "zxx", "mul", "mis")
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Choice:
    """`code` is the main language, or None if nothing tells it. `foreign` has the labels of records to skip.

    `counts` estimates how many texts are in each language, if there are several or the text told it.
    """

    code: str | None
    foreign: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)


def choose_language(records: Records, config: InputConfig, usual: str | None) -> Choice:
    """Without a flag, the `usual` language stays the main one, unless labels say that it is not there."""
    named = language_code(config.language) if config.language else None
    reads_text = config.only_language or not (named or (records.language and not records.has_language_column))
    survey = _survey(records, reads_text=reads_text, by_line=bool(config.split))
    stated = Counter[str]() if named else _stated_languages(survey.labels)
    code = named or (usual if usual in stated or not stated else stated.most_common(1)[0][0])
    told = _told_languages(survey.openings) if not code or config.only_language else []
    code = code or next(iter(told), None)
    if named or config.only_language:
        return Choice(code, _foreign_labels(survey.labels, code), _counts(survey, code, told) if told else {})
    main = code or "en"
    others = [*_worth_reading(stated), *told, *other_languages(survey.openings, main)]
    counts = _counts(survey, main, others)
    return Choice(code, [], counts if told or counts.keys() - {main} else {})


def with_found_languages(language: Language, counts: Mapping[str, int], config: InputConfig) -> Language:
    """The rules for a corpus: those of its main language, with each other one that can be read."""
    if config.only_language or language.version < _FIRST_MIXED_VERSION:
        return language
    had = {rules_code(code) for code in language.by_code}
    new = [code for code in counts if rules_code(code) not in had and not _why_unreadable(code)]
    return language.with_others([*language.by_code, *new])


def check_languages(
    language: Language, sample: str, counts: dict[str, int], config: InputConfig
) -> str | None:
    """Says what was found, and returns a warning if there is cause for one."""
    if language.others and counts:
        note(f"languages: about {_listed(counts)}; each text is read by the rules of its own")
    elif counts and not config.language:
        note(f"language: {language.code}, detected from the text; --language names another")
    had = {rules_code(code) for code in language.by_code}
    unread = {code: count for code, count in counts.items() if rules_code(code) not in had}
    if unread and not config.only_language:
        remedy = next(
            filter(None, map(_why_unreadable, unread)), "training with --rebuild takes up their rules"
        )
        return f"some texts (about {_listed(unread)}) are read as {language.code!r}; {remedy}"
    if bare := next((each for each in language.by_code.values() if not each.stop_words), None):
        if not counts:
            require_spaces(language, sample)
        return language_warning(bare, sample)
    if counts or language.others:
        return None
    require_spaces(language, sample)
    return language_warning(language, sample)


def without_other_languages(records: Rows, choice: Choice) -> Rows:
    """Records without a label are skipped if their text is not in the main language."""
    code = choice.code or "en"
    return records.map(partial(_skip_others, code, [code, *choice.counts]), records.schema, in_python=True)


def with_told_languages(records: Rows, choice: Choice) -> Rows:
    """In a corpus of several languages, each record gets that of its prose."""
    language = Language.of(choice.code or "en").with_others(choice.counts)

    def label(batch: pa.RecordBatch) -> Columns:
        told = language.of_texts(_beginnings(batch["text"]).to_pylist())
        return columns_of(batch) | {"language": [each.code for each in told]}

    return records.map(label, records.schema, in_python=True) if language.others else records


def _skip_others(code: str, likely: list[str], batch: pa.RecordBatch) -> Columns:
    told = languages_of(_beginnings(batch["text"]).to_pylist(), likely)
    others = [each if each and rules_code(each) != rules_code(code) else None for each in told]
    is_foreign = pc.and_(batch["language"].is_null(), pa.array([each is not None for each in others]))
    return columns_of(batch) | {
        "language": pc.coalesce(batch["language"], pa.array(others, pa.string())),
        REASON: pc.coalesce(batch[REASON], pc.if_else(is_foreign, Reason.OTHER_LANGUAGE.value, None)),
    }


def _why_unreadable(code: str) -> str | None:
    try:
        require_spaces(Language.of(code))
    except (ConfigError, InputError) as error:
        return str(error)
    return None


def _stated_languages(labels: Counter[str]) -> Counter[str]:
    """A few labels such as "unknown" are passed over."""
    counts, odd = Counter[str](), Counter[str]()
    for label, count in sorted(labels.items()):
        if code := language_code(label):
            counts[code] += count
        elif label.strip():
            odd[label] += count
    if odd and odd.total() >= counts.total():
        raise InputError(
            f"the language column holds {min(odd)!r}, which is no language code; pass --language"
        )
    return Counter({code: count for code, count in counts.items() if code not in _NO_LANGUAGE})


def _worth_reading(stated: Counter[str]) -> list[str]:
    """Labels that a program gave to short texts name many languages that are not there."""
    return [
        code
        for code, count in stated.most_common()
        if count >= LEAST_SHARE * stated.total()
        and (count >= SURE_SHARE * stated.total() or Language.of(code).stop_words)
    ]


def _told_languages(openings: list[str]) -> list[str]:
    """The large ones, the commonest first."""
    found = count_languages(openings[:SAMPLE_TEXTS])
    ordered = sorted(found, key=lambda code: (-found[code], code))
    return [code for code in ordered if found[code] >= SURE_SHARE * found.total()]


def _foreign_labels(labels: Counter[str], code: str | None) -> list[str]:
    codes = {label: language_code(label) for label in labels if label.strip()}
    if None in codes.values() and code not in codes.values():
        return []  # The column is about something else, as Python and Go are.
    return [label for label, own in codes.items() if own not in (code, None)]


def _counts(survey: "_Survey", main: str | None, others: list[str]) -> dict[str, int]:
    """The commonest first. Languages that share their rules count as the one that was named first."""
    by_rules = {rules_code(code): code for code in reversed([main or "en", *others])}
    language = Language.of(main or "en").with_others(by_rules.values())
    found = Counter(each.code for each in language.of_texts(survey.openings))
    return {code: round(count / found.total() * survey.size) for code, count in found.most_common()}


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} in {code}" for code, count in counts.items())


@dataclass(frozen=True)
class _Survey:
    """How many records have each label, how many have a text, and the texts that drew the lowest numbers."""

    labels: Counter[str] = field(default_factory=Counter)
    size: int = 0
    drawn: pa.Table = field(
        default_factory=pa.schema({"number": pa.uint64(), "text": pa.string()}).empty_table
    )

    @classmethod
    def of(cls, batch: pa.RecordBatch) -> "_Survey":
        labels = Counter(batch["language"].drop_null().to_pylist())
        if "text" not in batch.schema.names:
            return cls(labels)
        rows = np.flatnonzero(batch["text"].is_valid())
        # Multiples of the golden ratio are spread evenly, so the lowest come from all over the input.
        numbers = batch[POSITION].fill_null(0).to_numpy()[rows].astype(np.uint64) * _GOLDEN_RATIO
        lowest = np.argsort(numbers)[:_DRAWN_TEXTS]
        texts = _beginnings(batch["text"]).take(rows[lowest])
        return cls(labels, len(rows), pa.table({"number": numbers[lowest], "text": texts}))

    def merged(self, other: "_Survey") -> "_Survey":
        labels = Counter(dict(sorted((self.labels + other.labels).items())[:_MOST_LABELS]))
        both = pa.concat_tables([self.drawn, other.drawn])
        lowest = pc.sort_indices(both, [("number", "ascending"), ("text", "ascending")])[:_DRAWN_TEXTS]
        return _Survey(labels, self.size + other.size, both.take(lowest))

    @cached_property
    def openings(self) -> list[str]:
        return list(map(opening_of, self.drawn["text"].to_pylist()))


def _survey(records: Records, *, reads_text: bool, by_line: bool) -> _Survey:
    """One pass, or none. The pages of a dump are not counted, and stand as one."""
    of_dump = _Survey(Counter([records.language] if records.language else []))
    if not (reads_text or records.has_language_column):
        return of_dump
    rows = records.rows.select("language", *(("text", POSITION) if reads_text else ()))
    if reads_text and by_line:
        rows = rows.map(_lines, rows.schema)
    return of_dump.merged(rows.reduce(_Survey.of, _Survey.merged) or _Survey())


def _lines(batch: pa.RecordBatch) -> Columns:
    """They stand for the documents that --split will make."""
    lines = pc.split_pattern(batch["text"], "\n")
    texts, owners = lines.flatten(), pc.list_parent_indices(lines).to_numpy()
    numbers = np.arange(len(texts)) - lines.offsets.to_numpy()[owners]
    places = batch[POSITION].fill_null(0).to_numpy()[owners] + numbers
    found = pa.record_batch({"language": batch["language"].take(owners), "text": texts, POSITION: places})
    return found.filter(pc.not_equal(pc.utf8_trim_whitespace(texts), ""))


def _beginnings(texts: pa.Array) -> pa.Array:
    """As much as tells a language, which is more where there may be markup."""
    short = pc.utf8_slice_codeunits(texts.fill_null(""), 0, OPENING_CHARACTERS)
    has_markup = pc.match_substring(short, "<")
    if not has_markup.true_count:
        return short
    long = pc.utf8_slice_codeunits(texts.filter(has_markup), 0, MARKUP_CHARACTERS)
    return pc.replace_with_mask(short, has_markup, long)
