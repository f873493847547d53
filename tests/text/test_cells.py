"""Text as people paste it into a cell."""

import html
import random
import textwrap

import pytest

from sparklda.text.languages import Language

ENGLISH = Language.of("en")
LETTER = [
    "The oven in our kitchen has been cold since the engineer came on Monday, although he changed the fuse.",
    "We would like somebody to look at it again before the weekend, when the hall is booked for a wedding.",
]


def sentences(cell, language=ENGLISH):
    prose = language.prose(cell)
    return [prose[start:end] for start, end in language.sentence_spans(prose)]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (
            "<html><head><style>p{font-family:Calibri}</style></head>"
            "<body><blockquote>Printer jams</blockquote></body></html>",
            "Printer jams",
        ),
        ("<p>The oven is cold.</p><p>The fan is loud.</p>", "The oven is cold.|The fan is loud."),
        ("<DIV>The oven\nis <B>co</B>ld<BR>Fix it</DIV>", "The oven is cold|Fix it"),
        ("<ul><li>oven<li>fan</ul><table><tr><td>tray<td>door</table>", "oven|fan|tray|door"),
        ("<p>Cold<o:p></o:p><!--[if mso]>layout<![endif]--><script>var a = '<p>';</script></p>", "Cold"),
        ('<p title="a > b">Salt &amp; pepper&nbsp;mill</p>', "Salt & pepper mill"),
        ("&lt;p&gt;The oven is cold.&lt;/p&gt;&lt;p&gt;Fix it.&lt;/p&gt;", "The oven is cold.|Fix it."),
        ("<p>If a<b then ask <ann@example.org> now</p>", "If a<b then ask <ann@example.org> now"),
        ("<note-card>The oven is cold.</note-card>", "The oven is cold."),
        ("<title>Ticket</title><meta charset=utf-8>The oven is cold.", "The oven is cold."),
        ("Put a <script> tag before </body>.\nThen reload.", "Put a <script> tag before .|Then reload."),
        (
            "> Did you try the\n> reset button on the back of the oven\n> today?",
            "Did you try the reset button on the back of the oven today?",
        ),
        ("Oven<br>Fan\nTray", "Oven|Fan|Tray"),
        ("\x1b[1;31mThe oven\x1b[0m is cold.", "The oven is cold."),
        ("The oven is cold._x000D_\nThe fan is loud.", "The oven is cold.|The fan is loud."),
        (
            "An environ-\nmental and long-\nterm plan is long-term.",
            "An environmental and long-term plan is long-term.",
        ),
        ("The café’s fan 😀".encode().decode("cp1252"), "The café’s fan 😀"),
        ("The café’s fan".encode().decode("latin-1"), "The café’s fan"),
        ('<div>The oven</div><span style="color:red', "The oven"),
        (
            "h2. Steps\n{color:#ff0000}Heat{color} it[~ann.lee]!a-1.png|thumbnail!{code:java}go(){code}",
            "Steps|Heat it|go()",
        ),
        ("[quote=Ann]Is it [b]cold[/b]?[/quote][url=http://a.example]Yes[/url]", "Is it cold?|Yes"),
        ("See [the manual](docs/oven.md).![shot](a.png)[cid:a.png@01D7]", "See the manual."),
        ("The tray data:image/png;base64,iVBORw0+KGg/oAAA==", "The tray"),
        ("Steps:\n- open the door\n- light the oven", "Steps:|- open the door|- light the oven"),
    ],
)
def test_a_cell_becomes_prose(cell, expected):
    assert sentences(cell) == expected.split("|")


@pytest.mark.parametrize(
    "cell",
    [
        "The <div> is empty when x < 3 and y > 4.",
        "Use List<String> at a=1&copy=2",
        "> 5 trays broke",
        "See C:\\new",
        r"Use \rho and \nabla, \nu here",
        r"Open it, \notes\readme.txt, or C:\users\u1234\xe9\xa0",
        "The picture tray_x1024_y768 costs=20 or =C3=A9",
        "Oven\nFan",
        "Set a[i](x) and b[i] to {code point} at x=20, a=C3",
        "Não: a IRMÃ” e o château",
    ],
)
def test_text_that_only_looks_like_markup_is_left_alone(cell):
    assert ENGLISH.prose(cell) is cell


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("marks", ["", "> ", ">", "> > ", ">> "])
@pytest.mark.parametrize("width", [40, 60, 72])
def test_wrapped_and_quoted_mail_gives_whole_sentences(width, marks, line_end):
    quoted = [marks + line for line in textwrap.wrap(" ".join(LETTER), width)]
    assert sentences(line_end.join(["Thank you.", "", *quoted])) == ["Thank you.", *LETTER]


def test_a_reply_is_not_joined_to_what_it_quotes():
    cell = "> Has the engineer looked at the oven in the\n> kitchen and at the fan above it\nno he has not"
    assert sentences(cell)[1:] == ["no he has not"]


def test_wrapped_chinese_is_joined_without_spaces():
    text = "工程师星期一来过以后我们厨房的烤箱就一直是冷的，虽然他已经换了保险丝。" * 4
    wrapped = "\n".join(text[start : start + 30] for start in range(0, len(text), 30))
    assert Language.of("zh").prose(wrapped) == text


@pytest.mark.parametrize("seed", range(20))
def test_any_nesting_of_tags_keeps_the_words_in_order(seed):
    rng = random.Random(seed)
    words = rng.choices(["oven", "a<b", "R&D", "é", '"fan"', "1>0"], k=30)
    pieces = list(map(html.escape, words))
    while len(pieces) > 1:
        at, tag = rng.randrange(len(pieces) - 1), rng.choice(["div", "p", "b", "span", "li", "x-y", "td"])
        pieces[at : at + 2] = [f'<{tag} class="c">{pieces[at]} {pieces[at + 1]}</{tag}>']
    assert ENGLISH.prose(f"<div>{pieces[0]}</div>").split() == words


@pytest.mark.parametrize("opening", ["<div>", "<b>", "<p><i class=a>", "<table><td>"])
def test_elements_that_are_never_closed_lose_no_text(opening):
    assert ENGLISH.prose("<p>" + f"{opening}oven " * 12_000).split() == ["oven"] * 12_000


def test_the_first_rules_leave_a_cell_alone():
    assert Language.of("en", 1).prose("<p>environ-\nmental</p>") == "<p>environ-\nmental</p>"
