"""models/NAME/: the topics, with all that reading a new text needs."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from sparklda import schemas
from sparklda.config import ModelConfig, SummaryConfig, recorded
from sparklda.files.folder import Folder
from sparklda.lda.topic_model import TopicModel
from sparklda.rows import NewScratch, Rows
from sparklda.store.manifest import Manifest, fingerprint
from sparklda.store.models import PublishedModel, StoredModel, write_topics
from sparklda.store.text_rules import RULE_TABLES, language_of
from sparklda.store.workspace import Stage, Workspace
from sparklda.summarizers import essential
from sparklda.training.guides import Guide
from sparklda.training.plan import CorpusSize, Plan, Trained, make_plan

Trainer = Callable[[Rows, Plan, CorpusSize], Trained]


def model_stage(corpus: Manifest, summaries: Manifest | None, config: ModelConfig, **more: Any) -> Stage:
    """Without summaries, the sketch takes the full text. `more` is whatever else the model depends on."""
    summary = summaries.settings if summaries else recorded(essential(SummaryConfig(summarizer="full")))
    label = f"training {config.name} ({config.engine}, {config.topics} topics)"
    inputs = [corpus, summaries] if summaries else [corpus]
    return Stage(f"models/{config.name}", label, 2, summary | recorded(config) | more, inputs)


def ensure_model(
    workspace: Workspace,
    stage: Stage,
    config: ModelConfig,
    *,
    trainer: Trainer | None = None,
    earlier: StoredModel | None = None,
    guides: Sequence[Guide] = (),
    is_alone: bool = True,
) -> PublishedModel:
    """By default it is sketched and finished. Beside other models, its time is its core seconds."""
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
        training = workspace.read("corpus", schemas.CORPUS).where("split", schemas.TRAIN)
        with workspace.runner.clock() as clock:
            started = time.perf_counter()
            trained = (trainer or from_sketch)(training, plan, size)
            trained, verdicts = _steered(trained, guides, earlier, training, plan, size, workspace.scratch)
            seconds = time.perf_counter() - started
        core_seconds = trained.task_seconds or clock.seconds
        were = earlier.topics(1) if earlier else []
        about = _about_topics(trained, stage.manifest().key, [topic.topic_uid for topic in were])
        model = TopicModel.from_counts(*trained.counts[:3])
        write_topics(staged, model, words["word"], about)
        (staged / "vocabulary").write_small(words, schemas.VOCABULARY)
        articles = workspace.require("articles")
        return {
            "language": corpus.facts["language"],
            "text": _keep_text_rules(workspace, staged),
            "text_column": articles.settings["text_column"],
            "articles_key": articles.key,
            "alpha": round(float(trained.counts.alpha.mean()), 12),
            "beta": trained.counts.beta,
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
                None if each.topic in trained.new_topics else each.automatic_name for each in were
            ],
        }

    return PublishedModel(workspace / stage.name, workspace.ensure(stage, build))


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


def _about_topics(trained: Trained, key: str, earlier_uids: Sequence[str]) -> dict[str, list[Any]]:
    is_new = [topic in trained.new_topics for topic in range(len(trained.counts.alpha))]
    uids = [
        earlier_uids[topic] if earlier_uids and not new else fingerprint(key, topic)
        for topic, new in enumerate(is_new)
    ]
    return {"topic_uid": uids, "is_new": is_new, "support": list(trained.support) or [None] * len(uids)}


def _keep_text_rules(workspace: Workspace, staged: Folder) -> dict[str, Any]:
    """Copy what turns raw text into word ids into the model, and return the settings that go with it."""
    words = workspace.require("vocabulary")
    for name in words.inputs:
        (staged / name).write_small((workspace / name).read_small(RULE_TABLES[name]), RULE_TABLES[name])
    return words.settings | words.facts | {"text_rules": language_of(workspace).stored()}
