"""Where a command builds what it has not yet published. Everything under one of its folders is sparklda's."""

import re
import time
import uuid

from sparklda.files.folder import Folder

SCRATCH = "_scratch"

_ABANDONED_SECONDS = 2 * 24 * 3600
# The name starts with its time, since an object store's folders have no true one.
_NAME = re.compile(r"(\d{10,})-[0-9a-f]{32}")


class Scratch:
    def __init__(self, workspace: Folder) -> None:
        self._all = workspace / SCRATCH
        self._own = self._all / f"{int(time.time())}-{uuid.uuid4().hex}"

    def new(self) -> Folder:
        return self._own / uuid.uuid4().hex[:12]

    def clear(self) -> None:
        """Delete this command's folders, and those that killed commands left long ago."""
        for name in self._all.names():
            named = _NAME.fullmatch(name)
            if name == self._own.name or (named and time.time() - int(named[1]) > _ABANDONED_SECONDS):
                self._all.files.delete((self._all / name).path)
        self._all.files.delete_if_empty(self._all.path)


def discard(scratch: Folder) -> None:
    """Give back the space of a scratch folder before the command ends."""
    if SCRATCH not in scratch.path.split("/"):
        raise ValueError(f"{scratch.path} is not scratch space")
    scratch.files.delete(scratch.path)
