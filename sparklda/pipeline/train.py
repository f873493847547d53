"""`train`: from articles to a scored model."""

from contextlib import nullcontext

from sparklda.analysis.naming.descriptions import ensure_descriptions
from sparklda.analysis.sentiment.tables import ensure_sentiment, ensure_topic_sentiment
from sparklda.config import Config, CorpusConfig
from sparklda.pipeline.ingest import remove_outdated
from sparklda.pipeline.steering import train_afresh, train_on, warn_of_guides
from sparklda.progress import log
from sparklda.stages.mixtures import ensure_mixtures, own_mixtures
from sparklda.stages.scores import ensure_scores
from sparklda.stages.text.articles import require_documents
from sparklda.stages.text.copies import ensure_copies
from sparklda.stages.text.corpus import ensure_corpus
from sparklda.stages.text.phrases import ensure_phrases
from sparklda.stages.text.repeated import ensure_repeated
from sparklda.stages.text.sentences import ensure_sentences
from sparklda.stages.text.summaries import summaries_to_sketch
from sparklda.stages.text.vocabulary import ensure_vocabulary
from sparklda.stages.top_articles import ensure_top_articles
from sparklda.store.manifest import Manifest
from sparklda.store.models import PublishedModel, StoredModel
from sparklda.store.names import write_names
from sparklda.store.text_rules import word_settings, workspace_rules
from sparklda.store.workspace import Workspace
from sparklda.training.kernels import loading_kernels, training_kernels


def train(
    workspace: Workspace, articles: Manifest, config: Config, earlier: StoredModel | None = None
) -> PublishedModel:
    """With an `earlier` model there is no sketch: training goes on from its topics."""
    require_documents(articles)
    ensure_sentiment(workspace, articles, config.sentiment)
    will_train = workspace.published or not workspace.manifest(f"models/{config.model.name}")
    with loading_kernels(training_kernels(config.model)) if will_train else nullcontext():
        sentences = ensure_sentences(workspace, articles)
        corpus = encode(workspace, sentences, config.corpus)
        summaries = None if earlier else summaries_to_sketch(workspace, sentences, config.summary)
    if earlier:
        model = train_on(workspace, corpus, earlier, config)
    else:
        model = train_afresh(workspace, corpus, summaries, config)
    describe(workspace, model)
    if not workspace.published:
        log.info("everything is up to date")
    return model


def encode(workspace: Workspace, sentences: Manifest, config: CorpusConfig) -> Manifest:
    """From sentences to the corpus."""
    # Refuses a word form that the language lacks, before any work.
    rules = workspace_rules(workspace, word_settings(sentences.facts["language"], config), [])
    rules.term("word")
    if lost := [entry for entry in config.keep_words if not rules.language.tokens(entry)]:
        log.warning("%s cannot be kept: addresses, handles and signs are never words", ", ".join(lost))
    copies = ensure_copies(workspace, sentences, config) if sentences.facts.get("groups_copies") else None
    repeated = ensure_repeated(workspace, sentences, copies, config)
    phrases = [ensure_phrases(workspace, repeated, config)] if config.phrases else []
    corpus = ensure_corpus(workspace, ensure_vocabulary(workspace, [repeated, *phrases], config))
    remove_outdated(workspace)
    if corpus.facts["test_articles"] == 0 and config.test_share > 0:
        log.warning("there are too few articles to hold any out, so there is no perplexity")
    return corpus


def describe(workspace: Workspace, model: PublishedModel) -> None:
    """What a model says of its own corpus."""
    warn_of_guides(model.manifest)
    ensure_mixtures(workspace, model)
    ensure_top_articles(workspace, model, lambda: own_mixtures(workspace, model))
    ensure_scores(workspace, model)
    ensure_topic_sentiment(workspace, model)
    if workspace.is_writable:
        ensure_descriptions(workspace, model)
        write_names(model.folder, StoredModel.read(model.folder, shown_only=True).names)
