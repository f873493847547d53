import bz2
import datetime
import gzip

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sparklda.errors import InputError
from tests.corpora import dump, long_dump, page, revision, write_json_lines

PROSE = "A tarn is a lake in the hills."


def table(out, name, *columns):
    return sorted(tuple(row.values()) for row in pq.read_table(out / name, columns=list(columns)).to_pylist())


def test_every_page_of_a_dump_ends_in_articles_or_in_skipped(run, tmp_path, runner_name):
    first = [
        page(1, "Tarn", revision("Out of date.", 1, "2001-01-01T00:00:00Z")),
        page(2, "Mere", revision("#REDIRECT [[Tarn]]")),
        page(3, "Broken", revision("{{a|" * 20_000)),
        page(4, "Pool", revision("A pool {{odd|x}} is small.")),
    ]
    second = [
        page(1, "Tarn", revision(PROSE, 8)),
        first[3],
        page(5, "Talk:Tarn", revision("Hm."), namespace=1),
    ]
    folder = tmp_path / "dump [1] é"
    folder.mkdir()
    (folder / "_part: one.xml").write_bytes(bz2.compress(dump(first)))
    (folder / "part {two}.xml.gz").write_bytes(gzip.compress(dump(second)))
    out = tmp_path / "out [x] %20"
    facts = run("ingest", [folder], out, runner=runner_name).facts
    assert table(out, "articles", "id", "title", "language", "text", "url", "revision") == [
        ("1", "Tarn", "en", PROSE, "https://en.wikipedia.org/wiki/Tarn", 8),
        ("4", "Pool", "en", "A pool is small.", "https://en.wikipedia.org/wiki/Pool", 1),
    ]
    assert table(out, "skipped", "id", "title", "reason") == [
        ("1", "Tarn", "old_revision"),
        ("2", "Mere", "redirect"),
        ("3", "Broken", "no_prose"),
        ("4", "Pool", "duplicate"),
        ("5", "Talk:Tarn", "other_namespace"),
    ]
    assert (facts["articles"], sum(facts["skipped"].values()), facts["dropped_templates"]["odd"]) == (2, 5, 2)


@pytest.mark.parametrize(
    ("name", "split_bytes"), [("w.xml", 50_000), ("w.xml.bz2", 4000), ("w.xml.bz2", 17_001)]
)
def test_each_page_is_read_once_at_any_split_size(run, tmp_path, spark_setting, name, split_bytes):
    content = long_dump(400)
    (tmp_path / name).write_bytes(bz2.compress(content, 1) if name.endswith("bz2") else content)
    spark_setting("spark.sql.files.maxPartitionBytes", split_bytes)
    assert run("ingest", [tmp_path / name], tmp_path / "out", runner="spark").facts["skipped"] == {}
    assert table(tmp_path / "out", "articles", "id") == sorted((str(number),) for number in range(400))


CUTS = {
    "plain.xml": lambda content: content[:300_000],
    "at-a-streams-end.xml.bz2": lambda content: bz2.compress(content[: content.index(b"  <page>", 300_000)]),
    "in-a-block.xml.bz2": lambda content: bz2.compress(content, 1)[:-4000],
    "cut.xml.gz": lambda content: gzip.compress(content)[:-9000],
}


@pytest.mark.parametrize("name", CUTS)
def test_a_cut_off_dump_is_refused_unless_its_whole_pages_are_asked_for(run, tmp_path, name, runner_name):
    (tmp_path / name).write_bytes(CUTS[name](long_dump(400)))
    with pytest.raises(InputError, match=f"{name} is cut off.*--allow-truncated"):
        run("ingest", [tmp_path / name], tmp_path / "out", runner=runner_name)
    assert not (tmp_path / "out").exists()
    run("ingest", [tmp_path / name], tmp_path / "out", allow_truncated=True, runner=runner_name)
    articles = table(tmp_path / "out", "articles", "id", "text")
    assert 200 < len(articles) < 400
    assert {int(id_) for id_, _ in articles} == set(range(len(articles)))
    assert all(text.count(".") == 20 for _, text in articles)


@pytest.mark.parametrize("allow_truncated", [False, True])
@pytest.mark.parametrize("suffix", ["bz2", "gz"])
def test_damage_inside_an_archive_is_refused(run, tmp_path, suffix, allow_truncated, runner_name):
    packed = bytearray((bz2 if suffix == "bz2" else gzip).compress(long_dump(400), 1))
    packed[len(packed) * 3 // 5] ^= 0x10
    (tmp_path / f"w.xml.{suffix}").write_bytes(packed)
    with pytest.raises(InputError, match=f"w.xml.{suffix} is (a )?damaged"):
        run(
            "ingest",
            [tmp_path / f"w.xml.{suffix}"],
            tmp_path / "out",
            allow_truncated=allow_truncated,
            runner=runner_name,
        )
    assert not (tmp_path / "out").exists()


def test_a_csvs_columns_get_the_types_that_lose_nothing(run, tmp_path):
    (tmp_path / "in.csv").write_text(
        "Ticket;Body;stars;price;zip;paid;day;odd.day;reason\n"
        f"7;{PROSE};5;1.5;007;TRUE;2024-02-29;01/02/2024;=1+1\n"
        f"8;{PROSE};;2;120;false;2024-03-01;;late\n"
    )
    run("ingest", [tmp_path / "in.csv"], tmp_path / "out", text_column="body", id_column="ticket")
    assert table(
        tmp_path / "out",
        "articles",
        "id",
        "Ticket",
        "stars",
        "price",
        "zip",
        "paid",
        "day",
        "odd.day",
        "reason",
    ) == [
        ("7", 7, 5, 1.5, "007", True, datetime.date(2024, 2, 29), "01/02/2024", "=1+1"),
        ("8", 8, None, 2.0, "120", False, datetime.date(2024, 3, 1), None, "late"),
    ]


def test_formats_mix_and_keep_their_own_columns(run, tmp_path):
    folder = tmp_path / "in"
    (folder / "year=2024").mkdir(parents=True)
    seen = pd.Timestamp("2024-05-06 07:08:09")
    pd.DataFrame({"ID": [1], "Text": [PROSE], "seen": [seen], "code": [5]}, index=[9]).to_parquet(
        folder / "year=2024/a.parquet"
    )
    write_json_lines(folder / "b.jsonl", [{"id": 2, "text": PROSE, "tags": ["x"], "code": "k"}])
    (folder / "c.md").write_text(f"# Heading\n\n*{PROSE}*\n")
    (folder / "d.png").write_bytes(b"\x89PNG")
    run("ingest", [folder], tmp_path / "out")
    assert table(tmp_path / "out", "articles", "id", "text", "seen", "year", "tags", "code") == [
        ("1", PROSE, seen, 2024, None, "5"),
        ("2", PROSE, None, None, ["x"], "k"),
        ("c.md", PROSE, None, None, None, None),
    ]
    assert table(tmp_path / "out", "skipped", "id", "reason") == [("d.png", "unsupported_file")]


def test_what_pandas_writes_keeps_its_types(run, tmp_path):
    own = {
        "sent": pd.to_datetime(["2024-05-06 07:08:09.5"], utc=True),
        "kind": pd.Categorical(["note"]),
        "nothing": [None],
        "author name": [{"first": "A", "born": 1990}],
    }
    pd.DataFrame({"text": [PROSE], **own}).to_parquet(tmp_path / "in.parquet")
    run("ingest", [tmp_path / "in.parquet"], tmp_path / "out")
    assert table(tmp_path / "out", "articles", *own) == [tuple(values[0] for values in own.values())]


def test_hugging_face_wikipedia_gives_its_language_and_loses_its_headings(run, tmp_path):
    text = "Le pont est fermé en hiver.\n\nHistoire\n\nIl date de la guerre.\n\nRéférences\n\nPont"
    columns = {"id": ["3"], "url": ["https://fr.wikipedia.org/wiki/Pont"], "title": ["Pont"], "text": [text]}
    pq.write_table(pa.table(columns), tmp_path / "train.parquet")
    assert run("ingest", [tmp_path / "train.parquet"], tmp_path / "out").facts["language"] == "fr"
    assert table(tmp_path / "out", "articles", "text") == [
        ("Le pont est fermé en hiver.\nIl date de la guerre.",)
    ]


MIXED = [
    {"id": 1, "text": PROSE, "language": "en-GB"},
    {"id": 2, "text": "El río nace aquí.", "language": "es"},
]


def test_a_chosen_language_skips_the_others(run, tmp_path):
    run("ingest", [write_json_lines(tmp_path / "in.jsonl", MIXED)], tmp_path / "out", language="es")
    assert table(tmp_path / "out", "skipped", "id", "reason") == [("1", "other_language")]


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([{"text": PROSE, "language": "Python"}], "no language code"),
        ([{"id": 1, "text": "One."}, {"id": 1, "text": "Another."}], "the id '1' has two different texts"),
        ([{"text": " "}], r"no articles in the input \(1 empty\)"),
        ([], "no articles in the input"),
        ([{"text": "ཆུ་ལ་ཉ་འདུག།ཆུ་མགོ་རི་ལ་ཡོད།"}], "without spaces"),
        ([{"text": PROSE}, {"text": [0.5]}], "must be a string"),
    ],
    ids=["languages", "one id", "empty", "nothing", "tibetan", "late fault"],
)
def test_refused_input_leaves_earlier_results_untouched(run, tmp_path, good_workspace, records, message):
    before = {path: path.stat().st_mtime_ns for path in good_workspace.rglob("*")}
    with pytest.raises(InputError, match=message):
        run("ingest", [write_json_lines(tmp_path / "in.jsonl", records)], good_workspace)
    assert {path: path.stat().st_mtime_ns for path in good_workspace.rglob("*")} == before


@pytest.fixture(scope="module")
def good_workspace(run, planted, tmp_path_factory):
    out = tmp_path_factory.mktemp("good")
    run("ingest", [planted], out)
    return out
