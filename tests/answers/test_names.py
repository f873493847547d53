import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest

import sparklda
from sparklda.analysis.naming import quality
from sparklda.errors import ConfigError, InputError
from tests.corpora import SUBJECTS, planted_articles


@pytest.fixture
def named(cli):
    def names(model):
        return [(each["name"], each["is_hidden"]) for each in json.loads(cli("topics", model, "--json"))]

    return names


def test_a_topic_is_named_by_its_own_nouns(cli, shared_model, topic_of):
    topics = json.loads(cli("topics", shared_model, "--json"))
    for subject, topic in topic_of.items():
        *listed, conjunction, last = topics[topic]["name"].lower().replace(",", "").split()
        assert conjunction == "and"
        assert {*listed, last} <= {*SUBJECTS[subject], "sonata"}
    assert all(each["exclusivity"] > 0.9 and not each["is_filler"] for each in topics)
    npmi = sparklda.load_model(shared_model).scores["npmi"]
    assert np.mean([each["npmi"] for each in topics]) == pytest.approx(npmi)


def test_a_model_without_descriptions_gets_them_or_is_named_by_its_words(model, named, tmp_path):
    before = named(model)
    shutil.rmtree(model / "descriptions")
    alone = shutil.copytree(model, tmp_path / "alone")
    assert [name.count(", ") for name, _ in named(alone)] == [2] * 3
    assert named(model) == before


def test_names_reach_every_view(cli, model, letters, train_letters, topic_of, name_of, tmp_path):
    cli("infer", model, train_letters.input, "--text-column", "body", "--out", tmp_path / "new")
    cli(
        "name",
        model,
        f"{topic_of['sea']}=Boats = ships",
        f"{name_of['kitchen']}=Food",
        "--hide",
        topic_of["music"],
    )
    cli("infer", model, train_letters.input, "--text-column", "body", "--out", tmp_path / "new")
    cli("export", model, "--to", tmp_path / "table.parquet", "--keep-order")
    expected = letters.subject.map(name_of | {"sea": "Boats = ships", "kitchen": "Food"}).tolist()
    inferred = pd.read_parquet(tmp_path / "new/mixtures").set_index("id")
    assert inferred.topic_name[letters.id.astype(str)].tolist() == expected
    assert pd.read_parquet(tmp_path / "table.parquet").topic_name.tolist() == expected
    assert sparklda.load_model(model).transform(letters).topic_name.tolist() == expected
    trends = json.loads(cli("trends", model, "--by", "region", "--json"))
    assert {each["name"] for each in trends} == {"Boats = ships", "Food"}
    assert f"Hidden: {topic_of['music']} ({name_of['music']})" in cli("topics", model)


def test_names_outlive_the_models_folder_and_travel_with_a_copy(
    cli, model, train_letters, named, name_of, tmp_path
):
    cli("name", model, "0=Mine", "--hide", "1,2")
    before = named(model)
    shutil.rmtree(model)
    train_letters(model.parents[1], "--topics", "3", "--rebuild")
    sparklda.load_model(model).save(tmp_path / "saved")
    assert named(model) == named(tmp_path / "saved") == before
    cli("name", tmp_path / "saved", "Mine=", "--show", "1")
    assert [(name in name_of.values(), hidden) for name, hidden in named(tmp_path / "saved")] == [
        *[(True, False)] * 2,
        (True, True),
    ]
    assert named(model) == before


def test_rename_in_python_changes_the_folder_only_by_save(model, named, tmp_path):
    before, loaded = named(model), sparklda.load_model(model)
    loaded.rename({np.int32(0): "Both", 1: "Both"}, hide=2).save(tmp_path / "saved")
    assert named(tmp_path / "saved") == [("Both", False), ("Both", False), (before[2][0], True)]
    assert named(model) == before
    assert loaded.infer("").topic_name.isna().all()


def test_the_csv_of_names_is_read_back_as_spreadsheets_save_it(cli, model, named, tmp_path):
    cli("name", model, "0==SUM(1)", "1='-x")
    table, before = pd.read_csv(io.StringIO(cli("name", model)), dtype=str), named(model)
    assert table.name[:2].tolist() == ["'=SUM(1)", "''-x"]
    table.loc[2, ["name", "is_hidden"]] = ['Café; "noir"', "TRUE"]
    table[::-1].to_csv(tmp_path / "names.csv", sep=";", encoding="utf-8-sig", index=False)
    cli("name", model, "--file", tmp_path / "names.csv")
    assert named(model) == [*before[:2], ('Café; "noir"', True)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"topic_uid,name\nfeed,A", "no topic_uid in"),
        (b"topic,name\n0,A\n7,B", "no topic '7'"),
        (b"topic,name\n0,Tax, trade", "in quotes"),
        (b"topic,name\n0,Caf\xe9", "not in UTF-8"),
        (b"topic,is_hidden\n0,maybe", "true or false"),
        (b"a,b\n0,A", "needs the columns"),
    ],
)
def test_a_faulty_csv_changes_nothing(cli, shared_model, named, tmp_path, content, message):
    before = named(shared_model)
    (tmp_path / "names.csv").write_bytes(content)
    with pytest.raises((InputError, ConfigError), match=message):
        cli("name", shared_model, "--file", tmp_path / "names.csv")
    assert named(shared_model) == before


def test_top_articles_hold_one_of_several_copies():
    texts = [each["text"] for each in planted_articles(30)]
    viral = "Violin and cello, " * 60
    rows = pd.DataFrame({"text": texts + [f"RT @fan{n}: {viral}" for n in range(8)]})
    topics = sparklda.fit(rows, topics=3, keep_repeated=True).topics(articles=20)
    copies = topics.articles.map(lambda top: sum(each["title"].startswith("RT") for each in top))
    assert copies.max() == 1


def test_twins_and_crowding_words_are_found():
    own = [[f"w{topic}{n}" for n in range(9)] for topic in range(6)]
    words = [["sir", *each] for each in own]
    words[1][1:6] = own[0][:5]
    assert quality.twins(words) == [1, 0, None, None, None, None]
    assert quality.crowding_words(words) == ["sir"]
