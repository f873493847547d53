"""What the cleaner keeps of a page's structure, links, tags and punctuation."""

import pickle

import pytest

from sparklda.text.wikitext import Site, clean_wikitext


def prose(wikitext, language="en"):
    return clean_wikitext(wikitext, Site(language)).text


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("Otters swim.<ref>Guide<br/>page nine</ref> They fish.", "Otters swim. They fish."),
        ('Otters<ref name="a/b" /> swim.<REF group=n>x</REF > They fish.', "Otters swim. They fish."),
        ("Otters swim.<ref>Guide</ref>They fish.", "Otters swim. They fish."),
        ("Otters<!-- <ref> or {{ --> swim.", "Otters swim."),
        ("Otters\n<!-- a note -->\nswim.", "Otters swim."),
        ("Type <nowiki>[[x]] or ''y''</nowiki> here.", "Type [[x]] or ''y'' here."),
        ('A <span style="a:b">red</span> fox<br>ran 3 km<sup>2</sup>.', "A red fox ran 3 km²."),
        ("If a < b and c > d, stop.", "If a < b and c > d, stop."),
        ("Before.<gallery>\nFile:A.jpg|A cat\n</gallery> After.", "Before. After."),
        ('Run it.\n<syntaxhighlight lang="c">\nint x;\n</syntaxhighlight>', "Run it."),
        (r"The angle <math>\alpha_{1}</math> is <math>\frac{\pi}{2}</math>.", "The angle α1 is π/2."),
        ("It holds.\n:<math>f(x) = 2x</math>\nIt is linear.", "It holds.\nIt is linear."),
        ("<poem>\nThe tide is out,\nthe boats lie low.\n</poem>", "The tide is out, the boats lie low."),
        ("He said:<blockquote>Row on.</blockquote>They did.", "He said:\nRow on.\nThey did."),
        ("Salt&nbsp;&amp; ash&#33; R&D &copy=1.", "Salt & ash! R&D &copy=1."),
        ("__NOTOC__Call __init__ first.", "Call __init__ first."),
    ],
)
def test_tags_and_entities(wikitext, expected):
    assert prose(wikitext) == expected


@pytest.mark.parametrize(
    ("language", "wikitext", "expected"),
    [
        ("en", "[[Alien: Romulus]] is a film.", "Alien: Romulus is a film."),
        ("en", "[[CSI: Miami]] and [[Star Trek: Voyager|a rival]] ran.", "CSI: Miami and a rival ran."),
        ("en", "[[Otter]]s eat [[Fish (food)|fish]].[[de:Otter]][[zh-min-nan:Thoah]]", "Otters eat fish."),
        ("en", "A [[wikt:tarn|tarn]], or [[:fr:Lac|lac]], is a [[w:lake]].", "A tarn, or lac, is a lake."),
        ("en", "[[image:A.png|thumb|By [https://example.org Ann]]]It stands.", "It stands."),
        ("en", "See [https://example.org the log][https://example.org/2].", "See the log."),
        ("en", "It is online (https://example.org/a?b=c).", "It is online."),
        (
            "fr",
            "[[Fichier:Pont.jpg|vignette|Le [[pont]] en hiver]]Le pont est fermé.[[Catégorie:Pont]]",
            "Le pont est fermé.",
        ),
        (
            "es",
            "[[Imagen:Río.jpg|thumb|El río]]El río nace en el {{siglo|XX||s}}.[[Categoría:Ríos]]",
            "El río nace en el siglo XX.",
        ),
        ("de", "[[Bild:Steg.jpg|mini|Ein Steg]]Der Steg ist alt.", "Der Steg ist alt."),
    ],
)
def test_links(language, wikitext, expected):
    assert prose(wikitext, language) == expected


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("'''Tarn''' ({{IPAc-en|t|ɑːr|n}}) is a lake.", "Tarn is a lake."),
        ("'''Ann''' ({{IPAc-en|æ|n}}; born 1950) rows.", "Ann (born 1950) rows."),
        ("Tarn ({{respell|TARN}}, {{audio|t.ogg|listen}}), a lake, froze.", "Tarn, a lake, froze."),
        ("It has ash, {{unknown}}, and oak, {{unknown}}.", "It has ash, and oak."),
        ("It cost $5 (about ${{inflation|US|5|1900}} today).", "It cost $5."),
        ("It was '''''very''''' ''cold'' on ''Argo'''s deck.", "It was very cold on Argo's deck."),
        ("Il lit l'''Iliade'' et l''''Odyssée'''.", "Il lit l'Iliade et l'Odyssée."),
        ("It fell by .5, ... and then (...) rose.", "It fell by .5, ... and then (...) rose."),
    ],
)
def test_emphasis_and_stranded_punctuation(wikitext, expected):
    assert prose(wikitext) == expected


@pytest.mark.parametrize(
    "table",
    [
        "{|\n| outer\n|\n{|\n| inner\n|}\nstill a cell\n|}",
        ':{| class="wikitable"\n! head\n|-\n| {{flag|Peru}}\n|}',
        "<table><tr><td><table><tr><td>inner</td></tr></table>outer</td></tr></table>",
        "{{table start}}\n|-\n| cell\n|}",
        "{|\n| cell\n{{table end}}",
    ],
)
def test_tables_and_headings_are_dropped(table):
    assert prose(f"Before.\n{table}\n== History ==\nAfter.") == "Before.\nAfter."


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_lines_join_into_paragraphs(line_end):
    assert (
        prose(line_end.join(["One", "two.", "", "Three.", "==Part==", "Four."])) == "One two.\nThree.\nFour."
    )


def test_only_list_items_as_long_as_a_paragraph_are_kept():
    long_item = "The mill " + "turned and " * 10 + "stopped."
    page = (
        f"Mills:\n* Old Mill\n* New Mill, 1901.\n# {long_item}\n;Term\n:It means a weir.\n'''More'''\n x = 1"
    )
    assert prose(page) == f"Mills:\n{long_item}\nIt means a weir."


@pytest.mark.parametrize(
    ("language", "heading"),
    [("en", "External links"), ("fr", "Notes et références"), ("es", "Bibliografía"), ("de", "Weblinks")],
)
def test_reference_sections_are_dropped_with_their_subsections(language, heading):
    page = f"Lead.\n== {heading} ==\nGone.\n=== Books ===\nGone too.\n== Later ==\nKept."
    assert prose(page, language) == "Lead.\nKept."


def test_a_section_that_may_be_about_sources_keeps_its_paragraphs():
    page = "Lead.\n== Sources ==\nThe river rises in a bog.\n* Ann Lee, " + "a long title " * 8 + "1901."
    assert prose(page) == "Lead.\nThe river rises in a bog."


def test_a_language_with_no_data_uses_its_dumps_namespaces():
    site = Site("fi", ((6, "Tiedosto"), (10, "Malline"), (14, "Luokka")))
    page = "[[Tiedosto:Järvi|pienoiskuva|Kuva]]Järvi on {{Malline:nowrap|syvä}}.[[luokka:Järvet]]"
    assert clean_wikitext(page, site).text == "Järvi on syvä."


@pytest.mark.parametrize("language", ["", "zh-min-nan", "../..", "simple", "EN"])
def test_any_language_code_works(language):
    assert prose("A [[lake]].", language) == "A lake."


def test_a_site_can_be_sent_to_executors():
    site = Site("fr", ((6, "Fichier"),))
    assert {site: 1}[pickle.loads(pickle.dumps(site))] == 1


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("#REDIRECT [[Lake]]", True),
        (" #redirect:[[Lake]] {{R from move}}", True),
        ("#REDIRECCIÓN [[Lago]]", True),
        ("#перенаправление [[Озеро]]\n", True),
        ("# [[Lake]]\n# [[Pond]]", False),
        ("#Visit [[Lake]] first.", False),
        ("Write #REDIRECT [[Lake]] to redirect.", False),
        ("", False),
    ],
)
def test_redirects(wikitext, expected):
    assert clean_wikitext(wikitext, Site("en")).is_redirect is expected


@pytest.mark.parametrize(
    ("language", "title", "wikitext", "expected"),
    [
        ("en", "Tarn", "Tarn may be:\n== See also ==\n{{Disambiguation|geo}}", True),
        ("en", "Tarn (disambiguation)", "Tarn may be:", True),
        ("fr", "Tarn", "{{ Homonymie }}", True),
        ("es", "Tarn", "{{desambiguación}}", True),
        ("fi", "Tarn", "__DISAMBIG__", True),
        ("en", "Tarn", "A lake.{{disambiguation needed}}<!-- {{disambig}} -->", False),
        ("fr", "Tarn", "{{Voir homonymes}}Un lac.", False),
    ],
)
def test_disambiguation_pages(language, title, wikitext, expected):
    assert clean_wikitext(wikitext, Site(language), title).is_disambiguation is expected
