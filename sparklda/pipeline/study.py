"""`study`: train and score a grid of models. Each is published alone, so a study resumes."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from sparklda import schemas
from sparklda.analysis.naming.descriptions import ensure_descriptions
from sparklda.analysis.study import metrics
from sparklda.analysis.study.labels import text_label
from sparklda.config import ModelConfig
from sparklda.config.study import StudiedCorpus, Trial, trial_settings
from sparklda.errors import ConfigError, root_cause
from sparklda.files.folder import Folder
from sparklda.pipeline.ingest import ingest
from sparklda.pipeline.topics import add_top_articles
from sparklda.pipeline.train import encode
from sparklda.progress import log, step
from sparklda.sources.formats import InputFile
from sparklda.stages.mixtures import ensure_mixtures
from sparklda.stages.model import ensure_model, model_stage
from sparklda.stages.scores import ensure_scores
from sparklda.stages.text.sentences import ensure_sentences
from sparklda.stages.text.statistics import ensure_statistics
from sparklda.stages.text.summaries import summaries_to_sketch
from sparklda.stages.text.summary_scores import ensure_summary_scores
from sparklda.store.manifest import fingerprint
from sparklda.store.models import PublishedModel
from sparklda.store.workspace import Stage, Workspace
from sparklda.summarizers import essential
from sparklda.training.kernels import loading_kernels, training_kernels
from sparklda.training.memory import models_that_fit


@dataclass(frozen=True)
class _Job:
    corpus: str
    workspace: Workspace
    stage: Stage
    config: ModelConfig
    n_words: int
    # Roughly proportional to its time.
    weight: int

    def is_done(self, tables: Sequence[str]) -> bool:
        model = self.workspace.finished(self.stage)
        return model is not None and all(self.workspace.manifest(f"{model.name}/{name}") for name in tables)


def trial_name(trial: Trial) -> str:
    summary, model = trial.summary, trial.model
    text = "full" if summary.summarizer == "full" else f"{summary.summarizer}{100 * summary.rate:g}"
    parts = [*(["whole"] if trial.is_control else []), text, f"k{model.topics}", model.engine]
    return "-".join(
        [*parts, f"p{model.finish_passes}", f"s{model.seed}", fingerprint(trial_settings(trial))[:6]]
    )


def run_study(
    root: Workspace, corpora: Sequence[StudiedCorpus], files: Sequence[Sequence[InputFile]], *, mixtures: bool
) -> list[dict[str, Any]]:
    """Returns the models that failed. `files` has those of each corpus."""
    names = [corpus.name for corpus in corpora if corpus.name]
    earlier = metrics.corpus_names(root)
    if (names and root.manifest("articles")) or (earlier and not names):
        raise ConfigError(
            f"{root.root.path} holds {'one corpus' if names else 'named corpora'}; use another --out"
        )
    with ExitStack() as stack:
        jobs = []
        for corpus, its_files in zip(corpora, files, strict=True):
            workspace = stack.enter_context(root.beneath(corpus.name)) if corpus.name else root
            jobs += _prepare(workspace, corpus, its_files)
        names = list(dict.fromkeys([*earlier, *names]))
        _record(root, names, [])
        tables = ["scores", "mixtures"] if mixtures else ["scores"]
        pending = [job for job in jobs if not job.is_done(tables)]
        log.info("%d of %d models are up to date", len(jobs) - len(pending), len(jobs))
        failures = _run_together(root, pending, mixtures=mixtures) if pending else []
        _record(root, names, failures)
        for workspace in {job.corpus: job.workspace for job in jobs}.values():
            for model in metrics.recommended_models(workspace):
                published = PublishedModel(workspace / model.name, model)
                add_top_articles(workspace, published)
                if pending:
                    ensure_descriptions(workspace, published)
    return failures


def _prepare(workspace: Workspace, corpus: StudiedCorpus, files: Sequence[InputFile]) -> list[_Job]:
    """The stages that models share. They run one at a time, so that summarizing is timed alone."""
    sentences = ensure_sentences(workspace, ingest(workspace, files, corpus.config.input))
    encoded = encode(workspace, sentences, corpus.config.corpus)
    ensure_statistics(workspace, sentences)
    all_tokens, sketched = encoded.facts["train_tokens"], {}
    for summary in dict.fromkeys(essential(trial.summary) for trial in corpus.trials):
        summaries = summaries_to_sketch(workspace, sentences, summary)
        scores = summaries and ensure_summary_scores(workspace, encoded, summaries)
        sketched[summary] = summaries, scores.facts["tokens"] if scores else all_tokens

    def job(trial: Trial) -> _Job:
        summaries, tokens = sketched[essential(trial.summary)]
        config, more = replace(trial.model, name=trial_name(trial)), {}
        if trial.is_control:
            config, summaries = replace(config, sketch_tokens=max(tokens, 1)), None
            more["control_for"] = text_label(vars(trial.summary))
        elif config.sketch_tokens is None and config.engine == "gibbs" and config.finish_passes:
            # A budget of everything: a study samples only when asked.
            config = replace(config, sketch_tokens=all_tokens)
        stage = model_stage(encoded, summaries, config, **more)
        weight = tokens * (config.topics + 200)
        return _Job(
            corpus.name or workspace.root.name, workspace, stage, config, encoded.facts["words"], weight
        )

    return list(map(job, corpus.trials))


def _run_together(root: Workspace, jobs: list[_Job], *, mixtures: bool) -> list[dict[str, Any]]:
    """A thread for each model that trains. The longest go first, so that cores end together."""

    def run(job: _Job) -> None:
        model = ensure_model(job.workspace, job.stage, job.config, is_alone=False)
        ensure_scores(job.workspace, model)
        if mixtures:
            ensure_mixtures(job.workspace, model)

    runner, failures = root.runner, []
    with loading_kernels(training_kernels(*(job.config for job in jobs))):
        root.start_runner()
    # A model that does not fit alone is refused when its turn comes, and must not hold back the rest.
    room = filter(None, (models_that_fit(runner, job.config, job.n_words) for job in jobs))
    pool = ThreadPoolExecutor(min([runner.cores + 1, *room]))
    with step(f"training {len(jobs):,} models"), runner.overlapping(root.scratch):
        running = {pool.submit(run, job): job for job in sorted(jobs, key=lambda job: -job.weight)}
        try:
            for number, future in enumerate(as_completed(running), 1):
                job = running[future]
                if error := future.exception():
                    failures.append(
                        {"corpus": job.corpus, "model": job.config.name, "error": root_cause(error)}
                    )
                    log.warning("%s failed: %s", job.config.name, failures[-1]["error"])
                else:
                    log.info("%d of %d: %s, %s", number, len(jobs), job.corpus, job.config.name)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
    return sorted(failures, key=lambda failure: (failure["corpus"], failure["model"]))


def _record(root: Workspace, corpora: list[str], failures: list[dict[str, Any]]) -> None:
    def build(staged: Folder) -> None:
        staged.write_small(pa.Table.from_pylist(failures, schemas.FAILURES), schemas.FAILURES)

    settings = {"corpora": corpora, "failures": failures}
    root.ensure(Stage(metrics.STUDY, "recording the study", 1, settings, uses_runner=False), build)
