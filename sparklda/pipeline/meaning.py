"""Whether a model is trained by meaning, and the stages that this adds."""

import json
import os
from functools import partial
from typing import NamedTuple

from sparklda import schemas
from sparklda.config import Config, MeaningConfig, ModelConfig
from sparklda.config.meaning import ALL, EMBEDDINGS_VARIABLE, MOST_TOPICS, NONE
from sparklda.config.steering import AUTO
from sparklda.embeddings import DEFAULT_MODEL, UnavailableError, load_embedder
from sparklda.embeddings.stored import Meaning
from sparklda.errors import ConfigError
from sparklda.progress import log
from sparklda.stages.embeddings import ensure_embeddings, ensure_word_vectors
from sparklda.stages.model import Refine
from sparklda.store.manifest import MARKER, Manifest
from sparklda.store.models import StoredModel
from sparklda.store.workspace import Stage, Workspace
from sparklda.text.detection import SAMPLE_TEXTS, count_languages
from sparklda.training.vectors import column_vectors, first_drawn

# In tokens of the vocabulary. Meaning helps short texts in any number, and others while the corpus is small.
_SHORT_TEXT_TOKENS, _LONG_TEXT_TOKENS, _LARGE_CORPUS_TOKENS = 50, 200, 5_000_000
_LEAST_ARTICLES_A_TOPIC = 3
_FIRST_FORMAT = 3
# Fewer texts than this may be misjudged ones, and change no topic.
_LEAST_LANGUAGE_SHARE = 0.04


class Choice(NamedTuple):
    """No `meaning` is words alone, which may be because the default embedder could not be had."""

    meaning: Meaning | None = None
    lacked_embedder: bool = False


def require_meaning(config: Config, earlier: StoredModel | None = None) -> None:
    """Before any work."""
    given, model = config.meaning, config.model
    if not given.is_asked_for:
        return
    if model.engine != "gibbs" or model.finish_passes == 0:
        raise ConfigError("topics by meaning need the engine gibbs, and 1 or more --finish-passes")
    if model.topics > MOST_TOPICS:
        raise ConfigError(f"topics by meaning are at most {MOST_TOPICS:,}; pass --embeddings none for more")
    if not given.embedding_column:
        load_embedder(_model_of(given))
    if earlier:
        carried_meaning(earlier.manifest, given)


def choose_meaning(workspace: Workspace, corpus: Manifest, config: Config, model: ModelConfig) -> Choice:
    """For a model that starts afresh. `model` has the number of topics."""
    can_use = model.engine == "gibbs" and model.finish_passes > 0 and model.topics <= MOST_TOPICS
    if (asked := _asked_meaning(workspace, config)) or not can_use:
        return Choice(asked if can_use else None)
    if _model_of(config.meaning) == NONE or not _gains(workspace, corpus, model.topics):
        return Choice()
    before = _same_model(workspace, config)
    is_older = json.loads((workspace / MARKER).head(-1))["format_version"] < _FIRST_FORMAT
    if before and before.facts.get("lacked_embedder"):
        return Choice(lacked_embedder=True)
    if is_older and not workspace.rebuild:
        return Choice()
    try:
        return Choice(Meaning(load_embedder(_model_of(config.meaning)).name))
    except UnavailableError as error:
        log.warning("training on words alone, since %s; --rebuild tries again", error)
        return Choice(lacked_embedder=True)


def carried_meaning(earlier: Manifest, given: MeaningConfig) -> Meaning | None:
    """Training goes on in the way that it began, unless words alone are asked for."""
    had = Meaning.of(earlier.settings)
    if given.is_asked_for:
        embedder = None if given.embeddings == AUTO else load_embedder(given.embeddings).name
        is_same = had and given.embedding_column == had.column and given.embed in (None, had.embed)
        if not (had and is_same and _is_same_embedder(embedder or had.embedder, had.embedder)):
            raise ConfigError(
                "the model to start from was trained with other --embeddings, --embed or --embedding-column; "
                "leave them out, or train afresh"
            )
    return None if given.embeddings == NONE else had


def refinement(
    workspace: Workspace,
    stage: Stage,
    choice: Choice,
    earlier: StoredModel | None = None,
    snapshot: Workspace | None = None,
) -> Refine | None:
    """Embeds what the model needs, unless it is up to date. `snapshot` is the one that `earlier` is of."""
    meaning = choice.meaning
    if workspace.finished(stage) or not (meaning or choice.lacked_embedder):
        return None
    if meaning is None:
        return lambda words, *_: (words, {"lacked_embedder": True})
    from sparklda.stages.meaning import refine

    made: dict[str, Manifest] = {}
    if meaning.column:
        column_vectors(workspace, meaning.column)  # Refuses a column that has none, before the training.
    elif earlier is None or meaning.embed == ALL:
        made["embeddings"] = ensure_embeddings(workspace, stage.inputs[0], meaning, snapshot)
        made["word_vectors"] = ensure_word_vectors(workspace, str(meaning.embedder))
    return partial(refine, workspace, meaning, made, earlier)


def _model_of(given: MeaningConfig) -> str:
    """What is loaded: the user's model, or the machine's, or the default."""
    usual = os.environ.get(EMBEDDINGS_VARIABLE) or AUTO
    if given.embeddings != AUTO:
        return given.embeddings
    return DEFAULT_MODEL if usual == AUTO or (usual == NONE and given.embed) else usual


def _source(embedder: str | None) -> str:
    """Without its revision."""
    return (embedder or "").rpartition("@")[0]


def _is_same_embedder(one: str | None, other: str | None) -> bool:
    """A folder may have moved, and its revision is a checksum."""
    return _source(one) == _source(other) or str(one).rpartition("@")[2] == str(other).rpartition("@")[2]


def _same_model(workspace: Workspace, config: Config) -> Manifest | None:
    """The one that this command would replace, if it is of the same articles."""
    before = None if workspace.rebuild else workspace.manifest(f"models/{config.model.name}")
    return (
        before if before and before.facts.get("articles_key") == workspace.require("articles").key else None
    )


def _asked_meaning(workspace: Workspace, config: Config) -> Meaning | None:
    """By the settings. Where they leave it open, a model keeps the embedder that it has."""
    given, before = config.meaning, _same_model(workspace, config)
    if given.embedding_column:
        return Meaning(column=given.embedding_column, languages=_languages(workspace))
    had = Meaning.of(before.settings) if before and given.embeddings == AUTO else None
    if had and had.embedder:
        name, languages = had.embedder, had.languages
    elif given.is_asked_for:
        name = load_embedder(_model_of(given)).name
        languages = () if _source(name) == _source(DEFAULT_MODEL) else _languages(workspace)
        if given.embeddings == AUTO and name == DEFAULT_MODEL and not _is_english(workspace):
            raise ConfigError("the default embedder knows only English; name another with --embeddings")
    else:
        return None
    # No table of words can tell which words translate each other.
    return Meaning(name, given.embed or (ALL if languages else None), languages=languages)


def _gains(workspace: Workspace, corpus: Manifest, n_topics: int) -> bool:
    articles, tokens = corpus.facts["train_articles"], corpus.facts["train_tokens"]
    most_tokens = _LONG_TEXT_TOKENS if tokens < _LARGE_CORPUS_TOKENS else _SHORT_TEXT_TOKENS
    has_enough = articles >= _LEAST_ARTICLES_A_TOPIC * n_topics
    return has_enough and tokens < most_tokens * articles and _is_english(workspace)


def _is_english(workspace: Workspace) -> bool:
    articles = workspace.require("articles")
    found = {} if articles.settings.get("only_language") else articles.facts.get("languages") or {}
    foreign = sum(count for code, count in found.items() if code != "en")
    return bool(articles.facts["language"] == "en" and foreign <= _LEAST_LANGUAGE_SHARE * sum(found.values()))


def _languages(workspace: Workspace) -> tuple[str, ...]:
    """Those of the articles, if there are several."""
    articles = workspace.read("articles", schemas.ARTICLES, ["id", "text"])
    workspace.start_runner()
    sample = first_drawn(articles, workspace.require("articles").facts["articles"], SAMPLE_TEXTS)
    found = count_languages(sample["text"].to_pylist())
    codes = sorted(code for code, count in found.items() if count >= _LEAST_LANGUAGE_SHARE * found.total())
    return tuple(codes) if len(codes) > 1 else ()
