"""How templates read, and which are reported as dropped."""

import subprocess
import sys
import zipfile
from collections import Counter
from pathlib import Path

import pytest

import sparklda
from sparklda.text.rules import read_rules
from sparklda.text.wikitext import Site, clean_wikitext
from sparklda.text.wikitext.dialect import normalise_name
from sparklda.text.wikitext.formats import compile_format

ENGLISH = {
    "{{convert|12|km|mi}}": "12 km",
    "{{Convert|3|to|5|m|ft|abbr=on}}": "3 to 5 m",
    "{{cvt|3|-|5|km2|0}}": "3–5 km²",
    "{{convert|6|ft|2|in|m}}": "6 ft 2 in",
    "{{convert|20|C|1}}": "20 °C",
    "{{formatnum:4200}}": "4200",
    "{{val|1.5|e=9|u=m}}": "1.5 × 10^9 m",
    "{{frac|1|2|3}}": "1 2/3",
    "{{birth date|1901|05|03|df=y}}": "3 May 1901",
    "{{as of|2019|6|lc=y}}": "as of June 2019",
    "{{circa|1450}}": "c. 1450",
    "{{ordinal|22}} {{ordinal|112}}": "22nd 112th",
    "{{lang|fr|[[Lac (eau)|lac]]}}": "lac",
    "{{lang-de|See}}": "See",
    "{{transl|ar|ALA|buhayra}}": "buhayra",
    "{{nowrap|1=a = {{small|b}}}}": "a = b",
    "{{nowrap|a {{=}} b}}": "a = b",
    "{{USS|Heron|AM-10}}": "USS Heron",
    "{{chem|H|2|O}}": "H2O",
    "{{IPA|/q/}}": "/q/",
    "{{Template:Nowrap|x}}": "x",
    "{{PAGENAME}}": "Tarn",
}
FRENCH = {
    "{{date|3|mai|1901}} à {{unité|850|m}}": "3 mai 1901 à 850 m",
    "{{date-|1 mai 1901}}": "1er mai 1901",
    "{{date|1901-05-03}}": "3 mai 1901",
    "{{date|3|5|1901|en France}}": "3 mai 1901",
    "{{date|1999|en sport}}": "1999",
    "{{date||mars|-52}}": "mars 52 av. J.-C.",
    "{{unité|3|km|2}}": "3 km²",
    "{{unité|3|à=5|m}}": "3 à 5 m",
    "{{heure|9|30}}": "9 h 30",
    "{{s-|XII}}": "XIIe siècle",
    "{{-s|I|er}}": "Ier siècle av. J.-C.",
    "{{s2-|XII|e|XIII|e}}": "XIIe et XIIIe siècles",
    "{{sp-|XII|au|XV}}": "XIIe au XVe siècle",
    "{{XIXe siècle}}": "XIXe siècle",
    "{{3e|étage}}": "3e étage",
    "{{souverain2|Henri I (roi)}}": "Henri Ier",
    "{{souverain-|Louis|XI}}": "Louis XI",
    "{{citation|il pleut}}": "« il pleut »",
    "{{langue|en|texte=lake}}": "lake",
    "{{lien|lang=en|trad=Blea Tarn|fr=lac Blea}}": "lac Blea",
    "{{refnec|très vieux|date=mai 2020}}": "très vieux",
    "{{incise|ou presque}}": "— ou presque —",
}
SPANISH = {
    "{{siglo|XX||s}}": "siglo XX",
    "{{Siglo|IV|a|S}}": "Siglo IV a. C.",
    "siglo {{siglo|XX}}": "siglo XX",
    "{{fecha|3|5|1901}}": "3 de mayo de 1901",
    "{{fecha|3 de mayo de 1901}}": "3 de mayo de 1901",
    "{{AC|300}}": "300 a. C.",
    "{{esd|12 km}}": "12 km",
    "{{unidad|850|m}}": "850 m",
    "{{convertir|12|km|mi}}": "12 km",
    "{{versalita|xix}}": "xix",
}


@pytest.mark.parametrize(
    ("language", "template", "expected"),
    [
        (language, *case)
        for language, cases in (("en", ENGLISH), ("fr", FRENCH), ("es", SPANISH))
        for case in cases.items()
    ],
)
def test_inline_templates_read_as_on_the_page(language, template, expected):
    cleaned = clean_wikitext(f"Before {template} after.", Site(language), "Tarn")
    assert (cleaned.text, cleaned.dropped_templates) == (f"Before {expected} after.", Counter())


@pytest.mark.parametrize(("language", "name"), [("en", "blockquote"), ("es", "cita")])
def test_a_block_quotation_is_a_paragraph(language, name):
    assert (
        clean_wikitext(f"One:\n{{{{{name}|Two.|Ann}}}}\nThree.", Site(language)).text == "One:\nTwo.\nThree."
    )


def test_a_navigation_box_is_not_taken_for_a_roman_ordinal():
    assert clean_wikitext("Un lac.\n{{Ville}}{{Livre}}{{Vie privée}}", Site("fr")).text == "Un lac."


def test_only_unknown_templates_within_prose_are_reported():
    page = (
        "{{Hatnote box}}\n{{Lake box\n| depth = {{fathoms|3}}\n}}\n"
        "It is {{Fathoms|3}} or {{fathoms|4}} deep{{citation needed}}<ref>{{a book}}</ref> at {{Low_tide}}.\n"
        "{|\n| {{cell}}\n|}\n{{Navigation}}"
    )
    assert clean_wikitext(page, Site("en")).dropped_templates == Counter({"fathoms": 2, "low tide": 1})


@pytest.mark.parametrize("language", ["en", "fr", "es", "de", "it", "ja", "zh", "ru"])
def test_no_template_is_listed_under_two_formats(language):
    for table in read_rules("wikitext", language, 2):
        formats = table.get("templates", {}).values()
        listings = Counter(name for names in formats for name in set(map(normalise_name, names)))
        assert [name for name, count in listings.items() if count > 1] == []


def test_a_misspelt_field_names_the_right_ones():
    with pytest.raises(ValueError, match=r"@dat\b.*@date"):
        compile_format("{@dat}")


def test_rules_load_from_a_zip(tmp_path):
    package = Path(sparklda.__file__).parent
    with zipfile.ZipFile(tmp_path / "code.zip", "w") as archive:
        archive.writestr("sparklda/__init__.py", "")
        for path in [package / "errors.py", *(package / "text").rglob("*")]:
            if path.suffix in (".py", ".toml"):
                archive.write(path, path.relative_to(package.parent))
    script = (
        "import sys; sys.path.insert(0, 'code.zip'); import sparklda.text.wikitext as w;"
        "texts = [w.clean_wikitext('A {{s mini|V}}', w.Site(code)).text for code in ('fr', 'fi')];"
        "print('code.zip' in w.__file__, *texts)"
    )
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert run.stdout == "True A Ve A V\n"
