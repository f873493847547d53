"""The columns of every stored table. docs/tables.md says which of them are public."""

import pyarrow as pa

# The values of the corpus's `split`.
TRAIN, TEST = "train", "test"
# The values of the `change` of an article.
ADDED, CHANGED, REMOVED = "added", "changed", "removed"
# The column that marks a text that is unlike a model's corpus.
IS_UNLIKE = "is_unlike_corpus"

_INTS = pa.list_(pa.int32())
_FLOATS = pa.list_(pa.float32())
_TEXTS = pa.list_(pa.string())

# The user's own columns follow these, and so does `revision`, whose type is the user's too.
ARTICLES = pa.schema(
    {
        "id": pa.string(),
        "title": pa.string(),
        "language": pa.string(),
        "text": pa.string(),
        "url": pa.string(),
    }
)
# How a manifest names the type that the user's ids had.
ID_TYPES = {
    pa.int8(): "tinyint",
    pa.int16(): "smallint",
    pa.int32(): "int",
    pa.int64(): "bigint",
    pa.float32(): "float",
    pa.float64(): "double",
    pa.date32(): "date",
    pa.string(): "string",
}
SKIPPED = pa.schema({"id": pa.string(), "title": pa.string(), "reason": pa.string()})
SENTENCES = pa.schema(
    {
        "id": pa.string(),
        "spans": pa.list_(_INTS),
        # A copy of the text: summarizing then needs no join, which would shuffle the whole corpus.
        "prose": pa.string(),
        "words": pa.string(),
        "keys": pa.list_(pa.int64()),
    }
)
REPEATED = pa.schema({"sentence": pa.string(), "documents": pa.int64(), "key": pa.int64()})
COPIES = pa.schema({"id": pa.string(), "original": pa.string(), "copies": pa.int64()})
# Words are known by a hash.
USAGE = pa.schema({"word": pa.int64(), "weight": pa.float32()})
PHRASES = pa.schema({"phrase": pa.string(), "count": pa.int64(), "npmi": pa.float64()})
VOCABULARY = pa.schema(
    {
        "word_id": pa.int32(),
        "word": pa.string(),
        "term": pa.string(),
        "count": pa.int64(),
        "documents": pa.int64(),
    }
)
CORPUS = pa.schema(
    {
        "id": pa.string(),
        "split": pa.string(),
        "word_ids": _INTS,
        "sentence_lengths": _INTS,
        "unknown_tokens": pa.int32(),
    }
)
SUMMARIES = pa.schema(
    {
        "id": pa.string(),
        "summarizer": pa.string(),
        "rate": pa.float64(),
        "rate_unit": pa.string(),
        "seed": pa.int64(),
        "sentences": _TEXTS,
        "positions": _INTS,
    }
)
TOPICS = pa.schema(
    {
        "topic": pa.int32(),
        "topic_uid": pa.string(),
        "is_new": pa.bool_(),
        "alpha": pa.float64(),
        "beta": pa.float64(),
        "tokens": pa.float64(),
        "support": pa.float64(),
        "top_words": _TEXTS,
        "probabilities": pa.list_(pa.float32()),
        # The signature that the topic had when its uid was new.
        "first_words": _TEXTS,
        "first_weights": pa.list_(pa.float32()),
    }
)
EMBEDDINGS = pa.schema({"id": pa.string(), "vector": _FLOATS})
WORD_VECTORS = pa.schema({"word": pa.string(), "vector": _FLOATS})
CUES = pa.schema({"hash": pa.int64(), "weight": pa.float32(), "logits": _FLOATS})
DIMENSIONS = pa.schema({"logits": _FLOATS})
TOP_ARTICLES = pa.schema(
    {"topic": pa.int32(), "rank": pa.int32(), "id": pa.string(), "title": pa.string(), "share": pa.float32()}
)
OPENINGS = pa.schema({"id": pa.string(), "opening": pa.string()})
DESCRIPTIONS = pa.schema(
    {
        "topic": pa.int32(),
        "automatic_name": pa.string(),
        "phrases": _TEXTS,
        "npmi": pa.float64(),
        "exclusivity": pa.float64(),
        "is_filler": pa.bool_(),
        "twin": pa.int32(),
        "name_documents": pa.int32(),
    }
)
SUBJECTS = pa.schema({"topic": pa.int32(), "automatic_subject": pa.string(), "subject_documents": pa.int32()})
TOPIC_SUMMARIES = pa.schema(
    {"topic": pa.int32(), "rank": pa.int32(), "id": pa.string(), "position": pa.int32(), "text": pa.string()}
)
SENTIMENT = pa.schema({"id": pa.string(), "sentiment": pa.float32()})
TOPIC_SENTIMENT = pa.schema({"topic": pa.int32(), "sentiment": pa.float64()})
TOPIC_COUNT = pa.schema({"topics": pa.int32(), "perplexity": pa.float64(), "gain": pa.float64()})

NAMES = pa.schema(
    {"topic_uid": pa.string(), "name": pa.string(), "is_hidden": pa.bool_()}
    | dict.fromkeys(["subject", "llm_name", "llm_subject", "description", "subject_description"], pa.string())
    | dict.fromkeys(["llm_question", "llm_subject_question", "made_subject"], pa.string())
)
MIXTURES = pa.schema(
    {
        "id": pa.string(),
        "mixture": pa.list_(pa.float32()),
        "top_topic": pa.int32(),
        "tokens": pa.int32(),
        "status": pa.string(),
    }
)
SCORES = pa.schema(
    dict.fromkeys(
        [
            *("perplexity", "npmi", "diversity", "js_paper", "js_mean"),
            *("perplexity_own_vocabulary", "unigram_perplexity", "unknown_share"),
        ],
        pa.float64(),
    )
)
METRICS = pa.schema(
    {
        "corpus": pa.string(),
        "model": pa.string(),
        "language": pa.string(),
        "engine": pa.string(),
        "summarizer": pa.string(),
        "rate": pa.float64(),
        "rate_unit": pa.string(),
        "topics": pa.int32(),
        "iterations": pa.int32(),
        "finish_passes": pa.int32(),
        "alpha": pa.float64(),
        "beta": pa.float64(),
        "learn_priors": pa.bool_(),
        "seed": pa.int64(),
        "control_for": pa.string(),
        "sketch_tokens": pa.int64(),
        "sketch_sampled": pa.bool_(),
        "summarize_seconds": pa.float64(),
        "train_seconds": pa.float64(),
        "summarize_core_seconds": pa.float64(),
        "train_core_seconds": pa.float64(),
        **dict(zip(SCORES.names, SCORES.types, strict=True)),
        "stale": pa.bool_(),
    }
)
SUMMARY_SCORES = pa.schema(
    {"tokens": pa.int64(), "js_words_bits": pa.float64(), "js_pairs_bits": pa.float64()}
)
FAILURES = pa.schema(dict.fromkeys(["corpus", "model", "error"], pa.string()))


def _like_metrics(*names: str) -> dict[str, pa.DataType]:
    return {name: METRICS.field(name).type for name in names}


def _numbers(*names: str) -> dict[str, pa.DataType]:
    return dict.fromkeys(names, pa.float64())


_CORPUS = _like_metrics("corpus", "language")
_PROTOCOL = _CORPUS | _like_metrics("engine", "iterations")
_PERPLEXITIES = _numbers("perplexity", "perplexity_own_vocabulary", "npmi")
_DIVERGENCES = _numbers("js_paper", "js_mean")
_SETTING = (
    _PROTOCOL
    | _like_metrics("summarizer", "rate", "rate_unit", "topics", "finish_passes", "control_for", "model")
    | {"setting": pa.string(), "command": pa.string(), "seeds": pa.int32()}
    | _numbers("sketch_tokens", "summarize_core_seconds", "train_core_seconds", "core_seconds", "diversity")
    | _PERPLEXITIES
    | _DIVERGENCES
    | _numbers("core_seconds_sd", "perplexity_sd", "npmi_sd")
)
_STUDY_COLUMNS = {
    "settings": _SETTING,
    "answers": _SETTING
    | {"is_within_margins": pa.bool_(), "baseline": pa.string()}
    | _numbers("perplexity_gap", "npmi_gap", "baseline_core_seconds", "time_saved"),
    "table_1": _CORPUS | dict.fromkeys(["articles", "words", "unique_words", "sentences"], pa.int64()),
    "table_2": _CORPUS | _numbers("words", "unique_words", "sentences"),
    "table_3": _PROTOCOL | _like_metrics("topics", "train_core_seconds"),
    "table_4": _PROTOCOL
    | _like_metrics("summarizer", "topics", "train_core_seconds")
    | _numbers("core_seconds", "time_saved", "time_saved_with_summarizing"),
    "figure_5": _PROTOCOL | _like_metrics("summarizer", "topics") | _PERPLEXITIES,
    "figure_6": _PROTOCOL | _like_metrics("summarizer", "rate") | _PERPLEXITIES,
    "figure_7": _PROTOCOL | _like_metrics("summarizer", "topics") | _DIVERGENCES,
    "figure_8": _PROTOCOL | _like_metrics("summarizer", "rate") | _DIVERGENCES,
    "summary_quality": _like_metrics("corpus", "summarizer", "rate", "rate_unit", "seed")
    | _numbers("token_share", "js_words_bits", "js_pairs_bits", "summarize_core_seconds"),
}
STUDY = {name: pa.schema(columns) for name, columns in _STUDY_COLUMNS.items()}
# The hash of the text that an id has now and had before, or 0.
EDITS = pa.schema({"id": pa.string(), "now": pa.int64(), "before": pa.int64()})
CHANGES = pa.schema({"id": pa.string(), "change": pa.string()})
COMMON_WORDS = pa.schema({"word": pa.string(), "share": pa.float64(), "share_of_kept": pa.float64()})
DRIFT = pa.schema(
    {
        "topic": pa.int32(),
        "topic_uid": pa.string(),
        "previous_topic_uid": pa.string(),
        "is_new": pa.bool_(),
        "share": pa.float64(),
        "previous_share": pa.float64(),
        "js_divergence_bits": pa.float64(),
        **dict.fromkeys(["words", "words_gained", "words_lost"], _TEXTS),
    }
)
_PAIR = {"a": pa.string(), "b": pa.string()}
COMPARISON = {
    "verdicts": pa.schema(_PAIR | {"outcome": pa.string(), "message": pa.string(), "p_value": pa.float64()}),
    "sentences": pa.schema(
        _PAIR
        | {"side": pa.string(), "rank": pa.int32(), "document": pa.string(), "title": pa.string()}
        | {"position": pa.int32(), "text": pa.string(), "score": pa.float64()}
    ),
    "words": pa.schema(
        _PAIR
        | {"side": pa.string(), "rank": pa.int32(), "word": pa.string(), "score": pa.float64()}
        | dict.fromkeys(["count", "other_count", "documents", "other_documents"], pa.int64())
    ),
    "topics": pa.schema(
        _PAIR | {"trend": pa.string(), "words": _TEXTS, "share_a": pa.float64(), "share_b": pa.float64()}
    ),
}


def only(schema: pa.Schema, *names: str) -> pa.Schema:
    return pa.schema([schema.field(name) for name in names])


def extended(schema: pa.Schema, **columns: pa.DataType) -> pa.Schema:
    return pa.schema([*schema, *columns.items()])
