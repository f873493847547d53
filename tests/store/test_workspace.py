import json

import pytest

from sparklda.errors import InputError
from sparklda.files.folder import Folder
from sparklda.runners.embedded.runner import EmbeddedRunner
from sparklda.store.manifest import FORMAT_VERSION
from sparklda.store.workspace import Stage, Workspace


def ensure(path, content, version=1, settings=None, inputs=(), name="table", rebuild=False):
    """The content that the stage's folder holds afterwards: the new one only if it was built."""

    def build(staged):
        staged.files.write((staged / "part").path, content.encode())
        if content == "fails":
            raise RuntimeError

    with Workspace(Folder.local(path), EmbeddedRunner(), rebuild=rebuild) as workspace:
        manifest = workspace.ensure(Stage(name, name, version, settings or {}, inputs), build)
    return (path / name / "part").read_text(), manifest


def test_a_stage_is_built_again_only_when_its_settings_or_inputs_change_or_on_request(tmp_path):
    source = ensure(tmp_path, "source", name="source")[1]
    assert ensure(tmp_path, "a")[0] == "a"
    assert ensure(tmp_path, "b")[0] == "a"
    assert ensure(tmp_path, "c", version=2)[0] == "a"
    assert ensure(tmp_path, "c", version=2, rebuild=True)[0] == "c"
    assert ensure(tmp_path, "d", version=2, settings={"x": 1})[0] == "d"
    assert ensure(tmp_path, "e", version=2, settings={"x": 1}, inputs=[source])[0] == "e"


def test_a_failed_build_leaves_the_earlier_table_and_no_scratch(tmp_path):
    ensure(tmp_path, "good")
    with pytest.raises(RuntimeError):
        ensure(tmp_path, "fails", rebuild=True)
    assert ensure(tmp_path, "not built")[0] == "good"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["sparklda.json", "table"]


def test_a_failed_first_build_leaves_nothing(tmp_path):
    with pytest.raises(RuntimeError):
        ensure(tmp_path / "new", "fails")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("manifest", [None, '{"format_version": 1, "na'])
def test_an_interrupted_publish_is_completed_by_the_next_run(tmp_path, manifest):
    ensure(tmp_path, "half")
    path = tmp_path / "table/_manifest.json"
    path.unlink() if manifest is None else path.write_text(manifest)
    assert ensure(tmp_path, "whole")[0] == "whole"


def test_a_folder_that_sparklda_did_not_make_is_not_touched(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(InputError, match="not a sparklda workspace"):
        ensure(tmp_path, "a")
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]


@pytest.mark.parametrize("name", ["sparklda.json", "table/_manifest.json"])
def test_a_newer_format_is_refused(tmp_path, name):
    ensure(tmp_path, "a")
    stored = json.loads((tmp_path / name).read_text())
    assert stored["format_version"] == FORMAT_VERSION
    (tmp_path / name).write_text(json.dumps(stored | {"format_version": FORMAT_VERSION + 1}))
    with pytest.raises(InputError, match="upgrade sparklda"):
        ensure(tmp_path, "b")
