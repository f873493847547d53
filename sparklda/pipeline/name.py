"""`name`: change what topics are called, and which are hidden."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack

from sparklda.config import ReportConfig
from sparklda.files.folder import Folder
from sparklda.pipeline.described import read_described
from sparklda.pipeline.report import PAGE, update_reports
from sparklda.runners.session import Session
from sparklda.store.models import StoredModel
from sparklda.store.names import Naming, keeper_of, read_names, write_names


def rename(
    folder: Folder, change: Callable[[StoredModel], Mapping[str, Naming]], session: Session
) -> StoredModel:
    """`change` gives all the model's names. No other command changes them meanwhile."""
    read_described(folder, shown_only=True, keep=True)
    keeper, home = keeper_of(folder), folder.parent.parent
    with ExitStack() as exits:
        roots = dict.fromkeys([keeper.path, home.path]) if keeper else {}
        held = [exits.enter_context(session.workspace(Folder(folder.files, path))) for path in roots]
        names = change(StoredModel.read(folder, shown_only=True))
        if keeper:
            held[0].require_lease()
            write_names(keeper, read_names(keeper) | dict(names))
        write_names(folder, names)
        if held and (home / PAGE).exists():
            update_reports(held[-1], ReportConfig(), is_asked_for=True)
        return StoredModel.read(folder, shown_only=True)
