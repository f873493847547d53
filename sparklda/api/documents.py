"""The documents that `Model.trends` and `Model.find` read: the model's own, or a caller's."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sparklda.analysis.collection import Collection
from sparklda.api.staging import CallersData
from sparklda.config import load_config
from sparklda.errors import ConfigError, InputError
from sparklda.files.folder import Folder
from sparklda.files.temporary import temporary_folder
from sparklda.pipeline.home import at_home
from sparklda.pipeline.infer import infer
from sparklda.runners.session import Session, active_spark
from sparklda.store.manifest import read_manifest
from sparklda.store.models import StoredModel
from sparklda.store.names import keeper_of


@contextmanager
def own_documents(model: StoredModel, home: str, runner: str) -> Iterator[Collection]:
    with Session(load_config({"runner": runner}).run, active_spark()) as session:
        folder = session.locate(home)
        if not keeper_of(folder) or read_manifest(folder) != model.manifest:
            raise InputError(
                f"this model and its documents are no longer at {home}; pass a DataFrame of them"
            )
        with at_home(folder, session) as (workspace, published):
            yield Collection.trained_on(workspace, published, model.topics(1))


@contextmanager
def callers_documents(model: StoredModel, data: Any, runner: str, **settings: Any) -> Iterator[Collection]:
    """They are read as `infer` reads them, with its input `settings`."""
    config = load_config(settings, {"runner": runner})
    given = CallersData(data, config)
    with given.session() as session, temporary_folder() as root:
        workspace = given.workspace(session, Folder.local(root))
        if not workspace.runner.is_one_machine:
            raise ConfigError("on a cluster, ask about the model's own documents, or use `transform`")
        with workspace:
            infer(workspace, model, given.files(session, workspace), config.input)
            yield Collection.inferred(workspace, model)
