"""One writer at a time, on file systems that have neither locks nor an atomic rename.

A run writes its claim, a file, and then lists the folder. It holds the lease if no other live run has a file
there; otherwise it withdraws, and tries again. A live run keeps writing further files, its beats. A run that
was taken for dead has lost its claim, which no beat brings back, and `check` stops it before it can publish.
"""

import os
import random
import re
import socket
import threading
import uuid
from contextlib import suppress
from pathlib import Path
from time import sleep
from typing import Self

from sparklda.errors import SparkldaError
from sparklda.files.folder import Folder
from sparklda.files.systems import Entry
from sparklda.progress import log
from sparklda.store.manifest import fingerprint

BEAT_SECONDS, EXPIRY_SECONDS = 10.0, 120.0

_NAME = re.compile(r"[0-9a-f]{16}-\d+-[0-9a-f]{8}\.\d+")


def process_space() -> str:
    """Where this process's id means something. Containers can share a host name, and not their ids."""
    parts = [socket.gethostname()]
    with suppress(OSError):
        parts += [Path("/proc/sys/kernel/random/boot_id").read_text(), os.readlink("/proc/self/ns/pid")]
    return fingerprint(parts)


class Lease:
    """Entering waits for a live holder. A dead one is passed at once if its process can be looked for."""

    def __init__(self, folder: Folder) -> None:
        self._folder, self._space = folder, process_space()
        self._owner = f"{self._space}-{os.getpid()}-{uuid.uuid4().hex[:8]}"
        self._claim, self._beats = folder / f"{self._owner}.0", 0
        self._released = threading.Event()
        self._heart = threading.Thread(target=self._keep_beating, daemon=True)

    def __enter__(self) -> Self:
        if not self._try_to_take():
            log.info("waiting for another run that writes to %s", self._folder.parent.path)
            while not self._try_to_take():
                sleep(random.uniform(0.02, 0.1) * BEAT_SECONDS)
        self._heart.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._released.set()
        self._heart.join()
        self._withdraw()
        self._folder.files.delete_if_empty(self._folder.path)

    def check(self) -> None:
        if not self._claim.exists():
            raise SparkldaError("this run stalled, and another has taken over its folder; run it again")

    def _try_to_take(self) -> bool:
        # A run that is leaving may take the empty folder away, even while it is being made.
        with suppress(FileNotFoundError, FileExistsError):
            self._folder.files.write(self._claim.path, b"")
        claim, rivals = self._folder.files.find(self._claim.path), self._rivals()
        # Ages are by the file system's clock, which need not be ours.
        is_free = claim is not None and not any(self._is_live(entry, claim.modified_ns) for entry in rivals)
        # A slow listing can miss beats that come and go, and find only their old claim.
        if not is_free or (rivals and rivals != self._rivals()):
            self._withdraw()
            return False
        for entry in rivals:
            self._folder.files.delete(entry.path)
        return True

    def _is_live(self, entry: Entry, now_ns: int) -> bool:
        if entry.name.startswith(self._space):
            try:
                os.kill(int(entry.name.split("-")[1]), 0)
            except ProcessLookupError:
                return False
            except PermissionError:
                pass
        return now_ns - entry.modified_ns < EXPIRY_SECONDS * 1e9

    def _keep_beating(self) -> None:
        while not self._released.wait(BEAT_SECONDS):
            # A beat that fails is made up for by the next, and if none is, `check` notices.
            with suppress(Exception):
                self.check()
                self._beat()

    def _beat(self) -> None:
        self._beats += 1
        self._folder.files.write((self._folder / f"{self._owner}.{self._beats}").path, b"")
        # The one before stays, so that a listing made meanwhile finds at least one.
        if self._beats > 2:
            self._folder.files.delete((self._folder / f"{self._owner}.{self._beats - 2}").path)

    def _files(self) -> list[Entry]:
        return [
            entry for entry in self._folder.files.children(self._folder.path) if _NAME.fullmatch(entry.name)
        ]

    def _rivals(self) -> list[Entry]:
        return [entry for entry in self._files() if not entry.name.startswith(self._owner)]

    def _withdraw(self) -> None:
        for entry in self._files():
            if entry.name.startswith(self._owner):
                self._folder.files.delete(entry.path)
