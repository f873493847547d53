"""Settings of the documents' tone."""

from dataclasses import dataclass

from sparklda.config import rules
from sparklda.config.rules import Rule, Section, setting

LEXICON = "lexicon"

_MODEL = Rule(
    str, f"a model's name or folder, or {LEXICON}", lambda value: bool(value.strip()), metavar="MODEL"
)


@dataclass(frozen=True, kw_only=True)
class SentimentConfig(Section):
    sentiment: bool = setting(False, rules.SWITCH, "score each document's tone, from -1 to 1")
    sentiment_model: str | None = setting(
        None, _MODEL, f"a classifier on the Hugging Face hub or in a folder; or {LEXICON}, which is fastest"
    )

    @property
    def is_wanted(self) -> bool:
        return self.sentiment or self.sentiment_model is not None
