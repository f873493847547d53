"""From a DataFrame of texts to a model, by the same stages as `sparklda train`."""

import os
import weakref
from collections.abc import Iterable
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import pandas as pd

from sparklda import schemas
from sparklda.api.model import Model, load_model
from sparklda.api.staging import CallersData
from sparklda.config import TRAINING_SECTIONS, load_config
from sparklda.config.loading import require_settings_of
from sparklda.config.steering import AUTO
from sparklda.errors import ConfigError
from sparklda.files.folder import Folder
from sparklda.files.temporary import temporary_folder
from sparklda.pipeline.carried import carry_choices, config_from
from sparklda.pipeline.described import described
from sparklda.pipeline.ingest import ingest, require_open
from sparklda.pipeline.report import keep_choices, update_reports
from sparklda.pipeline.steering import require_steerable
from sparklda.pipeline.train import train
from sparklda.stages.topic_count import TOPIC_COUNT
from sparklda.store.workspace import Workspace

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession


def fit(
    data: "DataFrame | pd.DataFrame | Iterable[str]",
    *,
    out: str | os.PathLike[str] | None = None,
    spark: "SparkSession | None" = None,
    runner: str = "auto",
    rebuild: bool = False,
    start_from: Model | str | os.PathLike[str] | None = None,
    **settings: Any,
) -> Model:
    """Train on a Spark or pandas DataFrame, or on texts.

    `settings` are those of `sparklda train`, such as `topics` and `text_column`. With `out`, the workspace
    and its report are kept there; a cluster needs it. Data in memory is worked on in this process, with no
    Java, unless `runner` or `spark` says otherwise. A caller's Spark session is left as it was.
    `start_from` is --from: a model whose topics and settings to train on from.
    """
    require_settings_of(TRAINING_SECTIONS, settings)
    layers = settings, {"runner": runner, "rebuild": rebuild}
    config = load_config(*layers)
    loaded = start_from if isinstance(start_from, Model | None) else load_model(start_from)
    earlier = loaded._stored if loaded else None
    if earlier:
        config = config_from(earlier, None, *layers, columns=list(getattr(data, "columns", [])))
    require_steerable(config, earlier)
    given = CallersData(data, config)
    with given.session(spark) as session, ExitStack() as unless_done:
        root = session.locate(out) if out else Folder.local(unless_done.enter_context(temporary_folder()))
        with given.workspace(session, root) as workspace:
            if not (out or workspace.runner.is_one_machine):
                raise ConfigError("on a cluster, fit needs a folder that executors can reach; pass out")
            require_open(workspace)
            articles = ingest(workspace, given.files(session, workspace), config.input)
            keep_choices(workspace, config.report)
            if loaded:
                carry_choices(workspace, session.locate(loaded._home))
            trained = train(workspace, articles, config, earlier)
            if out:
                update_reports(workspace, config.report, opens_on=config.model.name)
            curve = _topic_curve(workspace) if config.steering.topics == AUTO and not earlier else None
            model = Model(described(workspace, trained, shown_only=False), trained.folder, curve)
        # `trends` and `find` read the workspace, so a temporary one lasts as long as the model.
        weakref.finalize(model, unless_done.pop_all().close)
    return model


def _topic_curve(workspace: Workspace) -> pd.DataFrame:
    curve = (workspace / TOPIC_COUNT).read_small(schemas.TOPIC_COUNT).to_pandas()
    curve.attrs["why"] = workspace.require(TOPIC_COUNT).facts["why"]
    return curve
