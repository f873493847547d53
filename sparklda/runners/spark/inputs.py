"""Hand files to Spark's own readers, which misread some names, and report their failures by file."""

import re
import weakref
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from sparklda.errors import DamagedError, InputError
from sparklda.files.folder import Folder
from sparklda.files.systems import UsersFile
from sparklda.files.temporary import temporary_folder
from sparklda.rows import ROW, Rows
from sparklda.runners.spark.frames import without_globs
from sparklda.sources.chunks import cut_off, damaged

_CODEC_SUFFIX = re.compile(r"\.(gz|gzip|bz2|deflate|lz4|snappy|zst|zstd)$")


class InputPaths:
    """Spark passes over names that start with _ or ., fails on a colon, and takes the codec from the name.

    A local file with such a name is read through a link with a plain one.
    """

    def __init__(self, files: Sequence[UsersFile], scratch: Folder) -> None:
        self._scratch = scratch
        self._uris = {
            file.path: file.files.uri(file.path if _has_plain_name(file) else self._link(file, number))
            for number, file in enumerate(files)
        }
        self.files = {self._uris[file.path]: file for file in files}

    def patterns(self, files: Sequence[UsersFile]) -> list[str]:
        return [without_globs(self._uris[file.path]) for file in files]

    def paths_by_uri(self) -> dict[str, str]:
        return {uri: file.path for uri, file in self.files.items()}

    def _link(self, file: UsersFile, number: int) -> str:
        if not file.is_local:
            raise InputError(
                f"Spark cannot read {file.path}; use a name with no leading _ or ., no colon, "
                "and the extension of the file's compression"
            )
        if not self._scratch.is_local:
            weakref.finalize(self, (exits := ExitStack()).close)
            self._scratch = Folder.local(exits.enter_context(temporary_folder()))
        link = Path(self._scratch.path, f"input-{number}.{file.compression or 'data'}")
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(file.path)
        return str(link)


def with_nanosecond_times(rows: Rows, files: Sequence[UsersFile]) -> Rows:
    """Spark reads them as integers. The first footer that has a column tells which they are."""
    unknown = {field.name for field in rows.schema if "int64" in str(field.type)} - {ROW}
    times: dict[str, pa.DataType] = {}
    for file in files:
        if not unknown:
            break
        with file.files.open(file.path) as stream:
            stored = pq.ParquetFile(stream, coerce_int96_timestamp_unit="us").schema_arrow
        times |= {
            each.name: each.type for each in stored if each.name in unknown and "stamp[ns" in str(each.type)
        }
        unknown -= set(stored.names)

    schema = pa.schema({each.name: times.get(each.name, each.type) for each in rows.schema})
    return rows.map(lambda batch: batch, schema)


def as_given(reported_uri: str) -> str:
    """A URI as Spark reports it, back in the form that it was given."""
    return re.sub("^file:/+", "file:///", unquote(reported_uri))


def unreadable_file(report: str, inputs: Sequence[InputPaths]) -> InputError | None:
    """The error to raise, if Spark's report is of a file that it could not read."""
    files = {uri: file for paths in inputs for uri, file in paths.files.items()}
    if failed := re.search(r"(?:while reading file|footer for file:?) (\S+?)\.?\s", report):
        suspects = [file for uri, file in files.items() if uri == as_given(failed[1])]
        if not suspects and re.search("page integrity|ChecksumException|not a Parquet file", report):
            path = as_given(failed[1]).removeprefix("file://")
            return DamagedError(f"{path} is damaged; restore it, or pass --rebuild")
    else:
        # Spark 3.5 does not name the archive that its codec fails on.
        in_codec = "org.apache.hadoop.io.compress." in report
        suspects = [file for file in files.values() if file.compression and in_codec]
    if not suspects:
        return None
    file, *others = suspects
    if others:
        return InputError(
            f"{file.path} or another of the {len(suspects):,} archives is damaged or cut off; "
            "`bzip2 -t` and `gzip -t` say which"
        )
    is_cut = file.compression and re.search("EOFException|[Uu]nexpected end", report)
    return cut_off(file) if is_cut else damaged(file)


def _has_plain_name(file: UsersFile) -> bool:
    name = file.entry.name
    codec = _CODEC_SUFFIX.search(name)
    return not name.startswith(("_", ".")) and ":" not in name and (codec and codec[1]) == file.compression
