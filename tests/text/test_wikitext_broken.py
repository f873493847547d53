"""Unclosed, deeply nested and random markup."""

import random

import pytest

from sparklda.text.rules import read_rules
from sparklda.text.wikitext import Site, clean_wikitext

OPENERS = [
    "{{",
    "{{a|",
    "{{{",
    "[[",
    "[[a|",
    "[[File:a.jpg|",
    "\n{|",
    "<ref>",
    "<ref name=a",
    "<!--",
    "<table>",
]
OPENERS += ["<math>", "<nowiki>", "<poem>", "<gallery>", "''", "'''", "[https://example.org "]
CLOSERS = ["}}", "]]", "\n|}", "</ref>", "-->", "</table>", "</poem>"]
FRAGMENTS = [
    *OPENERS,
    *CLOSERS,
    *"|=:*#;()[]{}<>&,. \n\r\x01\x02\u2028",
    "\n==",
    "==\n",
    "&#10;",
    "word",
    "12",
    "I",
]
FRAGMENTS += [
    "{{convert|",
    "{{date|",
    "{{unité|",
    "{{sp|",
    "{{siglo|",
    "{{unknown}}",
    "{{nowrap|",
    "e=",
    "</nowiki>",
]


@pytest.mark.parametrize("count", [1, 20_000])
@pytest.mark.parametrize("markup", OPENERS + CLOSERS)
def test_unmatched_markup_leaves_the_prose_around_it(markup, count):
    page = f"Otters swim.\n\n{markup * count}\n\nThey [[fish]] for {{{{convert|2|h}}}}.<ref>Guide</ref>"
    assert clean_wikitext(page, Site("en")).text == "Otters swim.\nThey fish for 2 h."


def test_an_unclosed_box_or_table_loses_only_its_rows():
    page = "{{Infobox lake\n| depth = 3\nOtters swim.\n{| class=x\n| cell\nThey fish.\n"
    page += "{|\n| cell\n|}\nThey rest."
    assert clean_wikitext(page, Site("en")).text == "Otters swim.\nThey fish.\nThey rest."


@pytest.mark.parametrize(
    ("opener", "closer"),
    [("{{nowrap|a ", "}}"), ("{{harvtxt|", "}}"), ("[[a|b ", "]]"), ("\n{|", "\n|}"), ("<div>", "</div>")],
)
def test_deep_nesting_neither_recurses_nor_grows(opener, closer):
    page = f"Otters swim.\n\n{opener * 10_000}x{closer * 10_000}\n\nThey fish."
    assert clean_wikitext(page, Site("en")).text.replace("\nx\n", "\n") == "Otters swim.\nThey fish."


@pytest.mark.parametrize("language", ["en", "fr", "es", "fi"])
def test_random_markup_gives_trimmed_lines_and_spares_the_lead(language):
    rng = random.Random(language)
    for _ in range(1_500):
        page = "Otters swim.\n\n" + "".join(rng.choices(FRAGMENTS, k=rng.randrange(40)))
        text = clean_wikitext(page, Site(language)).text
        assert text.splitlines()[0] == "Otters swim.", page
        assert all(line and line == " ".join(line.split()) for line in text.split("\n")), page
        assert "\x01" not in text, page


@pytest.mark.parametrize("language", ["en", "fr", "es", "de", "it", "ja", "zh", "ru"])
def test_every_known_template_takes_any_arguments(language):
    rng = random.Random(language)
    values = ["", "1", "-5", "I", "to", "km", "a b", "1901-13-40", "e=3", "²", "{{unknown}}", "0=", "{0}"]
    formats = [
        names for each in read_rules("wikitext", language, 2) for names in each.get("templates", {}).values()
    ]
    for name in (name for names in formats for name in names):
        for count in range(7):
            call = "|".join([name, *rng.choices(values, k=count)])
            text = clean_wikitext(f"Otters {{{{{call}}}}} swim.", Site(language)).text
            assert text.startswith("Otters"), call
            assert text.endswith("swim."), call


def random_passage(rng, depth):
    """Well-formed wikitext, and the words that a reader sees of it."""
    if depth == 0:
        word = rng.choice(["otter", "río", "île", "weir"])
        return word, [word]
    (left, left_words), (right, right_words) = random_passage(rng, depth - 1), random_passage(rng, depth - 1)
    shown = ["%s", "{{nowrap|%s}}", "{{lang|fr|%s}}", "<span>%s</span>", "[[Page|link]] %s"]
    hidden = ["{{box|a=%s}}", "[[File:A.png|thumb|%s]]", "{{efn|%s}}"]
    wrapper = rng.choice(shown + hidden)
    seen = [] if wrapper in hidden else ["link"] * wrapper.startswith("[[") + left_words
    return f"{wrapper % left} {right}", seen + right_words


def test_well_formed_markup_shows_exactly_its_visible_words():
    rng = random.Random(0)
    for _ in range(500):
        wikitext, words = random_passage(rng, depth=4)
        assert clean_wikitext(f"Start {wikitext}", Site("en")).text.split() == ["Start", *words], wikitext
