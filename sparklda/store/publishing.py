"""The one rule: sparklda deletes or replaces only what it wrote, and the old stays whole until the new is.

Everything that is deleted or replaced outside scratch space goes through this file.
"""

import uuid
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from fnmatch import fnmatchcase
from posixpath import dirname, split
from typing import Any

from sparklda.errors import InputError
from sparklda.files.folder import PARTS, Folder
from sparklda.store.integrity import part_checksums
from sparklda.store.manifest import MANIFEST, Manifest, write_manifest
from sparklda.store.ownership import INVENTORY, contents, own_files, says_it_is_own, write_inventory

# An object store moves a file by copying it, which takes seconds that are all spent waiting.
_COPIES_AT_ONCE = 16


def publish(staged: Folder, target: Folder, manifest: Manifest) -> None:
    """Put a whole staged folder in the target's place. Files of the user's own in the target stay there."""
    entry = target.files.find(target.path)
    if entry and not entry.is_folder:
        raise not_ours(target)
    new, present = contents(staged), contents(target)
    old = own_files(target, present)
    foreign, checksums = set(present) - old, part_checksums(staged, new)
    _require_room(target, foreign, [*new, INVENTORY, MANIFEST])
    # An empty folder may be someone's working folder, or a mount point.
    is_in_use = entry is not None and (entry.is_link or not present)
    if foreign or is_in_use or not target.files.renames_at_once:
        _move_files(staged, target, new, old, checksums)
        write_manifest(target, manifest)
    else:
        write_inventory(staged, target.name, new, checksums)
        write_manifest(staged, manifest)
        _swap(staged, target)


def _require_room(target: Folder, foreign: set[str], new: list[str]) -> None:
    folders = set(map(dirname, new))
    for path in sorted(foreign):
        base, name = split(path)
        is_read_as_a_part = base in folders and fnmatchcase(name, PARTS)
        if path in new or is_read_as_a_part or (path in folders and (target / path).head(1)):
            raise not_ours(target / path)


def _swap(staged: Folder, target: Folder) -> None:
    files, aside = target.files, f"{staged.path}.old"
    try:
        if target.exists():
            files.move(target.path, aside)
        files.move(staged.path, target.path)
    except BaseException:
        if files.find(aside) and not target.exists():
            files.move(aside, target.path)
        raise
    files.delete(aside)


def _move_files(
    staged: Folder, target: Folder, new: list[str], old: set[str], checksums: Mapping[str, Any]
) -> None:
    """Stopped at any point, this leaves a folder without a manifest, whose inventory is true."""
    write_inventory(staged, target.name, [*new, *old], {})
    target.files.move((staged / INVENTORY).path, (target / INVENTORY).path)
    _delete(target, old - {INVENTORY})
    with ThreadPoolExecutor(1 if target.files.renames_at_once else _COPIES_AT_ONCE) as pool:
        list(pool.map(lambda path: target.files.move((staged / path).path, (target / path).path), new))
    write_inventory(staged, target.name, new, checksums)
    target.files.move((staged / INVENTORY).path, (target / INVENTORY).path)


def remove(folder: Folder, *, with_loose_files: bool = False) -> None:
    """Delete sparklda's tables in the folder, and the folder too unless the user has something in it."""
    present = contents(folder)
    own = own_files(folder, present)
    if with_loose_files:
        loose = (path for path in set(present) - own if split(path)[1] not in (INVENTORY, MANIFEST))
        own |= {path for path in loose if says_it_is_own(folder / path)}
    if own:
        _delete(folder, own)
        folder.files.delete_if_empty(folder.path)


def remove_files(folder: Folder, names: Iterable[str]) -> None:
    """For files that a record of the caller's own shows to be sparklda's."""
    _delete(folder, set(names))
    folder.files.delete_if_empty(folder.path)


def _delete(folder: Folder, paths: set[str]) -> None:
    """Manifests go first, since they say that a table is whole, and inventories last."""
    for path in sorted(paths, key=lambda path: {MANIFEST: 0, INVENTORY: 2}.get(split(path)[1], 1)):
        folder.files.delete((folder / path).path)
    emptied = {path[:end] for path in paths for end, character in enumerate(path) if character == "/"}
    for path in sorted(emptied, reverse=True):
        folder.files.delete_if_empty((folder / path).path)


def replace_file(target: Folder, content: bytes) -> None:
    """Write a page, a pointer or a versioned JSON file."""
    if target.exists() and not says_it_is_own(target):
        raise not_ours(target)
    with staged_beside(target) as staged:
        staged.files.write(staged.path, content)
        staged.files.move(staged.path, target.path)


@contextmanager
def staged_beside(target: Folder) -> Iterator[Folder]:
    """A hidden path on the target's file system, for what has no workspace to be staged in."""
    staged = target.parent / f".sparklda-{uuid.uuid4().hex[:12]}.partial"
    try:
        yield staged
    except OSError as error:
        raise InputError(f"cannot write {target.path}: {error.strerror or error}") from error
    finally:
        if staged.exists():
            staged.files.delete(staged.path)


def not_ours(path: Folder) -> InputError:
    return InputError(f"{path.path} is in the way, and sparklda did not write it; move it elsewhere")
