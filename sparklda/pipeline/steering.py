"""What `train` and `refresh` make of --topics auto, --guide and --from."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sparklda import schemas
from sparklda.config import Config, ModelConfig
from sparklda.config.steering import AUTO
from sparklda.errors import ConfigError
from sparklda.files.folder import Folder
from sparklda.progress import log
from sparklda.rows import Rows
from sparklda.stages.model import ensure_model, model_stage
from sparklda.stages.topic_count import ensure_topic_count
from sparklda.store.manifest import Manifest
from sparklda.store.models import PublishedModel, StoredModel
from sparklda.store.names import keeper_of, read_names, write_names
from sparklda.store.text_rules import workspace_rules
from sparklda.store.workspace import Stage, Workspace
from sparklda.text.text_model import TextReader
from sparklda.training.guides import Guide, read_guides
from sparklda.training.plan import CorpusSize, Plan, Trained


def require_steerable(config: Config, earlier: StoredModel | None = None) -> None:
    """Before any work."""
    model, given = config.model, config.steering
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
    guides, model = _guides(workspace, config), config.model
    if config.steering.topics == AUTO:
        count = ensure_topic_count(workspace, corpus, model.seed)
        model = replace(model, topics=max(count.facts["chosen"], len(guides) + 1))
    if model.topics > corpus.facts["train_articles"]:
        log.warning(
            "there are more topics than training articles, so many will be alike; pass fewer --topics"
        )
    stage = model_stage(corpus, summaries, model, **recorded_guides(guides))
    return ensure_model(workspace, stage, model, guides=guides, replaces=replaces)


def train_on(workspace: Workspace, corpus: Manifest, earlier: StoredModel, config: Config) -> PublishedModel:
    """From the earlier model's topics, which keep their numbers, their uids and their names."""
    model, guides = carried(workspace, earlier, config)

    def stage_from(key: str | None) -> Stage:
        return model_stage(corpus, None, model, trained_from=key, **recorded_guides(guides))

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
    return ensure_model(workspace, stage, model, trainer=from_earlier, earlier=earlier, guides=guides)


def carried(workspace: Workspace, earlier: StoredModel, config: Config) -> tuple[ModelConfig, list[Guide]]:
    """The earlier model's number of topics goes on, and so do its guides, beside any that are given now."""
    model = replace(config.model, topics=earlier.manifest.settings["topics"])
    guides = _guides(workspace, config, earlier.manifest.facts.get("guides", []))
    _require_room(len(guides), model.topics)
    return model, guides


def _guides(workspace: Workspace, config: Config, before: Sequence[dict[str, Any]] = ()) -> list[Guide]:
    listed = {each["name"]: each["words"] for each in before} | dict(config.steering.guide or ())
    if not listed:
        return []
    vocabulary = workspace.require("vocabulary")
    terms = (workspace / "vocabulary").read_small(schemas.VOCABULARY, ["term"])["term"].combine_chunks()
    return read_guides(
        listed, TextReader(workspace_rules(workspace, vocabulary.settings, vocabulary.inputs), terms)
    )


def recorded_guides(guides: Sequence[Guide]) -> dict[str, Any]:
    return {"guide": [[guide.name, list(guide.words)] for guide in guides]} if guides else {}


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
