"""Folders in which a log says which files count. Read as they lie, they give deleted and outdated rows."""

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from urllib.parse import unquote

from sparklda.errors import InputError
from sparklda.files.folder import Folder
from sparklda.files.systems import Entry
from sparklda.sources.formats import Format, InputFile

# Where Spark's Structured Streaming lists the files of its finished batches.
STREAM_LOG = "_spark_metadata"

# Of one input. A table's files share them out, since to count their rows would mean opening each.
ROW_NUMBERS = 2**40

_ICEBERG_METADATA = re.compile(r"v?(\d+)(-[^.]+)?(\.gz)?\.metadata\.json(\.gz)?")
_OF_TABLES = (Format.PARQUET, Format.JSON, Format.DELIMITED)
# Each format's own folder, and a name in it.
_LOGS = {
    ".hoodie": ("a Hudi", re.compile(r".*")),
    "snapshot": ("a Paimon", re.compile(r"snapshot-\d+")),
    "_delta_log": ("a Delta", re.compile(r".*")),
    "metadata": ("an Iceberg", _ICEBERG_METADATA),
}
_READ = ("_delta_log", "metadata")


@dataclass(frozen=True, kw_only=True)
class LiveTable(InputFile):
    """`kind` is delta, iceberg or catalog. `at` is a Delta version, or an Iceberg metadata file.

    `version` differs whenever the rows do.
    """

    format: Format = Format.PARQUET
    kind: str
    at: str = ""
    version: str


def live_table(given: Folder) -> LiveTable | None:
    """Of a table's own folder, or of one of Iceberg's metadata files."""
    if (entry := given.files.find(given.path)) is None:
        return None
    if not entry.is_folder:
        is_metadata = _ICEBERG_METADATA.fullmatch(entry.name) and given.parent.name == "metadata"
        return _table(given.parent.parent, "iceberg", given.path, given) if is_metadata else None
    log = _log_among(given, {name for name in _LOGS if (given / name).exists()})
    if log == "_delta_log":
        commits = [name for name in (given / log).names() if re.fullmatch(r"\d{20}\.json", name)]
        if not commits:
            raise InputError(f"{given.path} is a Delta table whose log is empty; write it again")
        return _table(given, "delta", str(int(commits[-1][:20])), given / log / commits[-1])
    if log == "metadata":
        return _table(given, "iceberg", (current := _current_metadata(given / log)).path, current)
    return None


def _table(folder: Folder, kind: str, at: str, state: Folder) -> LiveTable:
    """A table that is made anew counts its versions anew, so the content of its `state` tells them apart."""
    entry = Entry(folder.path, True, _size_bytes(folder), 0)
    version = hashlib.sha256(state.name.encode() + state.head(-1)).hexdigest()[:32]
    return LiveTable(files=folder.files, entry=entry, label=folder.name, kind=kind, at=at, version=version)


def _size_bytes(folder: Folder) -> int:
    return sum(
        _size_bytes(folder / entry.name) if entry.is_folder and not entry.is_link else entry.size
        for entry in folder.files.children(folder.path)
    )


def _current_metadata(folder: Folder) -> Folder:
    """The highest. After a failed commit, or of a table that was made anew, only a catalog knows."""
    found = sorted(
        (int(named[1]), named[0]) for named in map(_ICEBERG_METADATA.fullmatch, folder.names()) if named
    )
    uses = Counter(number for number, _ in found)
    if uses[0] > 1 or uses[found[-1][0]] > 1:
        raise InputError(
            f"{folder.parent.path} is an Iceberg table whose current metadata file cannot be told; "
            "name the one that its catalog has, or the table as table:NAME"
        )
    return folder / found[-1][1]


def _log_among(folder: Folder, names: set[str]) -> str | None:
    logs = (
        log
        for log, (_, entry) in _LOGS.items()
        if log in names and any(map(entry.fullmatch, (folder / log).names()))
    )
    return next(logs, None)


def require_plain_folder(folder: Folder, names: set[str]) -> None:
    """`names` are those of its children."""
    if log := _log_among(folder, names):
        remedy = "name that folder itself" if log in _READ else "name it as table:NAME in Spark's catalog"
        raise InputError(
            f"{folder.path} is {_LOGS[log][0]} table, whose files also hold deleted and outdated rows; "
            + remedy
        )


def committed(files: list[InputFile]) -> list[InputFile]:
    """Those that no failed batch of a stream left behind. Raises for a file from inside a table."""
    paths = {file.path: os.path.realpath(file.path) if file.is_local else file.path for file in files}
    logs_in = cache(lambda path: _logs_in(Folder(files[0].files, path)))
    listed_in = cache(lambda path: _streamed(Folder(files[0].files, path) / STREAM_LOG))

    def counts(file: InputFile) -> bool:
        streams = [above for above in _folders_above(paths[file.path]) if STREAM_LOG in logs_in(above)]
        return not streams or file.entry.name in listed_in(streams[0])

    return [file for file in files if file.format not in _OF_TABLES or counts(file)]


def _folders_above(path: str) -> Iterator[str]:
    while (path := path.rpartition("/")[0]) and not path.endswith((":", "/")):
        yield path


def _logs_in(folder: Folder) -> set[str]:
    """Without listing the folder, which may be huge. One above the input may be closed to the user."""
    found: set[str] = set()
    with suppress(OSError):
        found = {name for name in (*_LOGS, STREAM_LOG) if (folder / name).exists()}
        require_plain_folder(folder, found)
    return found


def _streamed(log: Folder) -> set[str]:
    """A batch's file has its version on the first line, and then a line of JSON for each file."""
    batches = [name for name in log.names() if re.fullmatch(r"\d+(\.compact)?", name)]
    lines = (line for name in batches for line in (log / name).head(-1).splitlines()[1:])
    return {unquote(json.loads(line)["path"]).rpartition("/")[2] for line in lines}
