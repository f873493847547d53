"""Files that sparklda writes among the user's own. A hidden receipt beside each says what was written."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import cast

from sparklda.errors import InputError
from sparklda.files.folder import Folder
from sparklda.files.temporary import temporary_folder
from sparklda.store.manifest import read_versioned, versioned
from sparklda.store.publishing import replace_file, staged_beside


@contextmanager
def exported(target: Folder, *, overwrite: bool) -> Iterator[Path]:
    """A local file to write. It, and any written beside it, then take their places, each at once."""
    receipt = target.parent / f".{target.name}.sparklda.json"
    known = read_versioned(receipt)
    if not overwrite:
        _require_own(target, known)
    with _staging(target) as folder:
        yield Path(folder, target.name)
        written = {file.name: _digest(Folder.local(file)) for file in Path(folder).iterdir()}
        for name in [] if overwrite else written:
            _require_own(target.parent / name, known)
        # Until every file has moved, the old ones and the new ones are both sparklda's.
        both = {name: [_digest(target.parent / name), digest] for name, digest in written.items()}
        replace_file(receipt, versioned(both))
        for name in written:
            if target.is_local:
                target.files.move(os.path.join(folder, name), (target.parent / name).path)
                continue
            with staged_beside(target) as staged:
                target.files.put(os.path.join(folder, name), staged.path)
                target.files.move(staged.path, (target.parent / name).path)
        replace_file(receipt, versioned({name: [digest] for name, digest in written.items()}))


@contextmanager
def _staging(target: Folder) -> Iterator[str]:
    """Beside a local target, so that the user's rows are nowhere else."""
    try:
        if target.is_local:
            os.makedirs(target.parent.path or "/", exist_ok=True)
        with temporary_folder((target.parent.path or "/") if target.is_local else None) as folder:
            yield folder
    except OSError as error:
        raise InputError(f"cannot write {target.path}: {error.strerror or error}") from error


def _require_own(file: Folder, known: dict[str, list[str]] | None) -> None:
    if not file.exists() or (known and _digest(file) in known.get(file.name, [])):
        return
    cause = "has changed since it was exported" if known and file.name in known else "is not an export"
    raise InputError(f"{file.path} {cause}; name another file, or pass --overwrite to replace it")


def _digest(file: Folder) -> str | None:
    if not file.exists():
        return None
    with file.files.open(file.path) as stream:
        return hashlib.file_digest(cast(BufferedReader, stream), "sha256").hexdigest()
