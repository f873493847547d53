"""models/NAME/: the topics, with all that reading a new text needs."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from sparklda import schemas
from sparklda.config import ModelConfig, SummaryConfig, recorded
from sparklda.errors import DamagedError
from sparklda.files.folder import Folder
from sparklda.lda.topic_model import TopicModel
from sparklda.lda.updating.signatures import Signature, signatures
from sparklda.progress import log
from sparklda.rows import NewScratch, Rows
from sparklda.store.integrity import require_whole
from sparklda.store.lineage import Predecessor
from sparklda.store.manifest import Manifest, fingerprint
from sparklda.store.models import PublishedModel, StoredModel, inputs_key, later_tables, without, write_topics
from sparklda.store.names import keeper_of
from sparklda.store.split import training_corpus
from sparklda.store.text_rules import RULE_TABLES, language_of
from sparklda.store.workspace import Stage, Workspace
from sparklda.summarizers import essential
from sparklda.training.guides import Guide
from sparklda.training.plan import CorpusSize, Plan, Trained, make_plan
from sparklda.training.usage import write_usage

Trainer = Callable[[Rows, Plan, CorpusSize], Trained]
# From a model of words, with its guided topics, to the final one and its facts. It may add tables.
Refine = Callable[
    [Trained, Mapping[int, Guide], Rows, Plan, CorpusSize, Folder], tuple[Trained, dict[str, Any]]
]

# It leaves a mixture within a hundredth of where the steps would end, on long and on short articles.
_INFERENCE_TOLERANCE = 0.003


def model_stage(corpus: Manifest, summaries: Manifest | None, config: ModelConfig, **more: Any) -> Stage:
    """Without summaries, the sketch takes the full text. `more` is whatever else the model depends on."""
    summary = summaries.settings if summaries else recorded(essential(SummaryConfig(summarizer="full")))
    label = f"training {config.name} ({config.engine}, {config.topics} topics)"
    inputs = [corpus, summaries] if summaries else [corpus]
    return Stage(f"models/{config.name}", label, 3, summary | recorded(config) | more, inputs)


def ensure_model(
    workspace: Workspace,
    stage: Stage,
    config: ModelConfig,
    *,
    trainer: Trainer | None = None,
    earlier: StoredModel | None = None,
    guides: Sequence[Guide] = (),
    replaces: Folder | None = None,
    refine: Refine | None = None,
    is_alone: bool = True,
) -> PublishedModel:
    """By default it is sketched and finished. Beside other models, its time is its core seconds.

    It takes over the names of the model that it `replaces`, by default the one in its folder.
    """
    corpus, *summaries = stage.inputs

    def from_sketch(training: Rows, plan: Plan, size: CorpusSize) -> Trained:
        from sparklda.training.train import train_model

        chosen = (
            workspace.read(summaries[0].name, schemas.SUMMARIES, ["id", "positions"]) if summaries else None
        )
        return train_model(training, chosen, plan, size, workspace.scratch)

    def build(staged: Folder) -> dict[str, Any]:
        words = (workspace / "vocabulary").read_small(schemas.VOCABULARY)
        size = CorpusSize(documents=corpus.facts["train_articles"], word_counts=words["count"].to_numpy())
        plan = make_plan(workspace.runner, config, size, is_alone=is_alone)
        training = training_corpus(workspace)
        workspace.runner.free_memory()
        with workspace.runner.clock() as clock:
            started = time.perf_counter()
            trained = (trainer or from_sketch)(training, plan, size)
            trained, verdicts = _steered(trained, guides, earlier, training, plan, size, workspace.scratch)
            guided = {verdicts[each.name]["topic"]: each for each in guides if each.name in verdicts}
            trained, refined = (
                refine(trained, guided, training, plan, size, staged) if refine else (trained, {})
            )
            seconds = time.perf_counter() - started + refined.get("embed_seconds", 0)
        core_seconds = (trained.task_seconds or clock.seconds) + refined.get("embed_core_seconds", 0)
        model, text = TopicModel.from_counts(*trained.counts[:3]), _keep_text_rules(workspace, staged)
        subjects = signatures(model.probabilities, words["word"])
        parent = Predecessor.of(earlier, text) if earlier else None
        about = _about_topics(trained, subjects, stage.manifest().key, parent)
        waiting = []
        if predecessor := parent or Predecessor.at(replaces or workspace / stage.name, text):
            workspace.require_lease()
            uids = about["topic_uid"]
            waiting = predecessor.pass_names(
                keeper_of(workspace / stage.name) or workspace.root,
                dict(zip(uids, subjects, strict=True)),
                {uids[verdict["topic"]]: name for name, verdict in verdicts.items()},
                keeps_uids=parent is not None,
            )
        write_topics(staged, model, words["word"], about)
        (staged / "vocabulary").write_small(words, schemas.VOCABULARY)
        articles = workspace.require("articles")
        return {
            "language": corpus.facts["language"],
            "text": text,
            "usage_limits": write_usage(workspace, staged),
            "given": workspace.require("vocabulary").settings
            | articles.settings
            | {"inputs_key": inputs_key(articles.facts["inputs"])},
            "text_column": articles.settings["text_column"],
            "articles_key": articles.key,
            "alpha": round(float(trained.counts.alpha.mean()), 12),
            "beta": trained.counts.beta,
            "inference_tolerance": _INFERENCE_TOLERANCE,
            "learn_priors": plan.learn_priors,
            "sketches": trained.sketches,
            "iterations": trained.iterations,
            "finish_passes": trained.finish_passes,
            "finish_in": plan.finish_in if trained.finish_passes else None,
            "sketch_tokens": trained.sketch_tokens,
            "sketch_sampled": trained.sketch_sampled,
            "summarize_seconds": sum(each.seconds for each in summaries),
            "summarize_core_seconds": sum(each.facts["core_seconds"] for each in summaries),
            "train_seconds": seconds if is_alone else core_seconds,
            "train_core_seconds": core_seconds,
            "guides": [_about_guide(guide) | verdicts.get(guide.name, {}) for guide in guides],
            "earlier_names": [
                None if about["is_new"][each.topic] else each.automatic_name
                for each in (earlier.topics(1) if earlier else [])
            ],
            "earlier_subjects": earlier.automatic_subjects if earlier else [],
            "waiting_names": waiting,
            "embedder": None,
        } | refined

    manifest = workspace.ensure(stage, build)
    _remove_damaged(workspace, manifest)
    return PublishedModel(workspace / stage.name, manifest)


def _remove_damaged(workspace: Workspace, model: Manifest) -> None:
    """Building such a table again reads the model, which would refuse it."""
    for name in filter(workspace.manifest, later_tables(model)):
        try:
            require_whole(workspace / name)
        except DamagedError:
            log.warning("%s is damaged, so it is built again", (workspace / name).path)
            # The openings are made with the top articles, and all that describes topics with the subjects.
            for each in (name, f"{model.name}/top_articles", f"{model.name}/subjects"):
                workspace.remove(each)


def _steered(
    trained: Trained,
    guides: Sequence[Guide],
    earlier: StoredModel | None,
    training: Rows,
    plan: Plan,
    size: CorpusSize,
    scratch: NewScratch,
) -> tuple[Trained, dict[str, dict[str, Any]]]:
    if not (usable := [guide for guide in guides if guide.known]):
        return trained, {}
    from sparklda.training.steering import Earlier, steer

    before = None
    if earlier:
        spared = earlier.named | {each.topic for each in earlier.topics(1) if each.is_hidden}
        before = Earlier({name: topic for topic, name in earlier.guided.items()}, spared)
    return steer(trained, usable, before, training, plan, size, scratch)


def _about_guide(guide: Guide) -> dict[str, Any]:
    """As for one without a known word."""
    unknown = [word for word in guide.words if word not in guide.known]
    return {
        "name": guide.name,
        "words": guide.words,
        "unknown_words": unknown,
        "topic": None,
        "is_supported": False,
    }


def _about_topics(
    trained: Trained, subjects: list[Signature], key: str, parent: Predecessor | None
) -> dict[str, list[Any]]:
    """A topic keeps the uid that it had in the model that was trained on from, while it keeps its subject."""
    topics = range(len(subjects))
    new = {*trained.new_topics, *(parent.changed_subjects(subjects) if parent else ())}
    lines = [(fingerprint(key, topic), subjects[topic]) for topic in topics]
    if parent:
        were = zip(parent.uids, parent.first_signatures, strict=True)
        lines = [lines[topic] if topic in new else was for topic, was in enumerate(were)]
    return {
        "topic_uid": [uid for uid, _ in lines],
        "is_new": [topic in new for topic in topics],
        "support": [
            trained.support[topic] if trained.support and topic not in new else None for topic in topics
        ],
        "first_words": [list(first) for _, first in lines],
        "first_weights": [list(first.values()) for _, first in lines],
    }


def _keep_text_rules(workspace: Workspace, staged: Folder) -> dict[str, Any]:
    """Copy what turns raw text into word ids into the model, and return the settings that go with it."""
    words = workspace.require("vocabulary")
    for name in words.inputs:
        table = (workspace / name).read_small(RULE_TABLES[name])
        # A repeated sentence is known by its key, and its text stays in the workspace.
        (staged / name).write_small(without(table, "sentence") if name == "repeated" else table, table.schema)
    return words.settings | words.facts | {"text_rules": language_of(workspace).stored()}
