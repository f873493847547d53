"""Settings of the vocabulary, and of the split into training and test."""

from dataclasses import dataclass

from sparklda.config import rules
from sparklda.config.rules import Section, integer, one_of, setting


@dataclass(frozen=True, kw_only=True)
class CorpusConfig(Section):
    min_df: int | None = setting(
        None, integer(1), "fewest training articles a word must be in; by default 5, less in a small corpus"
    )
    max_df: float | None = setting(
        None, rules.SHARE, "largest share of them it may be in; by default 0.5, or 1 in a tiny corpus"
    )
    max_words: int = setting(100_000, integer(2, 10**7), "cap on the vocabulary")
    stop_words: tuple[str, ...] = setting((), rules.WORDS, "more words to leave out")
    keep_words: tuple[str, ...] = setting((), rules.WORDS, "words to keep, whatever the stop list says")
    word_form: str = setting("plain", one_of("plain", "stem", "lemma"), "how forms of a word are merged")
    phrases: bool = setting(False, rules.SWITCH, "join frequent pairs of words, as in battery_life")
    keep_repeated: bool = setting(False, rules.SWITCH, "train on repeated sentences and near copies too")
    test_share: float = setting(0.1, rules.HELD_OUT, "share of articles held out for perplexity")
