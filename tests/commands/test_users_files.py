"""sparklda deletes or replaces only what it wrote, and the old stays whole until the new is."""

import errno
import json
import os
import random
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

import pandas as pd
import pytest

import sparklda
from sparklda.errors import InputError, SparkldaError
from sparklda.files.systems import LocalFiles
from tests.corpora import planted_articles, write_json_lines
from tests.files import contents

QUICK = "--topics 3 --iterations 5 --finish-passes 1"
COMMANDS = [
    "ingest a.jsonl --out w",
    "summarize b.jsonl --out w --rate 0.5",
    f"train a.jsonl --out w {QUICK}",
    f"train a.jsonl --out w {QUICK} --rebuild",
    f"train b.jsonl --out w {QUICK} --name other --phrases",
    "study a.jsonl --out w --config grid.toml",
    "report w",
    "infer w/models/default b.jsonl --out new",
    "infer w/models/default a.jsonl --out new",
    "export w/models/default --to out.csv",
    "export w/models/default --to a.jsonl --format csv",
    "export w/models/default --to w/topics.json",
    "compare a.jsonl --by subject sea music --out w",
    *(
        f"refresh {name}.jsonl --out r --snapshot 2026-0{n}-01 --keep 1 --accept {QUICK}"
        for n, name in enumerate("aba", 1)
    ),
    "refresh --out r --rollback 2026-01-01",
    "save w/models/default",
    "save saved",
]
# Most are names that sparklda also uses.
NAMES = [
    *("notes.txt", "draft/thesis.docx", "out.csv", "topics.json", "index.html", "status.json", "LATEST"),
    *(
        "part-00000.parquet",
        "part-00077.parquet",
        "_SUCCESS",
        "sparklda.json",
        "_manifest.json",
        "_files.json",
    ),
    *(
        "corpus/mine.txt",
        "models/default/scores/mine.txt",
        "summaries/mine.txt",
        "_scratch/mine",
        "_leases/mine",
    ),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_json_lines(tmp_path / "a.jsonl", planted_articles(24, 3))
    write_json_lines(tmp_path / "b.jsonl", planted_articles(27, 3, seed=1))
    (tmp_path / "grid.toml").write_text("iterations = 5\n[[grid]]\ntopics = [2]\n")
    return tmp_path


def fail_at(patch, step, error):
    """The file system fails once, at that one of its writes, moves and deletions."""
    steps = count()
    for name in ("write", "put", "move", "delete"):

        def failing(files, path, *arguments, operation=getattr(LocalFiles, name)):  # noqa: B008
            if "_leases" not in path and next(steps) == step:
                raise error
            return operation(files, path, *arguments)

        patch.setattr(LocalFiles, name, failing)


@pytest.mark.parametrize("seed", range(3))
def test_planted_files_outlive_random_commands_that_fail_halfway(cli, folder, seed):
    draw, planted, outcomes = random.Random(seed), contents(folder), []
    for number, command in enumerate([COMMANDS[2], COMMANDS[13], *draw.choices(COMMANDS, k=18)]):
        with pytest.MonkeyPatch.context() as patch, suppress(SparkldaError, OSError, KeyboardInterrupt):
            if number > 1 and draw.random() < 0.4:
                fail_at(
                    patch,
                    draw.randrange(30),
                    draw.choice([KeyboardInterrupt(), OSError(errno.ENOSPC, "full")]),
                )
            outcomes.append(False)
            if command.startswith("save"):
                sparklda.load_model("w/models/default").save(command.split()[1], overwrite=True)
            else:
                cli(*command.split())
            outcomes[-1] = True
        now = contents(folder)
        assert [path for path, content in planted.items() if now.get(path) != content] == [], command
        for _ in range(2):
            path = draw.choice([folder, *sorted(filter(Path.is_dir, folder.rglob("*")))]) / draw.choice(NAMES)
            if not path.exists() and "_scratch/" not in str(path.parent):
                with suppress(NotADirectoryError, FileExistsError):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(
                        planted.setdefault(str(path.relative_to(folder)), b'{"mine": %d}' % number)
                    )
    assert 2 < sum(outcomes) < len(outcomes)


def test_an_export_replaces_only_an_export_unless_told_to(cli, folder):
    cli(*COMMANDS[2].split())
    (folder / "link").symlink_to(folder)
    (folder / "mine.csv").write_text("mine")
    before = contents(folder)
    for target in ("a.jsonl --format pyldavis", "link/a.jsonl --format csv", "mine.csv"):
        with pytest.raises(InputError, match=r"not an export|the model's input"):
            cli("export", "w/models/default", "--to", *target.split())
    assert contents(folder) == before
    cli("export", "w/models/default", "--to", "mine.csv", "--overwrite")
    cli("export", "w/models/default", "--to", "mine.csv")
    with (folder / "mine.csv").open("a") as file:
        file.write("my own row")
    with pytest.raises(InputError, match="has changed since it was exported"):
        cli("export", "w/models/default", "--to", "mine.csv")


def test_texts_that_lie_where_a_table_goes_are_read_and_kept(cli, folder):
    cli("ingest", "a.jsonl", "--out", "w")
    (folder / "w/corpus").mkdir()
    (folder / "w/corpus/tarn.txt").write_text("A tarn is a lake in the hills.")
    assert cli("ingest", "w/corpus", "--out", "w").startswith("1 article")
    assert (folder / "w/corpus/tarn.txt").exists()


def test_a_users_own_sparklda_json_makes_no_workspace(cli, folder):
    (folder / "w/articles").mkdir(parents=True)
    (folder / "w/sparklda.json").write_text('{"topics": 3}')
    (folder / "w/articles/draft.docx").write_text("mine")
    before = contents(folder)
    with pytest.raises(InputError, match="not a sparklda workspace"):
        cli("ingest", "a.jsonl", "--out", "w")
    assert contents(folder) == before


@pytest.mark.parametrize("step", range(0, 14, 3))
def test_a_save_that_fails_leaves_a_whole_model(folder, step):
    texts = [each["text"] for each in planted_articles(24, 3)]
    old, new = (sparklda.fit(texts, topics=topics, iterations=5) for topics in (2, 3))
    old.save("saved")
    with pytest.MonkeyPatch.context() as patch, suppress(InputError):
        fail_at(patch, step, OSError(errno.ENOSPC, "No space left on device"))
        new.save("saved", overwrite=True)
    kept = sparklda.load_model("saved")
    assert kept.scores == (old if len(kept.topics()) == 2 else new).scores
    assert step or len(kept.topics()) == 2
    (folder / "saved/notes.txt").write_text("mine")
    new.save("saved", overwrite=True)
    assert (len(sparklda.load_model("saved").topics()), (folder / "saved/notes.txt").read_text()) == (
        3,
        "mine",
    )
    assert not list(folder.glob(".sparklda*"))


def test_pruning_keeps_the_snapshots_that_latest_was_built_on(cli, folder):
    for command in (COMMANDS[13], COMMANDS[14], COMMANDS[16], COMMANDS[15].replace("a.jsonl", "b.jsonl")):
        cli(*command.replace("--keep 1", "--keep 2").split())
    assert sorted(path.name for path in folder.glob("r/snapshots/*")) == ["2026-01-01", "2026-03-01"]


def test_other_vocabulary_settings_leave_an_earlier_model_usable(cli, folder):
    cli(*COMMANDS[2].split())
    cli("export", "w/models/default", "--to", "before.parquet")
    cli(*COMMANDS[2].split(), "--name", "clean", "--stop-words", "oven,tide")
    shutil.rmtree(folder / "w/models/default/mixtures")
    cli("export", "w/models/default", "--to", "after.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet("after.parquet"), pd.read_parquet("before.parquet"))
    assert len(json.loads(cli("topics", "w/models/clean", "--by", "subject", "--json"))) == 3
    cli("ingest", "b.jsonl", "--out", "w")
    with pytest.raises(InputError, match="no longer beside it"):
        cli("export", "w/models/default", "--to", "after.parquet")


def test_a_read_only_workspace_is_evaluated_and_exported(cli, folder, monkeypatch):
    printed = cli(*COMMANDS[2].split())
    write = LocalFiles.write

    # File modes do not bind the root user, who may be running this.
    def refusing(files, path, content):
        if path.startswith(f"{folder}/w/"):
            raise PermissionError(errno.EROFS, "Read-only file system")
        write(files, path, content)

    monkeypatch.setattr(LocalFiles, "write", refusing)
    assert cli("evaluate", "w") in printed
    assert cli("export", "w/models/default", "--to", "out.csv").startswith("24 rows")
    with pytest.raises(InputError, match=r"cannot write to .*Read-only"):
        cli(*COMMANDS[4].split())


def test_a_file_that_is_edited_with_its_size_and_time_kept_is_read_again(cli, folder):
    cli("ingest", "a.jsonl", "--out", "w")
    source = folder / "a.jsonl"
    before = source.stat()
    source.write_text(source.read_text().replace("oven", "kiln"))
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    cli("ingest", "a.jsonl", "--out", "w")
    assert pd.read_parquet("w/articles").text.str.contains("kiln").any()


def test_a_table_with_another_part_is_refused_and_one_that_lost_a_part_is_built_again(cli, folder):
    cli("ingest", "a.jsonl", "--out", "w")
    part = next(folder.glob("w/articles/part-*"))
    copy = Path(shutil.copy(part, part.with_name("part-copy.parquet")))
    with pytest.raises(InputError, match=r"part-copy\.parquet is not sparklda's"):
        cli("summarize", "a.jsonl", "--out", "w")
    for each in (part, copy):
        each.unlink()
    assert cli("summarize", "a.jsonl", "--out", "w").startswith("24 articles")


def test_a_users_file_in_the_place_of_a_missing_manifest_is_kept(cli, folder):
    cli("ingest", "a.jsonl", "--out", "w")
    manifest = folder / "w/articles/_manifest.json"
    manifest.write_bytes(manifest.read_bytes()[:9])
    assert cli("ingest", "a.jsonl", "--out", "w").startswith("24 articles")
    manifest.write_text('{"mine": 1}')
    with pytest.raises(InputError, match="is in the way"):
        cli("ingest", "a.jsonl", "--out", "w")
    assert manifest.read_text() == '{"mine": 1}'


def test_old_scratch_is_known_by_its_name(cli, folder):
    cli("ingest", "a.jsonl", "--out", "w")
    old, recent = (folder / "w/_scratch" / f"{seconds}-{'a' * 32}" for seconds in (10**9, 10**10))
    for each in (old, recent):
        each.mkdir(parents=True)
    os.utime(recent, (0, 0))
    cli("ingest", "a.jsonl", "--out", "w")
    assert list((folder / "w/_scratch").iterdir()) == [recent]
