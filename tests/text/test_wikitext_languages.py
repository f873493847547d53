"""Wikis in other languages, markup that no rule names, and text that another program extracted."""

import pytest

from sparklda.text.extracts import extracted_prose
from sparklda.text.wikitext import Site, clean_wikitext

TWO_TABLES = "{|\n| 1\n{{end}}\nThe mill ran for a century.\n{{results start}}\n| 2\n|}\nIt burnt down."


def prose(wikitext, language="en"):
    return clean_wikitext(wikitext, Site(language), "Mill").text


@pytest.mark.parametrize(
    ("language", "wikitext", "expected"),
    [
        ("en", TWO_TABLES, "The mill ran for a century.\nIt burnt down."),
        (
            "en",
            "[[File:M.jpg|thumb|A mill]] It was built by a local\nfamily.",
            "It was built by a local family.",
        ),
        ("en", "It ran.\n== {{anchor|r}}References ==\nA book on mills.", "It ran."),
        ("en", "It ran.\n== {{lang|fr|Moulin}} ==\nIt stopped.", "It ran.\nIt stopped."),
        ("en", "It ran.\n== See also =={{clear}}\nOther mills.", "It ran."),
        ("hi", ":यह चक्की नदी के किनारे है।", "यह चक्की नदी के किनारे है।"),
        ("en", "It ran on <term id=3>water</term> alone.", "It ran on water alone."),
        ("en", "<tabber>Old=It ran.\n|-|New=It stopped.</tabber>", "It ran.\nIt stopped."),
        ("en", 'It ran.<youtube>x7Kq</youtube><pages index="a.djvu" from=1 />', "It ran."),
        (
            "en",
            "<spoiler>It ran for years.</spoiler> A List<T> is text.",
            "It ran for years. A List<T> is text.",
        ),
        ("fr", "Né le {{date de naissance-|4|juin|1662}} ici.", "Né le 4 juin 1662 ici."),
        (
            "fr",
            "Sous {{Louis XIV}} et {{nobr romains|Louis XV}}, il tourne.",
            "Sous Louis XIV et Louis XV, il tourne.",
        ),
        ("en", "Trains stop at {{stn|Kelmar}} daily.", "Trains stop at Kelmar daily."),
        ("es", "Murió el {{julgregfecha|1|9|993}} allí.", "Murió el 1 de septiembre de 993 allí."),
        ("de", "Er schrieb:\n{{Zitat|Text=Die Mühle steht.|Autor=N}}", "Er schrieb:\nDie Mühle steht."),
        ("nl", "Hij staat in {{plaats|nl|Zaandam}} aan de rivier.", "Hij staat in Zaandam aan de rivier."),
        (
            "en",
            "It ran.{{Odd note|page four}} It has {{Head count|Mill}} workers.",
            "It ran. It has workers.",
        ),
        ("zh", "它使用-{zh-cn:软件;zh-tw:軟體}-。", "它使用软件。"),
    ],
)
def test_prose_is_kept_and_markup_is_not(language, wikitext, expected):
    assert prose(wikitext, language) == expected


@pytest.mark.parametrize(
    ("language", "references", "disambiguation"),
    [
        ("ar", "مراجع", "توضيح"),
        ("de", "Einzelnachweise", "Begriffsklärung"),
        ("fa", "پانویس", "ابهام‌زدایی"),
        ("fi", "Aiheesta muualla", "täsmennyssivu"),
        ("he", "הערות שוליים", "פירושונים"),
        ("hu", "Jegyzetek", "egyért"),
        ("id", "Referensi", "disambig"),
        ("ja", "脚注", "aimai"),
        ("ko", "각주", "동음이의"),
        ("nl", "Referenties", "dp"),
        ("pl", "Przypisy", "ujednoznacznienie"),
        ("ru", "Примечания", "неоднозначность"),
        ("th", "อ้างอิง", "แก้ความกำกวม"),
        ("tr", "Kaynakça", "anlam ayrımı"),
        ("uk", "Примітки", "неоднозначність"),
        ("vi", "Tham khảo", "trang định hướng"),
        ("zh", "參考文獻", "消歧义"),
    ],
)
def test_references_and_disambiguation_pages_are_known(language, references, disambiguation):
    assert prose(f"Prose.\n== {references} ==\nA book.", language) == "Prose."
    assert clean_wikitext(f"Prose.\n{{{{{disambiguation}}}}}", Site(language)).is_disambiguation


def test_extracted_text_loses_its_title_headings_and_closing_sections():
    text = (
        "Tarn\n\nA tarn is a lake.\n\nHow they form \nHistory.\nSection::::Tarns of the far north.\n"
        "Ice digs the hollow, and rain fills it\u00a0each spring without fail\n\n"
        "References\nGuide to lakes, page nine.\nLakes"
    )
    assert extracted_prose(text, "Tarn", Site("en")).split("\n") == [
        "A tarn is a lake.",
        "Ice digs the hollow, and rain fills it\u00a0each spring without fail",
    ]


def test_extracted_japanese_keeps_paragraphs_that_have_no_spaces():
    text = "池は小さい湖である。\n歴史\n氷が窪みを作った。\n脚注\n湖の本。"
    assert extracted_prose(text, "池", Site("ja")) == "池は小さい湖である。\n氷が窪みを作った。"
