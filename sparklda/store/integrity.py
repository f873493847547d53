"""Whether a stored table is as it was written.

Its inventory has each part's size and, where that is cheap to take, its checksum. The pages of the parts
have checksums too, which are verified as they are read, by whichever machine reads them.
"""

import hashlib
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from posixpath import basename, dirname

from xxhash import xxh3_64

from sparklda.errors import DamagedError, InputError
from sparklda.files.folder import PARTS, Folder
from sparklda.files.systems import Entry
from sparklda.store.manifest import MANIFEST, read_versioned
from sparklda.store.ownership import INVENTORY

# The driver reads this much of a local disk in about a second.
_MOST_HASHED_BYTES = 2**31


def part_checksums(table: Folder, paths: Iterable[str]) -> dict[str, tuple[int, str | None]]:
    """The size and the checksum of each of the table's own parts among these paths below it."""
    entries = _entries(table, _own_parts(paths))
    is_hashed = table.is_local and sum(entry.size for entry in entries.values()) <= _MOST_HASHED_BYTES
    return {path: (entry.size, _checksum(entry) if is_hashed else None) for path, entry in entries.items()}


def require_whole(table: Folder) -> None:
    """A part that is missing, altered or added would silently change what is read."""
    remedy = "copy the whole folder from a sound one, or run the command that made it again"
    inventory = read_versioned(table / INVENTORY)
    if inventory is None:
        # Format 1 had no inventories.
        if (table / INVENTORY).head(1):
            raise DamagedError(f"{(table / INVENTORY).path} is damaged; {remedy}")
        return
    listed = _own_parts(inventory["files"])
    entries = _entries(table, listed)
    if added := sorted(entries.keys() - set(listed)):
        raise InputError(f"{(table / added[0]).path} is not sparklda's; move it elsewhere")
    for path in listed:
        if path not in entries:
            raise DamagedError(f"{(table / path).path} is missing; {remedy}")
        size, checksum = inventory.get("checksums", {}).get(path, (entries[path].size, None))
        if size != entries[path].size or (
            checksum and table.is_local and checksum != _checksum(entries[path])
        ):
            raise DamagedError(f"{(table / path).path} is damaged; {remedy}")


def _own_parts(paths: Iterable[str]) -> list[str]:
    """A table below another has a manifest of its own, and is replaced alone."""
    paths = list(paths)
    others = {dirname(path) for path in paths if basename(path) == MANIFEST} - {""}
    return [path for path in paths if fnmatchcase(basename(path), PARTS) and dirname(path) not in others]


def _entries(table: Folder, parts: Iterable[str]) -> dict[str, Entry]:
    """The parts in the folders of these. A remote store is asked once for each folder."""
    return {
        f"{folder}/{entry.name}".lstrip("/"): entry
        for folder in set(map(dirname, parts))
        for entry in table.files.children((table / folder).path.rstrip("/"))
        if fnmatchcase(entry.name, PARTS)
    }


@lru_cache(maxsize=4096)
def _checksum(file: Entry) -> str:
    """An entry has the file's times, so a file that has changed is read again."""
    with open(file.path, "rb") as stream:
        return hashlib.file_digest(stream, xxh3_64).hexdigest()
