"""Folders in which a log says which files count. Read as they lie, they give deleted and outdated rows."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from urllib.parse import unquote

from sparklda.errors import InputError
from sparklda.files.folder import Folder
from sparklda.sources.formats import Format, InputFile

# Where Spark's Structured Streaming lists the files of its finished batches.
STREAM_LOG = "_spark_metadata"

_OF_TABLES = (Format.PARQUET, Format.JSON, Format.DELIMITED)
# Each format's own folder, and a name in it.
_LOGS = {
    "_delta_log": ("a Delta", re.compile(r".*")),
    ".hoodie": ("a Hudi", re.compile(r".*")),
    "metadata": ("an Iceberg", re.compile(r"(v\d+|\d+-[^.]+)(\.gz)?\.metadata\.json(\.gz)?")),
    "snapshot": ("a Paimon", re.compile(r"snapshot-\d+")),
}


def require_plain_folder(folder: Folder, names: set[str]) -> None:
    """`names` are those of its children."""
    for log in sorted(names & _LOGS.keys()):
        kind, entry = _LOGS[log]
        if any(map(entry.fullmatch, (folder / log).names())):
            raise InputError(
                f"{folder.path} is {kind} table, whose files also hold deleted and outdated rows; "
                "read it with Spark, and pass the DataFrame to sparklda.fit or write it as plain Parquet"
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
