"""For the commands that need a model's own articles: the workspace that holds both."""

from collections.abc import Iterator
from contextlib import contextmanager

from sparklda.errors import InputError
from sparklda.files.folder import Folder
from sparklda.runners.session import Session
from sparklda.store.models import PublishedModel, require_model, was_trained_on
from sparklda.store.workspace import Workspace, is_workspace


@contextmanager
def at_home(folder: Folder, session: Session) -> Iterator[tuple[Workspace, PublishedModel]]:
    """No other command changes either meanwhile."""
    root = folder.parent.parent
    if (root / require_model(folder).name).path == folder.path and is_workspace(root):
        with session.workspace(root) as workspace:
            model, articles = require_model(folder), workspace.manifest("articles")
            if articles and was_trained_on(model, articles):
                workspace.start_runner()
                yield workspace, PublishedModel(folder, model)
                return
    raise InputError(
        f"the articles of {folder.path} are no longer beside it; train it again, or use `sparklda infer`"
    )
