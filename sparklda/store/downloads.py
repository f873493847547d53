"""Which files of a folder of downloads are sparklda's. The lists lie apart, so that it holds only dumps."""

from collections.abc import Iterable

from sparklda.files.folder import Folder
from sparklda.store import publishing
from sparklda.store.manifest import read_versioned, versioned

# Hidden, so that no input pattern takes half a file for a dump.
PARTIAL = ".partial"


def record_download(into: Folder, wiki: str, snapshot: str, names: Iterable[str]) -> None:
    listed = sorted({*names, *downloaded(into, wiki, snapshot)})
    publishing.replace_file(_list_of(into, wiki, snapshot), versioned({"files": listed}))


def downloaded(into: Folder, wiki: str, snapshot: str) -> list[str]:
    listed = read_versioned(_list_of(into, wiki, snapshot))
    return list(listed["files"]) if listed else []


def remove_downloads(into: Folder, snapshot: str) -> None:
    for wiki in into.names():
        if names := downloaded(into, wiki, snapshot):
            publishing.remove_files(into / wiki / snapshot, names)
            publishing.remove_files(into / PARTIAL, [_list_of(into, wiki, snapshot).name])


def _list_of(into: Folder, wiki: str, snapshot: str) -> Folder:
    return into / PARTIAL / f"{wiki}-{snapshot}.json"
