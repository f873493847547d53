"""Extractive summarizers: one method a file, each a function from an article to the positions it keeps."""

from collections.abc import Callable

import numpy as np

from sparklda.config import SummaryConfig
from sparklda.summarizers import artex, auto, first, full, random
from sparklda.summarizers.article import Article
from sparklda.text.languages import Language

Summarizer = Callable[[Article, SummaryConfig], np.ndarray]

SUMMARIZERS: dict[str, Summarizer] = {
    "auto": auto.summarize,
    "first": first.summarize,
    "random": random.summarize,
    "artex": artex.summarize,
    "full": full.summarize,
}


def summarize_text(id_: str, text: str, language: Language, config: SummaryConfig) -> dict[int, str]:
    """The sentences kept of a raw text, by position."""
    text = language.prose(text)
    (language,) = language.of_texts([text])
    spans = language.sentence_spans(text)
    article = Article(
        id=id_,
        language=language,
        text=text,
        n_sentences=len(spans),
        words=language.article_words(text, spans),
    )
    return {
        position: text[slice(*spans[position])]
        for position in SUMMARIZERS[config.summarizer](article, config).tolist()
    }


def needs_words(config: SummaryConfig) -> bool:
    """Whether Article.words is read. Leaving it out halves what Spark moves."""
    return config.summarizer == "artex" or config.rate_unit == "tokens"


def essential(config: SummaryConfig) -> SummaryConfig:
    """The setting without what its method ignores, so that equal summaries are made once."""
    if config.summarizer == "full":
        return SummaryConfig(summarizer="full", rate=1.0)
    seed = config.seed if config.summarizer == "random" else 0
    return SummaryConfig(
        summarizer=config.summarizer, rate=config.rate, rate_unit=config.rate_unit, seed=seed
    )


__all__ = ["SUMMARIZERS", "Article", "essential", "needs_words", "summarize_text"]
