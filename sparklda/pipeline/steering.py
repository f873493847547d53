"""What `train` and `refresh` make of --topics auto, --guide and --from."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from sparklda import schemas
from sparklda.config import Config, ModelConfig
from sparklda.config.steering import AUTO
from sparklda.embeddings import load_embedder
from sparklda.embeddings.stored import Meaning, as_matrix
from sparklda.errors import ConfigError
from sparklda.files.folder import Folder
from sparklda.pipeline.meaning import Choice, carried_meaning, choose_meaning, refinement, require_meaning
from sparklda.progress import log
from sparklda.rows import Rows
from sparklda.stages.embeddings import ensure_word_vectors
from sparklda.stages.model import ensure_model, model_stage
from sparklda.stages.topic_count import ensure_topic_count
from sparklda.store.manifest import Manifest
from sparklda.store.models import PublishedModel, StoredModel
from sparklda.store.names import keeper_of, read_names, write_names
from sparklda.store.text_rules import workspace_rules
from sparklda.store.workspace import Stage, Workspace
from sparklda.text.text_model import TextReader
from sparklda.training.guides import Guide, nearest_words, read_guides
from sparklda.training.plan import CorpusSize, Plan, Trained


def require_steerable(config: Config, earlier: StoredModel | None = None) -> None:
    """Before any work."""
    model, given = config.model, config.steering
    require_meaning(config, earlier)
    if earlier and model.engine != "gibbs":
        raise ConfigError(f"--from makes no sketch, so it takes no engine {model.engine}; leave that out")
    if (given.guide or earlier) and model.finish_passes == 0:
        raise ConfigError("--guide and --from work by passes over the text; use 1 or more --finish-passes")
    if earlier is None:
        _require_room(len(given.guide or ()), model.topics if given.topics != AUTO else 10_000)
        return
    had = earlier.manifest.settings | earlier.manifest.facts["text"]
    asked = {"word_form": config.corpus.word_form} | (
        {} if given.topics in (None, AUTO) else {"topics": given.topics}
    )
    for key, value in asked.items():
        if had[key] != value:
            raise ConfigError(f"{key} is {value}, and the model to start from has {had[key]}; use that")


def _require_room(n_guides: int, n_topics: int) -> None:
    if n_guides > n_topics:
        raise ConfigError(f"there are {n_guides} guides for {n_topics} topics; pass more --topics")


def train_afresh(
    workspace: Workspace,
    corpus: Manifest,
    summaries: Manifest | None,
    config: Config,
    replaces: Folder | None = None,
) -> PublishedModel:
    model = config.model
    if config.steering.topics == AUTO:
        count = ensure_topic_count(workspace, corpus, model.seed)
        model = replace(model, topics=max(count.facts["chosen"], len(config.steering.guide or ()) + 1))
    if model.topics > corpus.facts["train_articles"]:
        log.warning(
            "there are more topics than training articles, so many will be alike; pass fewer --topics"
        )
    choice = choose_meaning(workspace, corpus, config, model)
    guides = _guides(workspace, config, choice.meaning)
    stage = model_stage(corpus, summaries, model, **recorded_steering(guides, choice.meaning))
    refine = refinement(workspace, stage, choice)
    return ensure_model(workspace, stage, model, guides=guides, replaces=replaces, refine=refine)


def train_on(workspace: Workspace, corpus: Manifest, earlier: StoredModel, config: Config) -> PublishedModel:
    """From the earlier model's topics, which keep their numbers, their uids and their names."""
    model, guides, meaning = carried(workspace, earlier, config)

    def stage_from(key: str | None) -> Stage:
        return model_stage(corpus, None, model, trained_from=key, **recorded_steering(guides, meaning))

    def from_earlier(training: Rows, plan: Plan, size: CorpusSize) -> Trained:
        from sparklda.training.warm_start import carried_counts, train_again

        counts = carried_counts(earlier, workspace, model)
        trained = train_again(counts, training, plan, size, workspace.scratch)
        return replace(trained, support=tuple(each.support for each in earlier.topics(1)))

    # The model may have replaced the one that it was trained from, and then the same command is done.
    repeated = stage_from(earlier.manifest.settings.get("trained_from"))
    stage = repeated if workspace.finished(repeated) == earlier.manifest else stage_from(earlier.manifest.key)
    if not workspace.finished(stage):
        workspace.require_lease()
        keeper = keeper_of(workspace / stage.name) or workspace.root
        write_names(keeper, read_names(keeper) | earlier.names)
    refine = refinement(workspace, stage, Choice(meaning), earlier)
    return ensure_model(
        workspace, stage, model, trainer=from_earlier, earlier=earlier, guides=guides, refine=refine
    )


def carried(
    workspace: Workspace, earlier: StoredModel, config: Config
) -> tuple[ModelConfig, list[Guide], Meaning | None]:
    """The earlier model's number of topics goes on, and so do its guides, beside any that are given now."""
    model = replace(config.model, topics=earlier.manifest.settings["topics"])
    meaning = carried_meaning(earlier.manifest, config.meaning)
    guides = _guides(workspace, config, meaning, earlier.manifest.facts.get("guides", []))
    _require_room(len(guides), model.topics)
    return model, guides, meaning


def _guides(
    workspace: Workspace, config: Config, meaning: Meaning | None, before: Sequence[dict[str, Any]] = ()
) -> list[Guide]:
    listed = {each["name"]: each["words"] for each in before} | dict(config.steering.guide or ())
    if not listed:
        return []
    vocabulary = workspace.require("vocabulary")
    terms = (workspace / "vocabulary").read_small(schemas.VOCABULARY, ["term"])["term"].combine_chunks()
    reader = TextReader(workspace_rules(workspace, vocabulary.settings, vocabulary.inputs), terms)
    for name, words in listed.items():
        if isinstance(words, str):
            listed[name] = _words_for(
                f"{name}. {words}" if words.strip() else name, workspace, reader, meaning
            )
    return read_guides(listed, reader)


def _words_for(
    description: str, workspace: Workspace, reader: TextReader, meaning: Meaning | None
) -> list[str]:
    """Of the vocabulary: those nearest to it in meaning, or without an embedder its own."""
    vocabulary = (workspace / "vocabulary").read_small(schemas.VOCABULARY)
    words, own = vocabulary["word"].to_pylist(), set(reader.word_ids([description])[0].as_py())
    if not (meaning and meaning.embedder):
        return sorted(words[each] for each in own)
    name = ensure_word_vectors(workspace, meaning.embedder).name
    common = as_matrix((workspace / name).read_small(schemas.WORD_VECTORS)["vector"])
    rare = sorted(each for each in own if each >= len(common))
    vectors = load_embedder(meaning.embedder).embed([description, *(words[each] for each in rare)])
    word_ids = np.array([*range(len(common)), *rare])
    shares = (
        vocabulary["documents"].to_numpy()[word_ids] / workspace.require("corpus").facts["train_articles"]
    )
    nearest = nearest_words(vectors[0], np.vstack([common, vectors[1:]]), shares)
    return sorted(words[each] for each in word_ids[nearest])


def recorded_steering(guides: Sequence[Guide], meaning: Meaning | None) -> dict[str, Any]:
    listed = {"guide": [[guide.name, list(guide.words)] for guide in guides]} if guides else {}
    return listed | ({"meaning": asdict(meaning)} if meaning else {})


def warn_of_guides(model: Manifest) -> None:
    for guide in model.facts.get("guides", []):
        if unknown := ", ".join(guide["unknown_words"]):
            cause = "They are absent, or rare, or stop words; --keep-words keeps those that occur"
            log.warning(
                "the guide %r has words outside the vocabulary: %s. %s", guide["name"], unknown, cause
            )
        strays = ", ".join(guide.get("stray_words", []))
        if guide["topic"] is None:
            log.warning(
                "the text does not support the guide %r: with no known word it has no topic", guide["name"]
            )
        elif not guide["is_supported"]:
            cause = (
                "very little text has its words"
                if guide["is_scarce"]
                else f"{strays} are on different subjects"
            )
            log.warning(
                "the text does not support the guide %r: %s. Distrust topic %d",
                guide["name"],
                cause,
                guide["topic"],
            )
        elif strays:
            log.warning(
                "in the guide %r, these are on another subject than the rest: %s", guide["name"], strays
            )
