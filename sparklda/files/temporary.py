"""Temporary folders that do not outlive this process, however it ends."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def temporary_folder(inside: str | None = None) -> Iterator[str]:
    """A private folder in TMPDIR, or a hidden one `inside` another."""
    folder = tempfile.mkdtemp(prefix=".sparklda-" if inside else "sparklda-", dir=inside)
    # The system closes the pipe even after kill -9. In a session of its own, the shell outlives our group.
    remove = ["/bin/sh", "-c", 'read -r _; exec /bin/rm -rf -- "$0"', folder]
    with subprocess.Popen(remove, stdin=subprocess.PIPE, start_new_session=True) as remover:
        try:
            yield folder
        finally:
            # A forked child may hold the pipe open too.
            remover.communicate(b"\n")
