import hashlib
import json
import random

import pytest

import sparklda
from sparklda.cli import main
from sparklda.config import DownloadConfig
from sparklda.errors import ConfigError
from sparklda.sources.wiki import mirror
from tests.mirror import EXPORTS, export, serving

PARTS = {f"testwiki-p{number}.xml.bz2": random.Random(number).randbytes(600_000) for number in (1, 2)}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(mirror, "BACKOFF_SECONDS", 0)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    unfinished = {f"{EXPORTS}2026-03-01/xml/bzip2/half.xml.bz2": b"half"}
    with serving(
        export("2026-01-01", {"old.xml.bz2": b"old"}) | export("2026-02-01", PARTS) | unfinished
    ) as started:
        yield started


@pytest.fixture
def download(server, tmp_path):
    return lambda *flags: main(
        ["download", "testwiki", "--to", str(tmp_path), "--mirror", server.url, *flags]
    )


def held(folder):
    return {path.name: path.read_bytes() for path in folder.glob("testwiki/*/*")}


def part_requests(server):
    return [headers for path, headers in server.requests if path.endswith(".bz2")]


def test_it_takes_the_newest_complete_export_once_and_says_who_asks(download, server, tmp_path, capsys):
    assert download("--contact", "ops@example.org") == download("--contact", "ops@example.org") == 0
    assert capsys.readouterr().out == f"{tmp_path}/testwiki/2026-02-01\n" * 2
    assert (held(tmp_path), len(part_requests(server))) == (PARTS, 2)
    agent = f"sparklda/{sparklda.__version__} (ops@example.org) "
    assert all(headers["User-Agent"].startswith(agent) for _, headers in server.requests)


@pytest.mark.parametrize(
    "faults", [[429, 503], ["cut", "cut"], ["cut", "whole"], ["corrupt"], ["cut", "corrupt"]]
)
def test_it_gets_the_whole_files_from_a_troubled_server(download, server, tmp_path, faults):
    server.faults += faults
    assert (download(), held(tmp_path), server.faults) == (0, PARTS, [])


def test_a_failed_run_shows_nothing_and_the_next_resumes(download, server, tmp_path, capsys):
    server.faults += [None, "cut", *[503] * 6]
    assert (download(), held(tmp_path)) == (1, {})
    assert "answers 503" in capsys.readouterr().err
    server.requests.clear()
    assert (download(), held(tmp_path)) == (0, PARTS)
    (resumed,) = part_requests(server)
    assert 0 < int(resumed["Range"][6:-1]) <= 300_000


def test_a_wrong_checksum_is_refused_and_a_file_damaged_since_is_fetched_again(
    download, server, tmp_path, capsys
):
    server.faults += ["corrupt"] * 2
    assert (download(), held(tmp_path)) == (1, {})
    assert "does not match its published checksum" in capsys.readouterr().err
    download()
    next(tmp_path.glob("testwiki/*/*")).write_bytes(b"damaged")
    assert (download(), held(tmp_path)) == (0, PARTS)


def test_a_named_export_and_a_legacy_dump(download, server, tmp_path):
    files = {"a-multistream.xml.bz2": b"pages", "a-multistream-index.txt.bz2": b"index"}
    listed = {name: {"sha1": hashlib.sha1(content).hexdigest()} for name, content in files.items()}
    for date, status in (("20251201", "done"), ("20251220", "in-progress")):
        jobs = {"articlesmultistreamdump": {"status": status, "files": listed}}
        served = files | {"dumpstatus.json": json.dumps({"jobs": jobs}).encode()}
        server.files |= {f"/testwiki/{date}/{name}": content for name, content in served.items()}
    assert download("--snapshot", "2026-01-01") == download("--legacy") == 0
    assert held(tmp_path) == {"old.xml.bz2": b"old", "a-multistream.xml.bz2": b"pages"}
    assert (tmp_path / "testwiki/20251201").exists()
    assert download("--snapshot", "2026-03-01") == download("--snapshot", "soon") == 2


def test_a_listed_name_cannot_leave_the_folder(download, server, tmp_path):
    server.files |= export("2026-04-01", {"../../outside.bz2": b"x"})
    assert (download(), list(tmp_path.iterdir())) == (2, [])


def test_wikimedia_needs_a_contact():
    with pytest.raises(ConfigError, match="--contact"):
        mirror.Mirror(DownloadConfig())
