"""The local disk, on which a .zip file is a folder. Its members are read where they lie."""

import os
import re
import zipfile
from collections import defaultdict
from functools import lru_cache
from typing import BinaryIO, NamedTuple, cast

from sparklda.errors import InputError
from sparklda.files.systems import Entry, LocalFiles
from sparklda.sources.limits import ANY_STREAMED_BYTES, require_modest

_SUFFIX = re.compile(r"\.zip(?=/|$)", re.IGNORECASE)
_ENCRYPTED = 1


class _Archive(NamedTuple):
    """By their paths as sparklda sees them, such as /data/notes.zip/2024/may.txt."""

    zip: zipfile.ZipFile
    members: dict[str, zipfile.ZipInfo]
    entries: dict[str, Entry]
    children: dict[str, set[str]]


class ZipFolders(LocalFiles):
    """A member's size is its packed one, as a gzip file's is."""

    def find(self, path: str) -> Entry | None:
        return archive.entries.get(path) if (archive := _archive_of(path)) else super().find(path)

    def children(self, folder: str) -> list[Entry]:
        if archive := _archive_of(folder):
            return [archive.entries[path] for path in sorted(archive.children[folder])]
        return super().children(folder)

    def open(self, path: str) -> BinaryIO:
        if not (archive := _archive_of(path)):
            return super().open(path)
        if archive.members[path].flag_bits & _ENCRYPTED:
            raise InputError(f"{path} has a password; unpack it")
        try:
            return cast(BinaryIO, archive.zip.open(archive.members[path]))
        except NotImplementedError as error:
            raise InputError(f"{path} is packed in a way that is not read; unpack it") from error


def on_disk(path: str) -> str:
    """The archive that holds the path, or else the path."""
    archives = (path[: suffix.end()] for suffix in _SUFFIX.finditer(path))
    return next(filter(os.path.isfile, archives), path)


def _archive_of(path: str) -> _Archive | None:
    if not ((file := on_disk(path)).lower().endswith(".zip") and os.path.isfile(file)):
        return None
    status = os.stat(file)
    return _listed(file, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=8)
def _listed(path: str, size: int, modified_ns: int, changed_ns: int) -> _Archive:
    try:
        archive = _Archive(zipfile.ZipFile(path), {}, {}, defaultdict(set))
    except (zipfile.BadZipFile, OSError) as error:
        raise InputError(f"{path} is a damaged or cut-off zip archive; fetch it again") from error
    members = [member for member in archive.zip.infolist() if not member.is_dir()]
    require_modest(path, size, sum(member.file_size for member in members), ANY_STREAMED_BYTES)
    archive.entries[path] = Entry(path, True, size, modified_ns, changed_ns)
    for member in members:
        inner, steps = path, [step for step in re.split(r"[/\\]", member.filename) if step.strip(".")]
        for number, step in enumerate(steps, 1):
            archive.children[inner].add(f"{inner}/{step}")
            inner += f"/{step}"
            archive.entries[inner] = Entry(
                inner, number < len(steps), member.compress_size, modified_ns, changed_ns
            )
        if archive.members.setdefault(inner, member) is not member:
            raise InputError(f"{inner} is in its archive twice; unpack it")
    return archive
