"""A model with its names, subjects and summaries. One that lacks them gets them when first needed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sparklda.analysis.collection import Collection
from sparklda.analysis.naming.descriptions import ensure_descriptions, with_descriptions
from sparklda.config import RunConfig
from sparklda.errors import InputError
from sparklda.files.folder import Folder
from sparklda.pipeline.home import at_home
from sparklda.runners.session import Session
from sparklda.store.models import PublishedModel, StoredModel
from sparklda.store.workspace import Workspace

# To read more articles than this is too long a wait for a command that only needs the model.
_MOST_UNASKED_BYTES = 2**27


def described(
    workspace: Workspace, model: PublishedModel, *, shown_only: bool = True, keep: bool = True
) -> StoredModel:
    """With `keep`, descriptions that had to be made are stored, where that is possible."""
    stored = StoredModel.read(model.folder, shown_only=shown_only)
    if stored.is_described:
        return stored
    if keep and workspace.is_writable:
        ensure_descriptions(workspace, model)
        return StoredModel.read(model.folder, shown_only=shown_only)
    return with_descriptions(workspace, model, stored)


def read_described(folder: Folder, *, shown_only: bool = False, keep: bool = False) -> StoredModel:
    """It never starts Spark. Without its articles at hand, a model's topics are named by their top words."""
    stored = StoredModel.read(folder, shown_only=shown_only)
    if stored.is_described or not folder.is_local or folder.parent.name != "models":
        return stored
    if (folder.parent.parent / "articles").size_bytes() <= _MOST_UNASKED_BYTES:
        here = Session(RunConfig(runner="embedded"))
        with here, suppress(InputError), at_home(folder, here) as (workspace, model):
            return described(workspace, model, shown_only=shown_only, keep=keep)
    return stored


@contextmanager
def own_collection(folder: Folder, session: Session) -> Iterator[Collection]:
    """The articles that the model was trained on."""
    with at_home(folder, session) as (workspace, model):
        yield Collection.trained_on(workspace, model, described(workspace, model).topics(1))
