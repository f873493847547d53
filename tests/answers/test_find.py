import json

import numpy as np
import pandas as pd
import pytest

import sparklda
from sparklda.analysis.search import ranking
from sparklda.errors import ConfigError, InputError


@pytest.fixture
def find(cli, shared_model):
    return lambda *flags: pd.DataFrame(json.loads(cli("find", shared_model, "--json", *flags)))


def test_a_topics_documents_come_by_share_with_the_users_columns(
    name_of, find, letters, shares, topic_of, shared_model
):
    found = find("--topic", name_of["music"].upper(), "--limit", "1000")
    own = letters.set_index(letters.id.astype(str)).assign(share=shares[topic_of["music"]].to_numpy())
    own = own.loc[found.id].reset_index(drop=True)
    copies = pd.read_parquet(shared_model.parents[1] / "copies")
    assert len(found) == len(letters) - (copies.id != copies.original).sum() > 350
    assert found.score.is_monotonic_decreasing
    assert list(found)[:5] == ["id", "title", "score", "text", "sent"]
    np.testing.assert_allclose(found[["score", "original_score"]].astype(float), own[["share", "score"]])
    assert found[["text", "sent"]].to_numpy().tolist() == own[["Body", "sent"]].to_numpy().tolist()


def test_a_text_finds_itself_and_then_what_its_id_finds(find, letters):
    by_text, by_id = find("--text", letters.Body[9], "--limit", "11"), find("--like", letters.id[9])
    assert (by_text.id[0], by_text.score[0]) == (str(letters.id[9]), pytest.approx(1, abs=1e-5))
    assert by_text.id[1:].tolist() == by_id.id.tolist()
    assert set(by_id.subject) == {letters.subject[9]}


def test_ruling_documents_out_by_their_topics_changes_nothing(find, monkeypatch):
    monkeypatch.setattr(ranking, "_LEAST_TRIED", 1)
    for id_ in (1000, 900, 800):
        assert find("--like", id_).id.tolist() == find("--like", id_, "--limit", "999").id[:10].tolist()


def test_what_cannot_be_found_gets_a_message(find):
    for flags, message in (
        (["--like", "7"], "no document has the id '7'"),
        (["--text", "Zebras!"], "knows no word"),
        (["--topic", "3"], "a number from 0 to 2"),
        (["--topic", "Violin"], r"did you mean \d \(.+\)\?"),
        (["--topic", "0", "--limit", "0"], "limit is 0"),
    ):
        with pytest.raises((InputError, ConfigError), match=message):
            find(*flags)


def test_spark_and_python_find_the_same(find, shared_model, letters):
    expected, loaded = find("--like", "990"), sparklda.load_model(shared_model)
    pd.testing.assert_frame_equal(find("--like", "990", "--runner", "spark"), expected)
    assert (
        loaded.find(like=990).id.tolist() == loaded.find(letters, like=990).id.tolist() == list(expected.id)
    )


def test_a_model_still_finds_after_the_workspace_has_another_vocabulary(cli, find, model, train_letters):
    train_letters(model.parents[1], "--topics", "2", "--name", "other", "--stop-words", "harbour,oven")
    assert [each["id"] for each in json.loads(cli("find", model, "--like", "990", "--json"))] == list(
        find("--like", "990").id
    )


@pytest.mark.parametrize("spare", [1, 100])
def test_copies_are_given_once_and_the_limit_is_still_met(shared_model, letters, spare, monkeypatch):
    monkeypatch.setattr(ranking, "_SPARE", spare)
    model, originals = sparklda.load_model(shared_model), letters[["id", "Body"]][:12]
    copies = originals.loc[originals.index.repeat(5)].assign(id=range(2000, 2060))
    copies["Body"] = copies.Body.where(copies.id % 2 == 0, copies.Body.str.upper() + "!")
    for wanted in ({"topic": 0}, {"like": 1000}):
        found = model.find(pd.concat([originals, copies]), limit=6, **wanted)
        assert found.text.str.lower().str.rstrip("!").nunique() == 6
        assert found.score.tolist() == pytest.approx(
            model.find(originals, limit=6, **wanted).score.tolist(), abs=0.01
        )
        assert "like" not in wanted or found.score[0] < 0.99


def test_near_copies_are_given_once(letters):
    forwarded = [f"Forwarded by {name}. {letters.Body[0]}" for name in ("Ana", "Bo", "Cy")]
    model = sparklda.fit([*letters.Body[:60], *forwarded], topics=2, keep_repeated=True)
    assert model.find(text=letters.Body[0]).text.str.contains(letters.Body[0], regex=False).sum() == 1
