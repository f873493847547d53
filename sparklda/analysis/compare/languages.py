"""Sets in two languages differ in every word, so comparing them says nothing."""

from collections import Counter
from collections.abc import Sequence

from sparklda.errors import InputError
from sparklda.text.detection import count_languages
from sparklda.text.detection.minorities import other_languages
from sparklda.text.languages import Language, language_warning, require_spaces
from sparklda.text.rules import rules_code

_SAMPLE_TEXTS = 100
_SAMPLE_CHARACTERS = 30_000


def text_sample(texts: Sequence[str]) -> str:
    """The openings of texts taken from all over a set, one a line."""
    spread = texts[:: len(texts) // _SAMPLE_TEXTS + 1]
    return "\n".join(text[: _SAMPLE_CHARACTERS // len(spread)].replace("\n", " ") for text in spread)


def check_languages(sample_a: str, sample_b: str, language: Language) -> tuple[str, ...]:
    """Refuse samples in two languages. Returns warnings about the language that they share."""
    in_a, in_b = _languages(sample_a), _languages(sample_b)
    if in_a and in_b and in_a.keys().isdisjoint(in_b):
        raise InputError(
            f"the sets are in different languages (A: {in_a.most_common()[0][0]}, "
            f"B: {in_b.most_common()[0][0]}); compare sets in one language"
        )
    for sample in sample_a, sample_b:
        require_spaces(language, sample)
    warning = language_warning(language, f"{sample_a}\n{sample_b}")
    return (warning,) if warning else ()


def of_mixed_sets(sample_a: str, sample_b: str, language: Language) -> Language:
    """The function words of every language in the sets are left out of all their texts."""
    others = other_languages(f"{sample_a}\n{sample_b}".split("\n"), language.code)
    return language.with_others([*language.by_code, *others]).as_one()


def _languages(sample: str) -> Counter[str]:
    """Those of at least a tenth of the texts. A stray text may be in any language, or be misjudged."""
    counts = Counter(map(rules_code, count_languages(sample.split("\n")).elements()))
    return Counter({code: count for code, count in counts.items() if count >= counts.total() / 10})
