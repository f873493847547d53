"""Sentence boundaries. In the cases, a bar stands where one sentence ends and the next begins."""

import random
from itertools import pairwise

import pytest

from sparklda.text.languages import Language


def sentence_spans(text, language, version=2):
    return Language.of(language, version).sentence_spans(text)


def sentences(text, language="en"):
    return [text[start:end] for start, end in sentence_spans(text, language)]


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "Some birds, e.g. terns, migrate.|Others stay."),
        ("en", "Some towns (e.g. York) flood.|Dr. Lee and Mrs. Roy left St. Ives."),
        ("en", "J. A. Hill joined the U.S. Navy.|He left the U.S.|The war was over."),
        ("en", "It is No. 4 in vol. II, p. 12.|She said no.|Ann agreed."),
        ("en", "It rose 3.5% at example.org.|1990s prices fell.|iPhones sold."),
        ("en", 'She asked, "Why?"|"Stop!" he said.|(It was late.)|Nobody moved...|Rain fell.'),
        ("en", "They sell nails, rope, etc.|The shop is small.[1]|It shuts at noon."),
        ("en", "1. Open the valve.|Wait until day 2.|Close it."),
        ("en", "the battery lasts.|the screen is dim, approx. the same as before."),
        ("en", "He wrote [...] Nothing more."),
        ("fr", "M. Roux cite 52 av. J.-C. dans son livre.|Il se trompe."),
        ("fr", "Il meurt en 52 av. J.-C.|Son fils règne.|« Pourquoi ? » dit-il.|« Va. »|Il part !"),
        ("fr", "Voir l'art. 5 du code.|M.\u00a0Roux et J.-P. Blanc l'ont lu."),
        ("es", "El Dr. Gil vive en EE. UU. desde 1990.|¿Volverá?"),
        ("es", "La Sra. Paz llegó a EE. UU.|¡Qué viaje!|Véase la pág. 4.\u200b|Es breve."),
        ("de", "Er kam am 3. Mai mit Dr. Lang.|Sie blieb."),
        ("ru", "Река замёрзла.|А. С. Орлов ушёл."),
        ("ru", "Завод им. Кирова стоит на ул. Мира.|Он работает."),
        ("en", "Sleep aids memory.[1,2]|Exercise helps.[3–5]|Diet does too.[a]|Rest may.¹|Who knows?"),
        ("ur", "دریا جم گیا۔|وہ چلا گیا۔"),
        ("ko", "강이 얼었다.|그는 떠났다."),
        ("hi", "नदी जम गई।|वह चला गया।"),
        ("no-such-code", "One came.|Two left."),
    ],
)
def test_boundaries(language, marked):
    assert sentences(marked.replace("|", " "), language) == marked.split("|")


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "It failed.|We called.|Nobody came.|No."),
        ("en", "Call System.Out or os.Exit in ASP.NET now."),
        ("zh", "河水结冰了。|他问：“你走吗？”|我没有回答！"),
        ("ja", "彼は「行くよ。」と言った。|川が凍った。"),
    ],
)
def test_boundaries_without_a_space(language, marked):
    assert sentences(marked.replace("|", ""), language) == marked.split("|")


def test_thai_sentences_end_at_spaces_but_short_clauses_do_not():
    clause, sentence = "เมื่อวานตอนเย็น", "แมวของเรานอนอยู่บนโต๊ะในห้องครัวตลอดทั้งวันโดยไม่กินอะไรเลย"
    assert sentences(f"{clause} {sentence} {sentence}", "th") == [f"{clause} {sentence}", sentence]


def test_the_first_rules_keep_their_boundaries():
    text = "It failed.We called.[1,2] Nobody came。"
    assert sentence_spans(text, "en", version=1) == [(0, len(text))]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\u2028", "\n \n"])
def test_a_line_break_always_ends_a_sentence(line_end):
    assert sentences(f" Ask Dr.{line_end}Lee ") == ["Ask Dr.", "Lee"]


def test_blank_text_has_no_sentences():
    assert sentence_spans("", "en") == sentence_spans(" \n\t\n", "en") == []


def test_repeated_sentences_are_known_by_position():
    assert sentence_spans("It rains. " * 10_000, "en") == [(10 * i, 10 * i + 9) for i in range(10_000)]


@pytest.mark.parametrize("unit", [".", "a.", "A.\u00a0", ".)", '"', "Dr. "])
def test_a_long_run_without_a_boundary_is_one_sentence(unit):
    text = (unit * 30_000).strip()
    assert sentence_spans(text, "en") == [(0, len(text))]


@pytest.mark.parametrize("language", ["en", "fr", "zh", "th"])
def test_spans_are_ordered_trimmed_and_lose_nothing(language):
    rng = random.Random(language)
    pieces = [
        *".!?…\"'«»()[]¿- \n\r\t\u00a0\u200b\x1f😀。」",
        ". ",
        "Dr",
        "A",
        "The",
        "the",
        "word",
        "12",
        "[1]",
    ]
    for _ in range(2_000):
        text = "".join(rng.choices(pieces, k=rng.randrange(30)))
        spans, found = sentence_spans(text, language), sentences(text, language)
        assert all(first[1] <= second[0] for first, second in pairwise(spans)), text
        assert all(sentence.splitlines() == [sentence.strip()] for sentence in found), text
        assert "".join("".join(found).split()) == "".join(text.split()), text
