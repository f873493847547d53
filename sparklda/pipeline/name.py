"""`name`: change what topics and subjects are called, and which topics are hidden."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack

from sparklda.config import ReportConfig
from sparklda.files.folder import Folder
from sparklda.pipeline.described import read_described
from sparklda.pipeline.report import PAGE, update_reports
from sparklda.runners.session import Session
from sparklda.store.models import StoredModel
from sparklda.store.names import Naming, keeper_of, read_names, write_names
from sparklda.store.privacy import is_private


def rename(folder: Folder, change: Callable[[StoredModel], Mapping[str, Naming]], session: Session) -> None:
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


def name_by_llm(folder: Folder, url: str, llm_model: str | None, session: Session) -> None:
    """No workspace is held while the server answers. What it has answered is kept, whatever comes after."""
    # Only this needs an HTTP client.
    from sparklda.analysis.naming.by_llm import LlmNamer, with_changes
    from sparklda.analysis.naming.chat import Chat

    chat = Chat(url, llm_model)
    namer = LlmNamer(read_described(folder, keep=True), chat, private=is_private(folder))
    try:
        namer.run()
    finally:
        if namer.changes:
            rename(folder, lambda model: with_changes(model.names, namer.changes), session)
