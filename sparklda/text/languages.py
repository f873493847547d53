"""A language's rules as one object, its names, and whether a text suits it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

from sparklda.errors import InputError
from sparklda.text.detection import SAMPLE_TEXTS, likeliest_language
from sparklda.text.detection.choosing import choose_among
from sparklda.text.pasted import cell_prose
from sparklda.text.rules import RULES_VERSION, rules_code
from sparklda.text.segmenters import segmenter
from sparklda.text.sentences import Splitter
from sparklda.text.stop_lists import borrowed_words, stop_list
from sparklda.text.words import SYLLABLE, is_word, tokenizer

__all__ = ["RULES_VERSION", "Language", "language_code", "language_warning", "require_spaces"]

_OTHER_NAMES = """
    ar arabic ara; bg bulgarian bul; ca catalan cat; cs czech ces cze; da danish dan;
    de german deutsch deu ger; el greek ell gre; en english eng simple; eo esperanto epo;
    es spanish español spa; eu basque eus; fa persian farsi fas per; fi finnish fin;
    fr french français fra fre; he hebrew heb iw; hi hindi hin; hr croatian hrv; hu hungarian hun;
    id indonesian ind; it italian italiano ita; ja japanese jpn; ko korean kor; ms malay msa;
    nl dutch nederlands nld dut; no norwegian nor; pl polish pol; pt portuguese português por;
    ro romanian ron rum; ru russian rus; sk slovak slk; sr serbian srp; sv swedish swe; th thai tha;
    tr turkish tur; uk ukrainian ukr; ur urdu urd; vi vietnamese vie; zh chinese zho chi cmn
"""
_CODES = {name: code for code, *names in map(str.split, _OTHER_NAMES.split(";")) for name in names}
_UNSPACED_LANGUAGES = frozenset({"zh", "ja", "th", "lo", "km", "my", "bo", "dz", "yue", "wuu", "gan", "lzh"})
# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han.
_UNSPACED_SCRIPTS = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_CHARACTERS_A_WORD = {"zh": 1.75, "ja": 2.5, "th": 5, "lo": 5, "km": 5, "my": 5}
_SYLLABLE = re.compile(SYLLABLE)
# Prose is a third or more function words; another language's list matches a tenth at most.
_LEAST_FUNCTION_WORDS = 0.15

_splitter = lru_cache(maxsize=64)(Splitter)


@dataclass(frozen=True)
class Language:
    """How text in one language is read, by one version of the rules.

    A corpus's main language also holds its `others`. `of_texts` tells which of them reads a text.
    """

    code: str
    version: int
    stop_words: frozenset[str] = field(repr=False)
    others: tuple["Language", ...] = ()

    @classmethod
    def of(cls, code: str, version: int = RULES_VERSION) -> "Language":
        return cls(code, version, stop_list(code, version))

    @classmethod
    def restore(cls, stored: Mapping[str, Any]) -> "Language":
        if stored["version"] > RULES_VERSION:
            raise InputError("this text was read by a newer sparklda; upgrade sparklda to use it")
        others = tuple(map(cls.restore, stored.get("others", ())))
        return cls(stored["code"], stored["version"], frozenset(stored["stop_words"]), others)

    def stored(self) -> dict[str, Any]:
        """As JSON. It holds the stop list itself, so that upgrading a package cannot change a model."""
        own = {"code": self.code, "version": self.version, "stop_words": sorted(self.stop_words)}
        return own | ({"others": [other.stored() for other in self.others]} if self.others else {})

    def __reduce__(self) -> tuple[Any, ...]:
        return Language, (self.code, self.version, self.stop_words, self.others)  # Without what is cached.

    def with_others(self, codes: Iterable[str]) -> "Language":
        """Those that it has already keep their stop lists."""
        had = {other.code: other for other in self.others}
        others = (had.get(code) or Language.of(code, self.version) for code in sorted({*codes} - {self.code}))
        return replace(self, others=tuple(others))

    @cached_property
    def by_code(self) -> dict[str, "Language"]:
        """Each language of the corpus by itself, the main one first."""
        return {each.code: each for each in (replace(self, others=()), *self.others)}

    def of_texts(self, texts: Sequence[str]) -> list["Language"]:
        """The language of each cleaned text."""
        if not self.others:
            return [self] * len(texts)
        telling = {code: each.telling_words for code, each in self.by_code.items()}
        return [self.by_code[code] for code in choose_among(texts, telling, self.version)]

    def as_one(self) -> "Language":
        """The main language with the function words of all, for work that cannot tell its texts apart."""
        stop_words = self.stop_words.union(*(other.stop_words for other in self.others))
        return replace(self, stop_words=stop_words, others=())

    @property
    def tag(self) -> str:
        """The token that opens the words of a text, if this is not its corpus's main language."""
        return f"|{self.code}"

    def of_words(self, words: str) -> "Language":
        """The language that gave a text these words."""
        return next((other for other in self.others if words.startswith(f"{other.tag} ")), self)

    @cached_property
    def telling_words(self) -> frozenset[str]:
        """The function words that are a sign of it. Some lists have every letter."""
        return frozenset(word for word in self.stop_words if word[1:]) - borrowed_words(
            self.code, self.version
        )

    def prose(self, cell: str) -> str:
        """The text of a table's cell as a paragraph a line; the same object if there is nothing to clean."""
        return cell_prose(cell, self.code) if self.version > 1 else cell

    def sentence_spans(self, text: str) -> list[tuple[int, int]]:
        """The (start, end) offsets of each sentence: in order, trimmed, and never across a line break."""
        return self._splitter.spans(text)

    def sentence_words(self, sentences: Sequence[str]) -> list[str]:
        """A line of tokens for each sentence. The more sentences at once, the faster."""
        return tokenizer(self.code, self.version).lines(sentences)

    def article_words(self, text: str, spans: Iterable[tuple[int, int]]) -> str:
        """A line of tokens for each sentence."""
        return "\n".join(self.sentence_words([text[start:end] for start, end in spans]))

    def tokens(self, text: str) -> list[str]:
        """Words, numbers and single letters, in reading order."""
        return tokenizer(self.code, self.version).tokens(text)

    def is_word(self, token: str) -> bool:
        if "-" in token and all(part in self.stop_words or _is_letter(part) for part in token.split("-")):
            return False  # As in "est-ce".
        return is_word(token) or (self.is_segmented and _SYLLABLE.fullmatch(token) is not None)

    @cached_property
    def is_segmented(self) -> bool:
        """Whether a segmenter finds its words, since spaces do not."""
        return tokenizer(self.code, self.version).segmenter_name is not None

    @property
    def characters_a_word(self) -> float | None:
        """About how many, where spaces do not tell the length of a text in words."""
        return _CHARACTERS_A_WORD.get(rules_code(self.code)) if self.is_segmented else None

    @cached_property
    def _splitter(self) -> Splitter:
        return _splitter(self.code, self.version, self.stop_words)


def _is_letter(token: str) -> bool:
    return len(token) == 1 and token.isalpha()


def language_code(label: str) -> str | None:
    """The code in labels such as EN, en-GB or English; None for what names no language."""
    base = re.split(r"[-_]", label.strip().lower())[0]
    return _CODES.get(base) or (base if re.fullmatch(r"[a-z]{2,3}", base) else None)


def require_spaces(language: Language, sample: str = "") -> None:
    """Refuse a language, or a sample of text, whose words neither spaces nor a segmenter can find."""
    if name := tokenizer(language.code, language.version).segmenter_name:
        segmenter(name, language.code)
    elif language.code in _UNSPACED_LANGUAGES:
        raise InputError(
            f"the language {language.code!r} is written without spaces between words, "
            "and sparklda cannot find its words"
        )
    elif len(_UNSPACED_SCRIPTS.findall(sample)) > 0.5 * sum(map(str.isalpha, sample)):
        raise InputError(
            f"the text is in a script written without spaces between words, unlike {language.code!r}; "
            f"pass --language {likeliest_language([sample]) or 'with its code'}"
        )


def language_warning(language: Language, sample: str) -> str | None:
    """What a user should know before trusting topics in this language from the sample, a text a line."""
    code = language.code
    if not language.stop_words:
        remedy = "--max-df drops its commonest words, and --stop-words takes more"
        if stop_list(code, RULES_VERSION):
            remedy = "the newest rules have one, and --rebuild takes them up"
        return f"there is no stop list for the language {code!r}; {remedy}"
    likeliest = likeliest_language(sample.split("\n")[:SAMPLE_TEXTS])
    if likeliest and rules_code(likeliest) == rules_code(code):
        return None
    if likeliest:
        return f"the text looks like the language {likeliest!r}, not {code!r}; pass --language {likeliest}"
    words = list(filter(str.isalpha, language.tokens(sample)))
    if sum(word in language.stop_words for word in words) < _LEAST_FUNCTION_WORDS * max(len(words), 1):
        return f"the text does not look like the language {code!r}; if it is another, pass --language"
    return None
