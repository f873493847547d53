"""The part of a model's table of topics by words that the page needs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from sparklda.lda.topic_model import top_word_ids
from sparklda.report.details.top_entries import largest_cells, rounded
from sparklda.store.models import STORED_TOP_WORDS

_SHOWN_WORDS = 20
# The stops of the relevance slider.
_WEIGHTS = np.linspace(0, 1, 11, dtype=np.float32)[:, None]
_TOPICS_A_WORD, _LEAST_SHARE = 6, 0.03


def word_details(
    words: pa.ChunkedArray,
    probabilities: np.ndarray,
    shares: np.ndarray,
    n_common: int,
    sayable: Sequence[Sequence[str]] | None,
) -> dict[str, Any]:
    """The commonest words, and any that a slider can show; or on a private page, the `sayable` ones."""
    overall = shares @ probabilities
    if sayable is not None:
        tops = np.sort(top_word_ids(probabilities, STORED_TOP_WORDS))
        sliders = [
            ids[np.isin(words.take(ids).to_pylist(), its)] for ids, its in zip(tops, sayable, strict=True)
        ]
        n_common = 0
    else:
        sliders = [slider_words(row, overall) for row in probabilities]
    kept = np.unique(np.concatenate([np.arange(min(n_common, len(words))), *sliders]))
    uses = probabilities.take(kept, axis=1).T * shares / overall[kept, None]
    for topic, ids in enumerate(sliders if sayable is not None else []):
        uses[~np.isin(kept, ids), topic] = 0
    return {
        "size": len(words),
        "shown": _SHOWN_WORDS,
        "words": words.take(kept).to_pylist(),
        "overall": rounded(overall[kept], 4),
        "uses": largest_cells(uses, _TOPICS_A_WORD, _LEAST_SHARE).as_lists(len(kept)),
        "sliders": [
            {"words": kept.searchsorted(ids).tolist(), "probabilities": rounded(row[ids], 6)}
            for ids, row in zip(sliders, probabilities, strict=True)
        ],
    }


def slider_words(probabilities: np.ndarray, overall: np.ndarray) -> np.ndarray:
    """The ids of a topic's words that lead at some stop of the slider (Sievert & Shirley 2014)."""
    count = min(_SHOWN_WORDS, len(probabilities))
    lifts = probabilities / overall
    (likeliest,) = top_word_ids(probabilities[None], count)
    # A word that is both less likely and less particular than all of those can never pass them.
    ids = np.flatnonzero(lifts >= lifts[likeliest].min())
    relevance = np.log(probabilities[ids]) - (1 - _WEIGHTS) * np.log(overall[ids])
    return np.asarray(ids[np.unique(top_word_ids(relevance, count))])
