"""What users rely on holds for topics by meaning too, which are the default for short texts."""

import json

import pandas as pd
import pytest

import sparklda
from sparklda.embeddings import load_embedder
from sparklda.errors import InputError
from sparklda.files.folder import Folder
from sparklda.store.privacy import is_private, named_columns
from tests.meaning.conftest import messages
from tests.store.test_sharing import readable

TEXTS = messages(each=12)


@pytest.fixture(scope="module")
def home(cli, tmp_path_factory):
    """The texts are headlines, and the embedder is in a folder of the user's."""
    home = tmp_path_factory.mktemp("zzhome")
    (home / "minilm").symlink_to(load_embedder()._files.folder)
    TEXTS.rename(columns={"text": "Title"}).to_csv(home / "in.csv", index=False)
    flags = ["--text-column", "title", "--embeddings", home / "minilm", "--sentiment-model", "lexicon"]
    cli(
        "train",
        home / "in.csv",
        "--out",
        home / "out",
        "--topics",
        3,
        *flags,
        "--private",
        "--group",
        "subject",
    )
    return home


def test_a_model_holds_no_headline_and_a_saved_one_no_folder(home, tmp_path):
    held = readable(home / "out/models/default")
    assert [text for text in TEXTS["text"] if text.lower() in held] == []
    model = sparklda.load_model(home / "out/models/default")
    model.save(tmp_path / "saved")
    assert "zzhome" not in readable(tmp_path / "saved")
    pd.testing.assert_frame_equal(
        *(each.infer(TEXTS["text"]) for each in (model, sparklda.load_model(tmp_path / "saved")))
    )


def test_from_carries_tone_privacy_groups_and_names_to_another_folder(cli, home, tmp_path):
    cli("name", home / "out/models/default", "0=Kept")
    cli("train", home / "in.csv", "--out", tmp_path, "--from", home / "out/models/default")
    assert is_private(Folder.local(tmp_path)) and named_columns(Folder.local(tmp_path)) == ["subject"]
    before, after = (
        json.loads((each / "sentiment/_manifest.json").read_text())["settings"]
        for each in (home / "out", tmp_path)
    )
    assert before == after == {"model": "lexicon"}
    assert sparklda.load_model(tmp_path / "models/default").topics().name[0] == "Kept"


def test_a_refresh_of_the_same_input_takes_up_a_tone_that_is_asked_for(cli, home, tmp_path):
    def refresh(month, *flags):
        return cli("refresh", home / "in.csv", "--out", tmp_path, "--snapshot", f"2026-{month}-01", *flags)

    refresh("01", "--topics", 3, "--text-column", "title", "--embeddings", "none")
    with pytest.raises(InputError, match="other input or settings"):
        refresh("01", "--sentiment")
    assert "accepted: " in refresh("02", "--sentiment-model", "lexicon")
    assert (tmp_path / "snapshots/2026-02-01/sentiment").exists()
    assert "unchanged: " in refresh("03", "--sentiment") and "unchanged: " in refresh("03")
