"""`infer`: the mixtures of new documents, by a stored model."""

from collections.abc import Sequence
from dataclasses import replace

from sparklda.analysis.study.metrics import STUDY
from sparklda.config import InputConfig
from sparklda.errors import InputError
from sparklda.pipeline.ingest import ingest
from sparklda.progress import log
from sparklda.sources.formats import InputFile
from sparklda.stages.mixtures import ensure_new_mixtures
from sparklda.store.manifest import Manifest
from sparklda.store.models import StoredModel
from sparklda.store.workspace import Workspace
from sparklda.text.languages import language_code
from sparklda.training.kernels import loading_kernels


def infer(
    workspace: Workspace, model: StoredModel, files: Sequence[InputFile], config: InputConfig
) -> tuple[Manifest, Manifest]:
    """The articles and their mixtures."""
    if any((workspace / name).exists() for name in ("models", "snapshots", STUDY)):
        raise InputError(
            f"{workspace.root.path} holds models, and new articles would replace theirs; use another --out"
        )
    rules = model.rules.language
    if not (config.language or rules.others):
        config = replace(config, language=rules.code)
    if not (is_same := not config.language or language_code(config.language) in rules.by_code):
        log.warning("the model knows the language %r, not %r", rules.code, config.language)
    with loading_kernels(lambda: model.text_model.mixtures([""])):
        articles = ingest(workspace, files, config, rules=rules if is_same else None)
        return articles, ensure_new_mixtures(workspace, articles, model)
