"""`study --dry-run`: what is still to do, and roughly how long that will take. It writes nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from sparklda.analysis.study import metrics
from sparklda.config import InputConfig
from sparklda.config.study import StudiedCorpus, Trial
from sparklda.lda.sampling.sketch_text import tokens_of_each
from sparklda.lda.sampling.sweeps import DEFAULT_ITERATIONS, batch_share, default_sweeps, sketch_count
from sparklda.pipeline.study import trial_name
from sparklda.sources.formats import Format, InputFile
from sparklda.stages.text.articles import articles_stage
from sparklda.store.workspace import Workspace

# Core nanoseconds for a token, as a fixed part and a part for each topic, on a server core of 2024.
_SWEEP_NS, _SHORT_SWEEP_NS, _PASS_NS = (35, 0.2), (65, 0.02), (35, 0.15)
_MLLIB_NS = {"mllib-online": (500, 100), "mllib-em": (1000, 40)}
_MLLIB_ITERATION_SECONDS = 0.5
_MODEL_SECONDS, _SCORING_NS = 0.2, (50, 0.7)
_PREPARING_SECONDS, _PREPARING_NS, _SUMMARY_SECONDS, _SUMMARY_NS = 2, 2000, 0.3, 500
# Until a corpus has been read, its size is guessed from its files.
_BYTES_A_TOKEN, _COMPRESSED_BYTES_A_TOKEN, _MARKUP_FACTOR, _TOKENS_AN_ARTICLE = 12, 4.5, 3, 200


class Estimate(NamedTuple):
    """`models` has the core seconds of each, by name; None for those that are done."""

    tokens: int
    is_measured: bool
    shared_core_seconds: float
    models: dict[str, float | None]


def estimate(workspace: Workspace, corpus: StudiedCorpus, files: Sequence[InputFile]) -> Estimate:
    is_read = workspace.finished(articles_stage(workspace, files, corpus.config.input)[0])
    encoded = is_read and workspace.manifest("corpus")
    tokens = encoded.facts["train_tokens"] if encoded else _guess_tokens(files, corpus.config.input)
    articles = encoded.facts["train_articles"] if encoded else max(tokens // _TOKENS_AN_ARTICLE, 1)

    def is_done(trial: Trial) -> bool:
        model = workspace.manifest(f"models/{trial_name(trial)}")
        return bool(encoded and model and not metrics.is_stale(workspace, model))

    pending = {trial for trial in corpus.trials if not is_done(trial)}
    summaries = {trial.summary for trial in pending if trial.summary.summarizer != "full"}
    shared = len(summaries) * (_SUMMARY_SECONDS + tokens * _SUMMARY_NS / 1e9)
    shared += 0 if encoded else _PREPARING_SECONDS + tokens * _PREPARING_NS / 1e9
    models = {
        trial_name(trial): _core_seconds(trial, tokens, articles) if trial in pending else None
        for trial in corpus.trials
    }
    return Estimate(tokens, bool(encoded), shared, models)


def _guess_tokens(files: Sequence[InputFile], config: InputConfig) -> int:
    def tokens(file: InputFile) -> float:
        is_packed = file.compression or file.format is Format.PARQUET
        size = file.entry.size / (_MARKUP_FACTOR if file.format is Format.DUMP else 1)
        return size / (_COMPRESSED_BYTES_A_TOKEN if is_packed else _BYTES_A_TOKEN)

    whole = max(int(sum(map(tokens, files))), 1)
    return min(whole, config.sample * _TOKENS_AN_ARTICLE) if config.sample else whole


def _core_seconds(trial: Trial, tokens: int, articles: int) -> float:
    model = trial.model

    def seconds(n_tokens: float, cost: tuple[float, float]) -> float:
        return n_tokens * (cost[0] + cost[1] * model.topics) / 1e9

    sketched = max(min(int(tokens * trial.summary.rate), model.sketch_tokens or tokens), 1)
    if model.engine == "gibbs":
        sketches = sketch_count(model, tokens)
        of_each = tokens_of_each(sketched, tokens, model.topics, sketches)
        sweeps = model.iterations or default_sweeps(
            of_each, model.topics, will_finish=model.finish_passes > 0, sketches=sketches
        )
        sketch = sweeps * sketches * seconds(of_each, _SHORT_SWEEP_NS if sketches > 1 else _SWEEP_NS)
    else:
        batch = sketched * (batch_share(articles) if model.engine == "mllib-online" else 1)
        iteration = _MLLIB_ITERATION_SECONDS + seconds(batch, _MLLIB_NS[model.engine])
        sketch = (model.iterations or DEFAULT_ITERATIONS) * iteration
    return (
        _MODEL_SECONDS
        + sketch
        + model.finish_passes * seconds(tokens, _PASS_NS)
        + seconds(tokens, _SCORING_NS)
    )
