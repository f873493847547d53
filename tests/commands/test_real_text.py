"""Other languages and untidy input, from the file to the topics."""

import json
import logging
import random
import re
import tarfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sparklda
from sparklda.errors import InputError
from tests.corpora import write_json_lines

FRAMES = {
    "en": "We have the {} and the {} when there is a {} with it.",
    "de": "Wir haben das {} und die {}, wenn man auch ein {} hat.",
    "zh": "我们的{}和{}都在这个{}之中。",
}
SUBJECTS = {
    "en": ["oven dough flour yeast", "anchor ferry sailor harbour"],
    "de": ["ofen teig mehl hefe", "anker fähre matrose hafen"],
    "zh": ["烤箱 面团 面粉 酵母", "港口 渡轮 水手 码头"],
}


def texts_in(code, count):
    rng = random.Random(code)
    return [
        " ".join(FRAMES[code].format(*rng.sample(SUBJECTS[code][number % 2].split(), 3)) for _ in range(3))
        for number in range(count)
    ]


def as_file(path, texts):
    return write_json_lines(path, [{"id": number, "text": text} for number, text in enumerate(texts)])


@pytest.mark.parametrize("code", ["de", "zh"])
def test_the_language_is_detected_and_its_function_words_are_no_topic(run, tmp_path, caplog, code):
    caplog.set_level(logging.INFO, "sparklda")
    source = as_file(tmp_path / "in.jsonl", texts_in(code, 60))
    run("train", [source], tmp_path / "out", topics=2, max_df=1.0, keep_repeated=True)
    assert f"language: {code}, detected" in caplog.text
    model = sparklda.load_model(tmp_path / "out/models/default")
    assert set(model.vocabulary) == set(" ".join(SUBJECTS[code]).split())
    assert {frozenset(words) for words in model.topics(4)["words"]} == {
        frozenset(each.split()) for each in SUBJECTS[code]
    }


@pytest.mark.parametrize(
    ("frame", "subjects"),
    [
        ("我们的{}和{}都在{}之中。", ["电动烤箱,面团,面粉,酵母", "国际港口,渡轮,水手,码头"]),
        ("私たちは{}と{}と{}を見た。", ["電気オーブン,生地,砂糖,酵母", "国際空港,旅客,荷物,出発"]),
        ("เรามี{}และ{}อยู่ใน{}ของเขา", ["เตาอบไฟฟ้า,ยีสต์,น้ำตาล,เนย", "เรือประมง,ทะเล,คลื่น,ปลา"]),
        ("لدينا {} مع {} في {}.", ["فرن الخبز,عجين,سكر,زبدة", "ميناء الصيد,قارب,موج,منارة"]),
    ],
    ids=["zh", "ja", "th", "ar"],
)
def test_topics_are_named_by_phrases_as_their_script_writes_them(frame, subjects):
    rng, words = random.Random(0), [subject.split(",") for subject in subjects]
    texts = [" ".join(frame.format(*rng.sample(words[n % 2], 3)) for _ in range(3)) for n in range(40)]
    model = sparklda.fit(texts, topics=2, max_df=1.0, keep_repeated=True)
    parts = {part for name in model.topics()["name"] for part in re.split("、|, ", name)}
    assert parts <= {word for each in words for word in each}
    assert parts & {each[0] for each in words}


def test_a_mixed_corpus_is_counted_and_one_language_can_be_picked(run, tmp_path, runner_name):
    source = as_file(tmp_path / "in.jsonl", texts_in("de", 30) + texts_in("en", 70))
    facts = run("ingest", [source], tmp_path / "all", runner=runner_name).facts
    assert (facts["language"], facts["articles"]) == ("en", 100)
    assert (facts["languages"], facts["warning"]) == ({"en": 70, "de": 30}, None)
    picked = run("ingest", [source], tmp_path / "de", runner=runner_name, language="de", only_language=True)
    assert (picked.facts["skipped"], picked.facts["warning"]) == ({"other_language": 70}, None)
    assert sorted(map(int, pq.read_table(tmp_path / "de/articles")["id"].to_pylist())) == list(range(30))


def test_the_sample_is_drawn_from_all_over_the_input(run, tmp_path):
    source = as_file(tmp_path / "in.jsonl", texts_in("de", 1000) + texts_in("en", 3000))
    counts = run("ingest", [source], tmp_path / "out").facts["languages"]
    assert counts == {"en": pytest.approx(3000, abs=100), "de": pytest.approx(1000, abs=100)}


def test_html_is_no_topic_and_the_column_is_exported_as_it_came(run, cli, tmp_path):
    cells = [
        f"<style>p{{font-family:Calibri}}</style><blockquote>{text}</blockquote>"
        for text in texts_in("en", 40)
    ]
    pd.DataFrame({"id": range(40), "Body": cells}).to_excel(tmp_path / "in.xlsx", index=False)
    run(
        "train",
        [tmp_path / "in.xlsx"],
        tmp_path / "out",
        text_column="body",
        topics=2,
        max_df=1.0,
        keep_repeated=True,
    )
    model = sparklda.load_model(tmp_path / "out/models/default")
    assert set(model.vocabulary) == set(" ".join(SUBJECTS["en"]).split())
    assert model.infer("<style>oven {}</style><p>ferry</p>")["tokens"].tolist() == [1]
    cli("export", tmp_path / "out/models/default", "--to", tmp_path / "back.csv")
    assert pd.read_csv(tmp_path / "back.csv").sort_values("id")["Body"].tolist() == cells


def test_spans_index_the_stored_text_and_every_cell_is_exported_as_it_came(run, cli, tmp_path, runner_name):
    sentences_of = {
        "<p>The oven is cold.</p><p>The fan is loud.</p>": ["The oven is cold.", "The fan is loud."],
        "> Did you try the reset button on the\n> back of the oven?": [
            "Did you try the reset button on the back of the oven?"
        ],
        "<p>Type &lt;b&gt;fan&lt;/b&gt; in the oven's menu.</p>": ["Type <b>fan</b> in the oven's menu."],
        "The fan is plain. So is the oven.": ["The fan is plain.", "So is the oven."],
    }
    skipped = {
        '<p><img src="oven.png" alt="an oven">&nbsp;</p>': "no_prose",
        "<p id=a class=b>Fan</p>": "too_short",
    }
    cells, out = [*sentences_of, *skipped], tmp_path / "out"
    settings = {"topics": 2, "min_words": 3, "min_df": 1, "max_df": 1.0, "test_share": 0.0}
    run("train", [as_file(tmp_path / "in.jsonl", cells)], out, runner=runner_name, **settings)
    stored = pd.read_parquet(out / "articles").merge(pd.read_parquet(out / "sentences")[["id", "spans"]])
    assert {
        cells[int(row.id)]: [row.text[start:end] for start, end in row.spans] for row in stored.itertuples()
    } == sentences_of
    cli("export", out / "models/default", "--to", tmp_path / "back.parquet", "--runner", runner_name)
    back = pd.read_parquet(tmp_path / "back.parquet")
    assert list(back.columns[:3]) == ["id", "text", "top_topic"]
    assert back["text"].tolist() == cells
    assert back["status"].tolist() == ["ok"] * len(sentences_of) + list(skipped.values())


def test_a_document_beside_a_table_is_cleaned_once(run, tmp_path):
    (note := tmp_path / "a.md").write_text("Close it with `</div>` now.")
    run("ingest", [note, as_file(tmp_path / "b.jsonl", ["<div>The oven is cold.</div>"])], tmp_path / "out")
    stored = pq.read_table(tmp_path / "out/articles")["text"].to_pylist()
    assert sorted(stored) == ["Close it with </div> now.", "The oven is cold."]


def test_a_column_that_only_sounds_like_an_id_is_named_and_can_be_set_aside(run, tmp_path):
    (tmp_path / "in.tsv").write_text("ID\tAB\t\nMODEL\tWe built a gauge.\t\nMODEL\tWe read the tide.\t\n")
    with pytest.raises(InputError, match=r"the column 'ID' taken for the id.*--id-column none"):
        run("ingest", [tmp_path / "in.tsv"], tmp_path / "out", text_column="AB")
    run("ingest", [tmp_path / "in.tsv"], tmp_path / "out", text_column="AB", id_column="none")
    assert pq.read_table(tmp_path / "out/articles")["original_id"].to_pylist() == ["MODEL", "MODEL"]


def test_a_column_of_programming_languages_and_a_missing_text(run, tmp_path):
    rows = [{"text": f"It is in {name}.", "language": name} for name in ("Python", "Go")]
    source = write_json_lines(tmp_path / "in.jsonl", [*rows, {"text": float("nan")}])
    facts = run("ingest", [source], tmp_path / "out", language="en").facts
    assert facts["skipped"] == {"empty": 1}


def test_a_folder_of_archives_nested_parquet_and_a_code_book(run, tmp_path):
    (folder := tmp_path / "in").mkdir()
    (tmp_path / "a.ndjson").write_text(json.dumps({"id": 1, "body": {"plain": "The oven is cold."}}))
    with tarfile.open(folder / "a.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "a.ndjson", "a.ndjson")
    pd.DataFrame({"id": [2], "body": [{"plain": "The fan is loud."}]}).to_parquet(folder / "b.parquet")
    pd.DataFrame({"code": ["x"]}).to_excel(folder / "codes.xlsx")
    facts = run("ingest", [folder], tmp_path / "out", text_column="body.plain").facts
    assert sorted(pq.read_table(tmp_path / "out/articles")["text"].to_pylist()) == [
        "The fan is loud.",
        "The oven is cold.",
    ]
    assert facts["skipped"] == {"unsupported_file": 1}


def test_min_words_counts_chinese_by_its_characters(run, tmp_path):
    source = as_file(tmp_path / "in.jsonl", ["谢谢你", texts_in("zh", 1)[0].replace(" ", "")])
    assert run("ingest", [source], tmp_path / "out", min_words=10).facts["skipped"] == {"too_short": 1}


@pytest.fixture(scope="module")
def model():
    texts = {f"t{number}": f"Kettle {text}" for number, text in enumerate(texts_in("en", 200))}
    settings = {"rate": np.float64(0.5), "stop_words": {"yeast"}, "keep_repeated": True, "max_df": 0.9}
    return sparklda.fit(texts, topics=np.int64(2), **settings)


def test_fit_takes_numpy_numbers_a_set_and_a_dict(model):
    assert set(model.vocabulary) == set(" ".join(SUBJECTS["en"]).split()) - {"yeast"}


def test_words_past_max_df_are_not_unknown(model):
    assert model.scores["unknown_share"] == 0


def test_infer_takes_a_dict_and_transform_the_column_of_that_very_name(model):
    assert model.infer({"ferry oven": "oven"})["tokens"].to_dict() == {"ferry oven": 1}
    frame = pd.DataFrame({"text": ["oven"], "Text": ["oven dough"]})
    assert [model.transform(frame, name)["tokens"][0] for name in frame] == [1, 2]


def test_on_spark_too_a_column_is_found_by_its_very_name_and_a_stray_script_stops_nothing(model, spark):
    from sparklda.ml import Summarizer

    frame = spark.createDataFrame([("oven", "oven dough")], ["text", "Text"])
    assert [model.transform(frame, name).first()["tokens"] for name in frame.columns] == [1, 2]
    rows = (
        Summarizer().transform(spark.createDataFrame([("谢谢",), ("The oven is cold.",)], ["text"])).collect()
    )
    assert [row["summary"] for row in rows] == ["谢谢", "The oven is cold."]


def test_lists_of_tokens_are_refused_in_plain_words(model):
    tokens = ["oven", ["oven", "dough"], ["ferry", "anchor"]]
    for call in sparklda.fit, model.infer, lambda each: sparklda.compare(each, "A ferry."):
        with pytest.raises(TypeError, match="texts must be strings"):
            call(tokens)


def test_fit_takes_an_arrow_table_records_and_half_an_emoji_but_not_nothing():
    texts, settings = texts_in("en", 8), {"topics": 2, "min_df": 1, "max_df": 1.0, "keep_repeated": True}
    for data in pa.table({"text": texts}), [{"text": text} for text in texts], [*texts, "oven \ud83d", None]:
        assert set(sparklda.fit(data, **settings).vocabulary) == set(" ".join(SUBJECTS["en"]).split())
    with pytest.raises(InputError, match="there are no texts"):
        sparklda.fit([])


def test_three_texts_and_an_unkeepable_word_get_warnings(caplog):
    sparklda.fit(texts_in("en", 3), keep_words=["@oven"])
    assert "more topics than training articles" in caplog.text
    assert "@oven cannot be kept" in caplog.text


def test_summarize_takes_a_missing_value_and_tells_the_language():
    assert sparklda.summarize(float("nan")) == sparklda.summarize(None) == []
    assert sparklda.summarize("河水结冰了。渡轮停在港口，水手在港口等渡轮。", rate=0.5) == [
        "渡轮停在港口，水手在港口等渡轮。"
    ]
