"""From a document's sentences to its tone, from -1 for displeased to 1 for pleased."""

import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from threading import Lock
from typing import Any, Protocol

import numpy as np

from sparklda.config.sentiment import LEXICON
from sparklda.embeddings import Embedder, UnavailableError, load_embedder
from sparklda.errors import InputError
from sparklda.text.languages import Language

# A long document is judged by this many of its sentences, evenly spaced, and a long sentence by its opening.
_MOST_SENTENCES, _MOST_CHARACTERS = 12, 600
# A plainly pleased sentence has about 1.5 from the two measures together, and then gets 0.7.
_SCALE = 0.6
_CLASSIFIER_TOKENS = 256


class Scorer(Protocol):
    """It can be pickled into a task."""

    def scores(self, documents: Sequence[Sequence[str]]) -> np.ndarray:
        """Each document is one sentence or more."""


def load_scorer(model: str | None, language: str) -> Scorer:
    if model not in (None, LEXICON):
        _classifier(model)
        return ClassifierScorer(str(model))
    if language != "en":
        raise InputError(
            f"--sentiment knows only English, and the text is in {language!r}; "
            "name a classifier that knows that language with --sentiment-model"
        )
    try:
        return SentenceScorer(None if model else load_embedder())
    except UnavailableError as error:
        raise InputError(f"{error}; --sentiment-model {LEXICON} needs no download") from error


def tones(texts: Sequence[str], language: Language, scorer: Scorer) -> np.ndarray:
    """Of texts that are cleaned already."""

    def sentences(text: str) -> list[str]:
        spans = language.sentence_spans(text) or [(0, len(text))]
        places = np.linspace(0, len(spans) - 1, min(len(spans), _MOST_SENTENCES)).round().astype(int)
        return [text[slice(*spans[place])][:_MOST_CHARACTERS] for place in places]

    return scorer.scores(list(map(sentences, texts))) if texts else np.zeros(0)


class SentenceScorer:
    """The mean over sentences of VADER's score (Hutto & Gilbert 2014) plus the embedding's place on an axis.

    The axis runs from displeased to pleased example sentences. VADER knows words of feeling and negation,
    and the embedder knows that "it broke in a week" is a complaint.
    """

    def __init__(self, embedder: Embedder | None) -> None:
        self._embedder = embedder
        if embedder:
            examples = tomllib.loads((files(__package__) / "data" / "en.toml").read_text("utf-8"))
            pleased, displeased = (
                embedder.embed(each).mean(axis=0) for each in zip(*examples["pairs"], strict=True)
            )
            self._axis = 2 * (pleased - displeased) / np.square(pleased - displeased).sum()
            self._zero = embedder.embed(examples["neutral"]).mean(axis=0)

    def scores(self, documents: Sequence[Sequence[str]]) -> np.ndarray:
        sentences = [sentence for document in documents for sentence in document]
        values = np.array([_vader().polarity_scores(sentence)["compound"] for sentence in sentences])
        if self._embedder:
            values += np.einsum("sd,d->s", self._embedder.embed(sentences) - self._zero, self._axis)
        lengths = np.array(list(map(len, documents)))
        means = np.add.reduceat(values, lengths.cumsum() - lengths) / lengths
        return np.asarray(np.tanh(_SCALE * means) if self._embedder else means)


@cache
def _vader() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()


class ClassifierScorer:
    """The mean of a classifier's labels, weighted by their probabilities. Each task loads it by its name."""

    def __init__(self, model: str) -> None:
        self._model = model

    def scores(self, documents: Sequence[Sequence[str]]) -> np.ndarray:
        classify, values, lock = _classifier(self._model)
        with lock:  # PyTorch has threads of its own, and its tokenizer cannot be shared among ours.
            found = classify(
                list(map(" ".join, documents)), top_k=None, truncation=True, max_length=_CLASSIFIER_TOKENS
            )
        return np.array([sum(values[each["label"]] * each["score"] for each in labels) for labels in found])


@cache
def _classifier(model: str) -> tuple[Any, dict[str, float], Lock]:
    if not (find_spec("transformers") and find_spec("torch")):
        raise InputError(f"to run {model}, pip install '.[transformers]' in a clone of sparklda")
    from transformers import pipeline

    try:
        classify = pipeline("text-classification", model, trust_remote_code=False)
    except Exception as error:  # The hub and the runtime have no common class of error.
        raise InputError(
            f"{model} cannot be loaded as a classifier: {str(error).strip().splitlines()[0]}"
        ) from error
    return classify, label_values(list(classify.model.config.id2label.values()), model), Lock()


def label_values(labels: Sequence[str], model: str) -> dict[str, float]:
    """From -1 to 1, for labels such as "Very Negative", "neutral", "POS" and "4 stars"."""

    def rank(label: str) -> float | None:
        *_, last = words = label.lower().replace("_", " ").split() or [""]
        if last.startswith("star") and words[0].isdecimal():
            return int(words[0])
        sign = {"neg": -1, "neu": 0, "pos": 1}.get(last[:3])
        return None if sign is None else sign * (2 if "very" in words else 1)

    ranks = [each for each in map(rank, labels) if each is not None]
    if len(ranks) < len(labels) or len(set(ranks)) < 2:
        raise InputError(f"{model} is no classifier of tone: its labels are {', '.join(labels[:8])}")
    return dict(zip(labels, np.interp(ranks, [min(ranks), max(ranks)], [-1, 1]).tolist(), strict=True))
