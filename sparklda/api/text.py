"""What needs neither a model nor a JVM."""

from collections.abc import Iterable, Mapping
from typing import Any

from sparklda.analysis.compare.languages import text_sample
from sparklda.analysis.compare.on_runner import compare_documents
from sparklda.analysis.compare.results import PairResult
from sparklda.config import CompareConfig, SummaryConfig, load_config
from sparklda.config.loading import require_settings_of
from sparklda.errors import ConfigError
from sparklda.report.comparison import as_json
from sparklda.summarizers import summarize_text
from sparklda.text.detection import likeliest_language
from sparklda.text.languages import RULES_VERSION, Language, language_code, require_spaces

Texts = str | Iterable[str] | Mapping[Any, str]


def summarize(
    text: str,
    *,
    summarizer: str = "artex",
    rate: float = 0.3,
    rate_unit: str = "sentences",
    language: str | None = None,
    seed: int = 0,
) -> list[str]:
    """The sentences that a summarizer keeps, in reading order. By default the text tells its language."""
    config = SummaryConfig(summarizer=summarizer, rate=rate, rate_unit=rate_unit, seed=seed)
    text = as_text(text)
    return summary_sentences(text, language_named(language, text), config)


def summary_sentences(text: str, language: Language, config: SummaryConfig) -> list[str]:
    text = text.replace("\r\n", "\n")
    # The text stands in for an id, so that `random` draws other positions for other texts.
    return list(summarize_text(text, text, language, config).values())


def compare(a: Texts, b: Texts, *, language: str | None = None, **settings: Any) -> dict[str, Any]:
    """What is in one set of texts and not in the other, as `sparklda compare --json` prints it.

    A set is one text, several, or a mapping (or pandas Series) from ids to texts.
    `settings` are those of the command, such as `method` and `sentences`.
    """
    require_settings_of([CompareConfig], settings)
    in_a, in_b = _documents(a), _documents(b)
    code = language or likeliest_language(text_sample([text for _, text in in_a + in_b]).split("\n"))
    comparison = compare_documents(in_a, in_b, language_named(code or "en"), load_config(settings).compare)
    return as_json(PairResult("a", "b", comparison))


def as_text(value: Any) -> str:
    """Empty for None, NaN and their like."""
    if isinstance(value, str):
        return value
    if isinstance(value, Iterable):
        raise TypeError(
            f"texts must be strings, not {type(value).__name__}; join a list of tokens with spaces"
        )
    from pandas import isna

    return "" if isna(value) else str(value)


def language_named(label: str | None, sample: str = "", version: int = RULES_VERSION) -> Language:
    """Without a label, the language of the sample."""
    code = language_code(label) if label is not None else likeliest_language([sample]) or "en"
    if code is None:
        raise ConfigError(f"language is {label!r}; use a code such as en, fr or es")
    require_spaces(language := Language.of(code, version), sample)
    return language


def _documents(texts: Texts) -> list[tuple[str, str]]:
    if hasattr(texts, "columns"):
        raise TypeError("compare takes texts, not a table; pass its text column")
    pairs = (
        texts.items() if hasattr(texts, "items") else enumerate([texts] if isinstance(texts, str) else texts)
    )
    read = ((str(id_), as_text(text).replace("\r\n", "\n")) for id_, text in pairs)
    return sorted((id_, text) for id_, text in read if text.strip())
