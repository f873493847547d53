"""CSV, TSV, Excel and JSON as people and their tools really save them."""

import csv
import io
import json
import random
from datetime import datetime

import openpyxl
import pandas as pd
import pytest
import xlsxwriter

from sparklda.config import InputConfig
from sparklda.errors import InputError
from sparklda.sources.formats import Format
from sparklda.sources.readers import rows_of
from sparklda.sources.text_file import TextFile

MERGING = 'id\ttext\n1\t"Great oven\n2\tThe fan is loud\n3\tThe tray is 15"\n4\tWorks well'
OVEN = [{"id": "1", "text": "The oven is cold"}]


def read(content, kind=Format.DELIMITED, **settings):
    content = content.encode() if isinstance(content, str) else content
    file = TextFile(path="in", label="in", format=kind, content=content)
    return list(rows_of(file, InputConfig(**settings)))


def texts(content, kind=Format.DELIMITED, **settings):
    return [row.get("text") for row in read(content, kind, **settings)]


def random_table(rng):
    """Any cell but the id may be empty, or hold any separator, quote or line break."""
    names = rng.sample(
        ["text", "id", *rng.sample(["note", "Score\n(1-5)", "a,b", "x;y"], rng.randrange(3))], 2
    )
    names += sorted({"text", "id"} - set(names))
    pieces = ["a", "é", "7", ",", ";", "\t", '"', "\n", "|", " ", "\\", "'", "猫"]
    return [
        {
            name: f"r{row}" if name == "id" else "".join(rng.choices(pieces, k=rng.randrange(9)))
            for name in names
        }
        for row in range(rng.randrange(8, 30))
    ]


def without_empty_cells(rows):
    return [{name: cell for name, cell in row.items() if cell} for row in rows]


@pytest.mark.parametrize(
    ("dialect", "quotes"),
    [
        ({"dialect": "excel"}, "auto"),
        ({"dialect": "excel-tab"}, "auto"),
        ({"dialect": "unix"}, "auto"),
        ({"delimiter": ";", "quoting": csv.QUOTE_NONNUMERIC}, "auto"),
        ({"delimiter": "|", "lineterminator": "\n"}, "auto"),
        ({"doublequote": False, "escapechar": "\\"}, "backslash"),
    ],
    ids=str,
)
def test_every_cell_that_the_csv_module_writes_is_read_back(dialect, quotes):
    for seed in range(150):
        rows, out = random_table(random.Random(seed)), io.StringIO()
        csv.writer(out, **dialect).writerows([list(rows[0]), *(row.values() for row in rows)])
        assert read(out.getvalue(), quotes=quotes) == without_empty_cells(rows), seed


@pytest.mark.parametrize("separator", "\t,;")
def test_stray_quotes_never_merge_rows_silently(separator):
    for seed in range(200):
        rng = random.Random(seed)
        cells = [
            rng.choice(['"Great oven', 'It is 15"', "Loud fan", 'A "hot" tray', '"Fine"']) for _ in range(6)
        ]
        content = "\n".join(separator.join(map(str, row)) for row in [("id", "text"), *enumerate(cells)])
        try:
            assert [row["id"] for row in read(content)] == list("012345"), seed
        except InputError as refusal:
            assert "in, line " in str(refusal)


def test_rows_that_a_quote_may_have_merged_are_named_and_a_flag_settles_them():
    with pytest.raises(InputError, match=r"line 2: .* ends in line 4.*--quotes none"):
        read(MERGING)
    assert texts(MERGING, quotes="none") == [
        '"Great oven',
        "The fan is loud",
        'The tray is 15"',
        "Works well",
    ]
    assert len(read(MERGING, quotes="double")) == 2


@pytest.mark.parametrize(
    "content",
    [
        'who,text\nann,"Great oven\nbob,The tray is 15"\ncy,Works well',
        'id,text\n1,"Great oven\n\n2,The fan is loud\n3,The tray is 15"',
        'id\ttext\tn\n1\t"Great oven\t1\n2\tThe fan is loud\n3\tThe tray is 15"\t2',
    ],
)
def test_stray_quotes_are_refused_without_ids_and_around_broken_rows(content):
    with pytest.raises(InputError, match="line 2: a quote opens a cell"):
        read(content)


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "records", "list"])
def test_json_in_each_of_pandas_orientations(orient):
    frame = pd.DataFrame({"text": ["The oven is cold", "The fan is loud"], "stars": [1, 2]})
    content = json.dumps(frame.to_dict("list")) if orient == "list" else frame.to_json(orient=orient)
    assert pd.DataFrame(read(content, Format.JSON))[["text", "stars"]].equals(frame)


def test_a_cell_of_two_lines_with_a_comma_is_one_cell():
    assert texts('id,text\n1,"Hello\nwell, goodbye"\n') == ["Hello\nwell, goodbye"]


def test_loose_quotes_are_read_as_pandas_reads_them():
    content = 'title,venue,text\n"Tide gauges","Workshop on "Sensors at Sea"","We built one."\n'
    with pytest.raises(InputError, match=r"line 2.*--quotes loose"):
        read(content)
    assert read(content, quotes="loose") == pd.read_csv(io.StringIO(content)).to_dict("records")
    with pytest.raises(InputError, match="line 2: a quote is out of place"):
        read('id,text\n1,"never closed\n2,b, c\n', quotes="loose")


def test_backslashes_are_read_as_spark_writes_them():
    assert texts('id,text\n1,"a \\"hot\\" tray"\n2,C:\\new\n', quotes="backslash") == [
        'a "hot" tray',
        "C:\\new",
    ]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('id,text,"Score\n(1-5)"\n1,The oven is cold,3', [OVEN[0] | {"Score\n(1-5)": "3"}]),
        ('id, text\n1, "The oven is cold"', OVEN),
        ('"Report, May\nid,text\n1,The oven is cold', OVEN),
        ("id;text;Price, net, in EUR\n1;The oven is cold;", OVEN),
        ("text\nCold, as before\nLoud\n", [{"text": "Cold, as before"}, {"text": "Loud"}]),
        (
            'id,text\nNo,Why?\n"{""ImportId"":""_id""}","{""ImportId"":""Q1""}"\n1,The oven is cold',
            OVEN,
        ),
        ("id,text,StartDate,EndDate\nResponse,What broke?,Start Date,End Date\n1,The oven is cold,,", OVEN),
        ("id,text\n,Open-Ended Response\n1,The oven is cold", OVEN),
    ],
)
def test_headers(content, expected):
    assert read(content) == expected


@pytest.mark.parametrize("kind", [Format.DELIMITED, Format.SPREADSHEET])
def test_a_surveys_unnamed_column_is_selected_by_the_name_that_it_is_carried_under(kind):
    rows = [["id", "What broke?", ""], ["", "Response", "Other (please specify)"], ["1", "Other", "The fan"]]
    content = workbook(Data=rows) if kind is Format.SPREADSHEET else "\n".join(map(",".join, rows))
    with pytest.raises(InputError, match=r"only: id, What broke\?, column_3;"):
        read(content, kind, text_column="Other (please specify)")
    assert texts(content, kind, text_column="column_3") == ["The fan"]


@pytest.mark.parametrize(
    ("content", "reasons"),
    [
        ("text,n\nCold,1\nLoud,2\n,\nCases,\nBy Ann,\n", [None] * 3 + ["footer"] * 2),
        ('n,text\n1,Cold\n\n\n"Cases"\n\n', [None, "footer"]),
        ("text,n\nCold,1\nLoud,\n", [None] * 2),
        ("text,n\nCold,\nHot,1\n,\nLoud,\n", [None] * 4),
        ("text,n\nCold,1\n,\nLoud,\nHot,2\n", [None] * 4),
        ("text,n\nCold,1\n,\n" + "Loud,\n" * 11, [None] * 13),
        ("text\nCold\n\nLoud\n", [None] * 3),
    ],
)
def test_only_a_few_last_lines_that_are_unlike_any_record_are_a_footer(content, reasons):
    assert [row.get("sparklda_reason") for row in read(content)] == reasons


def test_repeated_names_get_a_suffix_unless_they_are_the_text():
    content = "Summary,Labels,Labels,Labels_2,Description,Comment,Comment\ns,a,b,c,d,e,f"
    assert read(content, text_column="Description") == [
        {
            "Summary": "s",
            "Labels": "a",
            "Labels_3": "b",
            "Labels_2": "c",
            "text": "d",
            "Comment": "e",
            "Comment_2": "f",
        }
    ]
    with pytest.raises(InputError, match="two columns named 'Comment'"):
        read(content, text_column="Comment")


def workbook(**sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "Hidden" else "visible"
        for row in rows:
            sheet.append(row)
        sheet["C3"].number_format = "00000" if title == "Typed" else "General"
    book.save(out)
    return out.getvalue()


def test_every_cell_of_a_workbook_is_read_back():
    for seed in range(10):
        rows = random_table(random.Random(seed))
        content = workbook(Data=[["Report"], [], list(rows[0]), *(list(row.values()) for row in rows)])
        assert read(content, Format.SPREADSHEET) == without_empty_cells(rows), seed


def test_typed_cells_become_what_a_csv_would_hold():
    rows = [
        ["id", "text", "zip", "day", "ok"],
        [1, 404, "007", datetime(2024, 2, 1), True],
        [2, "Cold_x0009_oven", 2134, 0.5],
    ]
    assert read(workbook(Typed=rows), Format.SPREADSHEET) == [
        {"id": "1", "text": "404", "zip": "007", "day": "2024-02-01", "ok": "TRUE"},
        {"id": "2", "text": "Cold\toven", "zip": "02134", "day": "0.5"},
    ]


def test_a_formula_gives_its_value_or_else_itself():
    assert texts(workbook(Data=[["text"], ["=> Cold"]]), Format.SPREADSHEET) == ["=> Cold"]
    with xlsxwriter.Workbook(out := io.BytesIO(), {"in_memory": True}) as book:
        (sheet := book.add_worksheet()).write(0, 0, "text")
        sheet.write_formula(1, 0, '="Co"&"ld"', value="Cold")
    assert texts(out.getvalue(), Format.SPREADSHEET) == ["Cold"]


def test_the_sheet_with_the_text_is_found_and_two_are_not_mixed():
    may, june = [["text"], ["Cold"]], [["text"], ["Loud"]]
    assert texts(workbook(Notes=[["About"]], May=may, Hidden=june), Format.SPREADSHEET) == ["Cold"]
    with pytest.raises(InputError, match=r"\(May, June\); name one with --sheet"):
        read(workbook(May=may, June=june), Format.SPREADSHEET)
    assert texts(workbook(May=may, June=june), Format.SPREADSHEET, sheet="june") == ["Loud"]


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        (workbook(A=[["id", "body"]]), {}, "no column 'text', only: id, body"),
        (workbook(A=[["text"]]), {"sheet": "B"}, "no sheet 'B', only: A"),
        (workbook(A=[["text"]])[:-200], {}, "damaged workbook"),
    ],
    ids=["column", "sheet", "cut off"],
)
def test_a_workbook_that_cannot_be_read_gets_its_cause(content, settings, message):
    with pytest.raises(InputError, match=message):
        read(content, Format.SPREADSHEET, **settings)


TICKETS = [{"id": 1, "description": "Cold"}, {"id": 2, "description": "Loud"}]


@pytest.mark.parametrize(
    ("content", "column"),
    [
        (json.dumps({"tickets": TICKETS, "count": 2}, indent=2), "description"),
        (json.dumps({"tickets": TICKETS}), "tickets.description"),
        (json.dumps({"data": {"tickets": TICKETS, "users": [{"id": 9}]}}, indent=1), "Description"),
        ("\n".join(json.dumps(each, indent=2) for each in TICKETS), "description"),
        (pd.DataFrame(TICKETS).to_json(), "description"),
        ('{"id": 1, "a": {"b": "Cold"}}\n{"id": 2, "a.b": "Loud"}', "a.b"),
        ('{"hits": [{"id": 1, "source": {"b": "Cold"}}, {"id": 2, "source": {"b": "Loud"}}]}', "source.b"),
    ],
)
def test_nested_fields_can_be_named(content, column):
    rows = read(content, Format.JSON, text_column=column)
    assert [(row["id"], row["text"]) for row in rows] == [(1, "Cold"), (2, "Loud")]


def test_items_of_a_list_keep_the_fields_around_them():
    content = '{"id": 1, "posts": [{"n": 7, "body": "Cold"}]}\n{"id": 2, "posts": [{"n": 8, "body": "Loud"}]}'
    rows = read(content, Format.JSON, text_column="posts.body", id_column="posts.n")
    assert [(row["id"], row["parent_id"], row["text"]) for row in rows] == [(7, 1, "Cold"), (8, 2, "Loud")]


def test_a_missing_field_is_answered_with_the_paths_that_exist():
    with pytest.raises(InputError, match=r"only: tickets\.id, tickets\.description;"):
        read(json.dumps({"tickets": TICKETS}, indent=2), Format.JSON)
