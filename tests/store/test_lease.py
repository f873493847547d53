import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from sparklda.errors import SparkldaError
from sparklda.files.folder import Folder
from sparklda.files.systems import LocalFiles
from sparklda.store import lease
from sparklda.store.lease import Lease


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(lease, "BEAT_SECONDS", 0.05)
    return Folder(LocalFiles(), str(tmp_path))


def test_runs_that_start_together_hold_it_in_turn(folder):
    events = []

    def hold(_):
        with Lease(folder):
            events.append("in")
            time.sleep(0.12)
            events.append("out")

    with ThreadPoolExecutor(5) as pool:
        list(pool.map(hold, range(5)))
    assert events == ["in", "out"] * 5
    assert folder.names() == []


def test_a_run_that_died_on_this_host_is_passed_without_waiting(folder, monkeypatch):
    program = (
        "import os, sys; from sparklda.store.lease import *; from sparklda.files.systems import LocalFiles\n"
        "Lease(Folder(LocalFiles(), sys.argv[1])).__enter__(); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", program, folder.path], check=True)
    (left,) = folder.names()
    monkeypatch.setattr(lease, "sleep", lambda seconds: pytest.fail("it waited"))
    with Lease(folder):
        assert left not in folder.names()


def test_a_run_that_stalled_past_its_lease_is_passed_and_may_not_write(folder, monkeypatch):
    monkeypatch.setattr(lease, "BEAT_SECONDS", 60)
    with Lease(folder) as stalled:
        os.utime((folder / folder.names()[0]).path, (0, 0))
        with Lease(folder) as successor:
            successor.check()
            with pytest.raises(SparkldaError, match="another has taken over"):
                stalled.check()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has process namespaces")
def test_a_run_in_another_container_of_the_same_name_is_waited_for(folder, monkeypatch):
    """Its process id means nothing here."""
    readlink = os.readlink
    with monkeypatch.context() as patch:
        patch.setattr(os, "readlink", lambda path: "pid:[1]" if "ns/pid" in path else readlink(path))
        theirs = f"{lease.process_space()}-{2**22 + 1}-0123abcd.1"
    folder.files.write((folder / theirs).path, b"")
    monkeypatch.setattr(lease, "sleep", lambda seconds: sys.exit("it waited"))
    with pytest.raises(SystemExit, match="it waited"):
        Lease(folder).__enter__()
    assert folder.names() == [theirs]


def test_a_beat_that_comes_after_the_takeover_does_not_revive_the_lease(folder, monkeypatch):
    monkeypatch.setattr(lease, "BEAT_SECONDS", 60)
    with Lease(folder) as stalled:
        stalled.check()
        os.utime((folder / folder.names()[0]).path, (0, 0))
        with Lease(folder) as successor:
            stalled._beat()
            successor.check()
            with pytest.raises(SparkldaError, match="another has taken over"):
                stalled.check()


@pytest.mark.parametrize("has_held_long", [False, True])
def test_a_listing_that_is_slower_than_the_holders_beats_does_not_miss_it(folder, monkeypatch, has_held_long):
    monkeypatch.setattr(lease, "BEAT_SECONDS", 60)
    monkeypatch.setattr(lease, "sleep", lambda seconds: sys.exit("it waited"))
    listdir, slow_listings = os.listdir, [1, 2] if not has_held_long else [1]
    with Lease(folder) as holder:
        if has_held_long:
            os.utime((folder / folder.names()[0]).path, (0, 0))
        holder._beat()

        def slowly(path):
            names = listdir(path)
            if slow_listings and slow_listings.pop():
                holder._beat()
                holder._beat()
            return names

        monkeypatch.setattr(os, "listdir", slowly)
        with pytest.raises(SystemExit, match="it waited"):
            Lease(folder).__enter__()
        holder.check()


def test_a_run_that_arrives_as_the_holder_removes_the_folder_takes_the_lease(folder, monkeypatch):
    mkdir = os.mkdir

    def as_the_holder_leaves(path, *rest):
        monkeypatch.setattr(os, "mkdir", mkdir)
        try:
            mkdir(path, *rest)
        finally:
            os.rmdir(path)

    monkeypatch.setattr(os, "mkdir", as_the_holder_leaves)
    with Lease(folder) as held:
        held.check()
