"""Sentence boundaries by rule: one scan for stops, and a look at the word on either side of each."""

import re
from itertools import groupby

from sparklda.text.rules import latest, listed_words, read_rules

_FIRST_STOPS = "!?…।؟։።"
_STOPS = _FIRST_STOPS + "۔॥។။"
# These need no space after them.
_WIDE_STOPS = "。！？｡"
# Every stop is scanned as a full stop, since Python finds one character ten times as fast as any of several.
# Only the last of a run of stops can match, and the runs after it are bounded or taken once: linear time.
_CANDIDATE = r"""\.(?:
      (?<=[a-z]{{2}}\.) (?=[ ][A-Z][a-z]) {not_listed} (?P<plain>[ ])
    | (?P<closers>(?:["'”’“«)\]\u200b]|\s?[»›](?!\w)|{footnote}){{0,8}}+)
      (?P<gap>\s++)
      (?=(?:["'“‘«‹„(\[¿¡—–-]\s?){{0,4}}+(?P<next>\w{{0,20}}+))
    {unspaced})"""
_FOOTNOTE = r"\[\d{1,3}\]"
_FOOTNOTES = r"\[(?:\d{1,3}(?:[,–-][ ]?\d{1,3}){0,9}|[a-z]|note[ ]\d+|\w+[ ]needed)\]|[¹²³⁰⁴-⁹]"
_UNSPACED = r"| (?<=[^\W\d_]{2}\.) (?=(?P<joined>[^\W\d_a-z][^\W\d_A-Z]{0,20}+)(?:[ ,'’]|\.(?!\S)))"
# A quotation that a Japanese particle follows is part of a longer sentence.
_WIDE_END = re.compile(
    rf"[{_WIDE_STOPS}](?![{_WIDE_STOPS}])(?:[」』”’）》)]{{1,4}}+(?![ぁ-ん、，])|(?![」』”’）》)]))(\s*+)(?=.)"
)
# Thai marks the end of a sentence, and of a clause, with a space. Shorter pieces are taken for clauses.
_THAI_SPACE = re.compile(r"(?<=[\u0e01-\u0e4e]{8})( ++)(?=[\u0e01-\u0e4e]{8})")
_SHORTEST_THAI_SENTENCE = 50
_INITIALS = re.compile(r"(?:[^\W\d_]{1,2}\.-?)+[^\W\d_]|[^\W\d_]-[^\W\d_]")
_NUMERAL = re.compile(r"\d|[IVXLC]+$")
_MAX_WORD_LENGTH = 24

Span = tuple[int, int]


class Splitter:
    """One language's sentences. `data/v1/sentences.toml` says what each list of words is for."""

    def __init__(self, language: str, version: int, stop_words: frozenset[str]) -> None:
        rules = read_rules("sentences", language, version)

        def words(key: str) -> frozenset[str]:
            listed = listed_words(rules, key)
            # A word listed in lower case may also open a sentence.
            return frozenset(listed + [word[0].upper() + word[1:] for word in listed if len(word) > 1])

        self._titles, self._abbreviations = words("titles"), words("abbreviations")
        self._before_numbers, self._starters = words("before_numbers"), words("starters")
        self._listed = self._titles | self._abbreviations | self._before_numbers
        # A function word has a capital only where it opens a sentence.
        self._capitalised_starters = self._starters or stop_words
        self._has_dotted_ordinals = language in listed_words(rules, "languages_with_dotted_ordinals")
        self._ends_at_spaces = latest(rules, "ends_at_spaces")
        self._stops, self._wide_stops = (_FIRST_STOPS, "") if version == 1 else (_STOPS, _WIDE_STOPS)
        pattern = _CANDIDATE.format(
            not_listed=_not_after(self._listed),
            footnote=_FOOTNOTE if version == 1 else _FOOTNOTES,
            unspaced="" if version == 1 else _UNSPACED,
        )
        self._candidates = re.compile(pattern, re.VERBOSE).finditer

    def spans(self, text: str) -> list[Span]:
        scanned = text
        for mark in "!?" if text.isascii() else self._stops:
            if mark in scanned:
                scanned = scanned.replace(mark, ".")
        spans = []
        offset = 0
        for whole_line in scanned.splitlines(keepends=True):
            end = offset + len(whole_line.rstrip())
            start = offset + len(whole_line) - len(whole_line.lstrip())
            offset += len(whole_line)
            if start >= end:
                continue
            for stop in self._candidates(scanned, start, end):
                if stop.lastindex == 1:  # Nine stops in ten.
                    spans.append((start, stop.start(1)))
                    start = stop.end()
                elif self._ends_sentence(text, start, stop):
                    spans.append((start, stop.start("gap") if stop["gap"] else stop.end()))
                    start = stop.end()
            spans.append((start, end))
        if self._ends_at_spaces:
            spans = _cut(text, spans, _THAI_SPACE, _SHORTEST_THAI_SENTENCE)
        if not text.isascii() and any(mark in text for mark in self._wide_stops):
            spans = _cut(text, spans, _WIDE_END, 0)
        return spans

    def _ends_sentence(self, text: str, start: int, stop: re.Match[str]) -> bool:
        position = stop.start()
        before = text[
            position - _MAX_WORD_LENGTH if position - start > _MAX_WORD_LENGTH else start : position
        ]
        word = before.rpartition(" ")[2]
        following = stop["next"]
        if following is None:
            return self._lacks_space(word, stop["joined"])
        if following.istitle() and word.isalpha() and word not in self._listed and len(word) > 1:
            return True
        if not before or (not following and text[stop.end()] in ".,;:!?…)"):
            return False
        if text[position] != "." or word.endswith("."):
            is_editors_mark = word in ("(", "[", "(..", "[..")
            return not _is_lower_case(following) and not is_editors_mark
        if word.isdecimal() and len(word) <= 2 and (word == before or self._has_dotted_ordinals):
            return False  # A number that opens a sentence is its label.
        return self._full_stop_ends_sentence(word if word.isalnum() else _bare_word(word), text, stop)

    def _full_stop_ends_sentence(self, word: str, text: str, stop: re.Match[str]) -> bool:
        closers, following = stop["closers"], stop["next"]
        if _is_lower_case(following):
            # Informal text skips capitals, so a full word and then a likely first word also make a boundary.
            is_full_word = len(word) > 3 and word.isalpha() and word not in self._listed
            return is_full_word and not closers and following in self._starters
        if word in self._titles:
            return bool(closers)
        if word in self._abbreviations or _is_initials(word):
            opens = following.lower() in self._capitalised_starters
            return closers not in ("", ")") or (opens and not text.startswith(".", stop.end("next")))
        return word not in self._before_numbers or not _NUMERAL.match(following)

    def _lacks_space(self, word: str, following: str) -> bool:
        """True for "failed.We", and false for names in code, such as "System.Out" and "os.Exit"."""
        if not (word.isalpha() and following.istitle()) or word in self._listed:
            return False
        if following.lower() in self._capitalised_starters:
            return word.islower() or len(following) > 1
        return word.islower() and len(word) > 4 and len(following) > 1


def _not_after(words: frozenset[str]) -> str:
    """A pattern that fails after one of the words and its stop. Each look back must have one length."""
    by_length = groupby(sorted(words, key=lambda word: (len(word), word)), len)
    return "".join(rf"(?<!\b(?:{'|'.join(map(re.escape, alike))})\.)" for _, alike in by_length)


def _cut(text: str, spans: list[Span], boundary: re.Pattern[str], shortest: int) -> list[Span]:
    """Cut the spans further. The pattern's group is the gap between two sentences."""
    pieces = []
    for start, end in spans:
        for found in boundary.finditer(text, start, end):
            if found.start(1) - start >= shortest:
                pieces.append((start, found.start(1)))
                start = found.end()
        pieces.append((start, end))
    return pieces


def _is_lower_case(word: str) -> bool:
    """False for "iPhone" and "1990s", which may open a sentence."""
    return word.islower() and word[0].isalpha()


def _bare_word(word: str) -> str:
    """The word without what clings to its front: a bracket, an elided article, a no-break space."""
    return re.split(r"[\s\"'’“‘«(\[¿¡—–/]", word)[-1]


def _is_initials(word: str) -> bool:
    return word.isalpha() if len(word) == 1 else not word.isalnum() and _INITIALS.fullmatch(word) is not None
