"""Plain text and Markdown as a paragraph a line."""

import random
import textwrap
from functools import partial

import pytest

from sparklda.text.languages import Language
from sparklda.text.paragraphs import markdown_paragraphs
from sparklda.text.pasted import _unwrapped

plain_paragraphs = partial(_unwrapped, language="en")

SENTENCES = [
    "The ferry leaves the north pier at dawn, when the tide allows it.",
    "Dr. Imogen Hale kept the well-known harbour log for thirty years.",
    "Nobody in Port Ellen remembers a colder spring than that of 1963.",
    "Was the lighthouse lit?",
    "Her notes list three things: rope, tar and lamp oil.",
    "The U.S. Coast Guard sent a cutter - a small one - in the autumn.",
]


def sentences(text):
    return [text[start:end] for start, end in Language.of("en").sentence_spans(text)]


@pytest.mark.parametrize("gap", ["\n\n", "\n"])
@pytest.mark.parametrize("width", [24, 40, 60, 72, 80, 120])
def test_wrapped_text_has_the_sentences_of_unwrapped_text(width, gap):
    rng = random.Random(width)
    for _ in range(60):
        paragraphs = [" ".join(rng.choices(SENTENCES, k=rng.randint(1, 8))) for _ in range(4)]
        wrapped = gap.join(textwrap.fill(paragraph, width) for paragraph in paragraphs)
        assert sentences(plain_paragraphs(wrapped)) == sentences("\n".join(paragraphs)), wrapped


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_line_ends_and_a_byte_order_mark(line_end):
    lines = [
        "\ufeffFerries",
        "=======",
        "",
        "  The ferry leaves the north",
        "pier at dawn.",
        "",
        "It is late.",
    ]
    assert (
        plain_paragraphs(line_end.join(lines))
        == "Ferries\nThe ferry leaves the north pier at dawn.\nIt is late."
    )


@pytest.mark.parametrize(
    "lines",
    [
        SENTENCES,
        ["Ferries", " ".join(SENTENCES), "Lights", " ".join(SENTENCES[:2])],
        [" ".join(SENTENCES) + " See the map", *SENTENCES],
        ["rope", "tar", "lamp oil"],
        ["Paint the north pier", "Order more lamp oil", "Call the coast guard"],
        ["Bring these:", "- rope and tar", "- lamp oil", "1. Go north", "2. Wait."],
        ["the battery lasts all week and charges fast on any cable", "dim screen", "too heavy", "fine"],
        [],
    ],
)
def test_lines_that_were_not_wrapped_stay_apart(lines):
    assert plain_paragraphs("\n".join(lines)) == "\n".join(lines)


def test_wrapped_list_items_are_unwrapped_one_by_one():
    items = [f"- {sentence}" for sentence in SENTENCES[:3]]
    wrapped = "\n".join(textwrap.fill(item, 40, subsequent_indent="  ") for item in items)
    assert plain_paragraphs(wrapped) == "\n".join(items)


def test_markdown_keeps_only_prose():
    document = """\
        ---
        title: Ferries
        ---
        # Ferries

        The *ferry* leaves the [north pier](https://example.org "Map")
        at **dawn** &amp; takes `cash`.[^1] ![A ferry](ferry.png)

        ```python
        print("code")
        ```

            indented code

        > Row <b>on</b>. <https://example.org>

        - [x] Buy rope
        - Ask [the pilot][pilot]

        | Pier | Time |
        |------|------|
        | north | dawn |

        <!-- a comment -->

        <p>Fares rose.</p>

        [pilot]: https://example.org/pilot
        """
    assert markdown_paragraphs(textwrap.dedent(document).replace("\n", "\r\n")).split("\n") == [
        "The ferry leaves the north pier at dawn & takes cash.",
        "Row on.",
        "Buy rope",
        "Ask the pilot",
        "Fares rose.",
    ]


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ('+++\ntitle = "Ferries"\n+++\nIt sails.', "It sails."),
        ("---\nIt sails.\n\n---\nIt docks.", "It sails.\nIt docks."),
        ("", ""),
    ],
)
def test_front_matter_is_told_from_a_rule(document, expected):
    assert markdown_paragraphs(document) == expected
