"""Which files sparklda wrote. Only `publishing` acts on the answer.

A published folder lists its files in an inventory. A file that stands alone says so in its own content.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from posixpath import dirname, join, split
from typing import Any

from sparklda.files.folder import Folder
from sparklda.store.manifest import MANIFEST, read_manifest, read_versioned, write_versioned

INVENTORY = "_files.json"

_FIRST_KEY = b'"format_version"'
# Format 1 had no inventories. These are all the names that it wrote under a manifest.
_FORMAT_1_FILE = re.compile(
    r"""
    ((topics|vocabulary|repeated|phrases|verdicts|sentences|words)/)?
    ( part-\d{5}(-[0-9a-f-]{36}[-.]c\d+(\.\w+)?)?\.parquet | _SUCCESS | _manifest\.json
    | index\.html | checks\.json | left\.json )
    """,
    re.VERBOSE,
)
_OWN_CONTENT = {
    re.compile(r".*\.json"): re.compile(rb'\A\{\s*"format_version": \d+,\s*"written_by": "sparklda '),
    re.compile(r".*\.html"): re.compile(rb"Made by sparklda"),
    re.compile("LATEST"): re.compile(rb"\A[\d-]{0,10}\s*\Z"),
}


def contents(folder: Folder) -> list[str]:
    """The path from the folder to each file, link and empty folder below it."""

    def walk(path: str) -> Iterator[str]:
        for entry in folder.files.children(path):
            below = list(walk(entry.path)) if entry.is_folder and not entry.is_link else []
            yield from [join(entry.name, name) for name in below] or [entry.name]

    return list(walk(folder.path))


def write_inventory(folder: Folder, name: str, paths: Iterable[str], checksums: Mapping[str, Any]) -> None:
    """`name` is the one that the folder is published under."""
    files = sorted({*paths, INVENTORY, MANIFEST})
    write_versioned(folder / INVENTORY, {"name": name, "files": files, "checksums": checksums})


def own_files(folder: Folder, present: list[str]) -> set[str]:
    """Those of the folder's `contents` that belong to it, or to a table published below it."""
    own: set[str] = set()
    for base in {base for base, name in map(split, present) if name in (INVENTORY, MANIFEST)}:
        table = folder / base if base else folder
        below = [path.removeprefix(join(base, "")) for path in present if path.startswith(join(base, ""))]
        name, listed = _listing(table, below)
        # A table under another name than its own is a copy that the user made.
        if not base or name == table.name:
            own.update(join(base, path) for path in listed)
    checksums = {join(dirname(path), f".{split(path)[1]}.crc") for path in own}
    return (own | checksums).intersection(present)


def _listing(table: Folder, below: list[str]) -> tuple[str | None, list[str]]:
    if inventory := read_versioned(table / INVENTORY):
        # An unfinished table lists manifests that it lacks, so the user may have taken those names.
        manifests = (path for path in below if split(path)[1] == MANIFEST and path in inventory["files"])
        taken = {path for path in manifests if not _FIRST_KEY.startswith(_first_key(table / path))}
        return inventory["name"], [path for path in inventory["files"] if path not in taken]
    if _first_key(table / MANIFEST) != _FIRST_KEY:
        return None, []
    manifest = read_manifest(table)
    return split(manifest.name)[1] if manifest else table.name, list(filter(_FORMAT_1_FILE.fullmatch, below))


def _first_key(file: Folder) -> bytes:
    return file.head(100).lstrip(b"{ \n")[: len(_FIRST_KEY)]


def says_it_is_own(file: Folder) -> bool:
    """For a page, a pointer or a JSON file that is in no inventory."""
    mark = next((mark for name, mark in _OWN_CONTENT.items() if name.fullmatch(file.name)), None)
    entry = file.files.find(file.path)
    return bool(mark and entry and not (entry.is_folder or entry.is_link) and mark.search(file.head(-1)))
