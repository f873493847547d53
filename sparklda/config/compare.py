"""Settings of comparative summarization. A name here is both a TOML key and a flag."""

from dataclasses import dataclass

from sparklda.config import rules
from sparklda.config.rules import Rule, Section, integer, one_of, setting

_ZERO_TO_ONE = Rule(float, "a number from 0 to 1", lambda value: 0 <= value <= 1)


@dataclass(frozen=True, kw_only=True)
class CompareConfig(Section):
    method: str = setting("contrast", one_of("contrast", "lda", "lsa"), "how sentences are chosen")
    sentences: int = setting(10, integer(1, 1000), "sentences in each summary")
    words: int = setting(15, integer(0, 10_000), "distinctive words to list for each side")
    redundancy: float = setting(0.6, rules.SHARE, "cosine at which a sentence repeats one already picked")
    update_view: bool = setting(False, rules.SWITCH, "also label topics from emerging to perishing")
    seed: int = setting(0, integer(0, 2**31 - 1), "seed of the topic models and of the test against chance")
    unit: str | None = setting(
        None, rules.TEXT, "the column whose documents belong together, or none; by default, found"
    )
    equation: int = setting(3, integer(3, 4), "lda: 3 scores a sentence's words; 4 also its topic mixture")
    length_handicap: float = setting(0.5, _ZERO_TO_ONE, "lda: power of its length that divides a score")
    similarity: str = setting("cosine", one_of("cosine", "pearson"), "lda: how topics are compared")
    topics: int | None = setting(
        None, integer(2, 10_000), "topics, or LSA's rank; by default the square root of the sentence count"
    )
    sweeps: int | None = setting(
        None, integer(1, 10**6), "Gibbs sweeps; by default 3000 for lda and 300 for the update view"
    )
    alpha: float | None = setting(None, rules.PRIOR, "lda: prior of each topic; by default 50/topics")
    beta: float | None = setting(None, rules.PRIOR, "lda: prior of each word; by default 200/distinct words")
