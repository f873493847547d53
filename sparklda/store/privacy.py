"""page.json: whether a workspace, a series or a comparison is private, and the columns that the user named.

It lies beside reports/ and not in it, so it outlives the page.
"""

from collections.abc import Iterator
from typing import Any

from sparklda.files.folder import Folder
from sparklda.store import publishing
from sparklda.store.manifest import read_versioned, versioned
from sparklda.store.workspace import is_workspace

PAGE_STAMP = "reports/_index.json"
COMPARISON_PAGE = "comparison/index.html"

_CHOICES = "page.json"
_PRIVATE_FOOTER = b"The documents and their text were left out of this page."


def is_private(folder: Folder) -> bool:
    """Whether a workspace or a model is private, or lies in a series or a study that is."""
    return any(map(_says_private, _workspaces_around(folder)))


def named_columns(workspace: Folder) -> list[str]:
    stored = (_stored(each).get("group") for each in filter(None, [series_of(workspace), workspace]))
    return next((list(columns) for columns in stored if columns is not None), [])


def store_choices(workspace: Folder, **choices: Any) -> None:
    """`private` and `group`. What is chosen for a snapshot holds for its series."""
    for folder in filter(None, [series_of(workspace), workspace]):
        if (stored := _stored(folder)) | choices != stored:
            publishing.replace_file(folder / _CHOICES, versioned(stored | choices))


def suggest_choices(workspace: Folder, choices: dict[str, Any]) -> None:
    """Those that the user has not made there yet."""
    store_choices(workspace, **choices | _stored(workspace))


def series_of(workspace: Folder) -> Folder | None:
    series = workspace.parent.parent
    return series if workspace.parent.name == "snapshots" and is_workspace(series) else None


def has_private_comparison(workspace: Folder) -> bool:
    """By its page's footer, where no text of the user's can stand."""
    return _PRIVATE_FOOTER in (workspace / COMPARISON_PAGE).head(-1).partition(b"<footer>")[2]


def _stored(workspace: Folder) -> dict[str, Any]:
    return read_versioned(workspace / _CHOICES) or {}


def _workspaces_around(folder: Folder) -> Iterator[Folder]:
    """A model's, a snapshot's series, and the study of a corpus."""
    home = folder if is_workspace(folder) or folder.parent.name != "models" else folder.parent.parent
    study = home.parent if home.name and (home.parent / "study").exists() else None
    return (each for each in (home, series_of(home), study) if each and is_workspace(each))


def _says_private(workspace: Folder) -> bool:
    if (said := _stored(workspace).get("private")) is not None:
        return bool(said)
    # A damaged record must not lift it. Formats 1 and 2 kept it only with the pages.
    if (workspace / _CHOICES).exists() and not _stored(workspace):
        return True
    latest = (workspace / "LATEST").head(100).decode(errors="replace").strip()
    home = workspace / "snapshots" / latest if latest else workspace
    return bool((read_versioned(home / PAGE_STAMP) or {}).get("private")) or has_private_comparison(home)
