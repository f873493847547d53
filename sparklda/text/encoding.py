"""From texts to sentences and words, and from those to word ids. Training and inference read alike."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda.lda.documents import Documents, offsets_of
from sparklda.text.copies.placeholders import is_placeholder
from sparklda.text.languages import Language
from sparklda.text.sentences import Span
from sparklda.text.terms import TermRules, read_terms
from sparklda.text.words import sentence_keys

# Enough sentences to spare the cost of each call, and few enough to stay in the processor's cache.
_AT_ONCE = 500


def split_texts(prose: Iterable[str], language: Language) -> dict[str, Any]:
    """The columns `spans`, `words` and `keys`, of texts that are cleaned already."""
    texts = list(prose)
    languages = language.of_texts(texts)
    spans = [own.sentence_spans(text) for own, text in zip(languages, texts, strict=True)]
    words, keys = [""] * len(texts), [b""] * len(texts)
    for code, own in language.by_code.items():
        numbers = [number for number, each in enumerate(languages) if each.code == code]
        tag = "" if code == language.code else f"{own.tag} "
        found = _words([texts[number] for number in numbers], [spans[number] for number in numbers], own)
        for number, its_words in zip(numbers, found, strict=True):
            words[number], keys[number] = tag + its_words, sentence_keys(its_words, own.version)
    flat = Documents.from_lists([list(chain.from_iterable(each)) for each in spans])
    pairs = pa.ListArray.from_arrays(np.arange(0, len(flat.word_ids) + 1, 2, dtype=np.int32), flat.word_ids)
    key_offsets = offsets_of(np.fromiter(map(len, keys), np.int64) // 8)
    return {
        "spans": pa.ListArray.from_arrays(flat.offsets // 2, pairs),
        "words": pa.array(words, pa.string()),
        "keys": pa.ListArray.from_arrays(key_offsets, np.frombuffer(b"".join(keys), "<i8")),
    }


def _words(texts: list[str], spans: list[list[Span]], language: Language) -> Iterator[str]:
    """For each text a line a sentence. Those of a placeholder are empty."""
    sentences = [text[start:end] for text, own in zip(texts, spans, strict=True) for start, end in own]
    groups = (sentences[first : first + _AT_ONCE] for first in range(0, len(sentences), _AT_ONCE))
    lines = chain.from_iterable(map(language.sentence_words, groups))
    for text, own in zip(texts, spans, strict=True):
        words = "\n".join(islice(lines, len(own)))
        yield "\n" * (len(own) - 1) if is_placeholder(text, language.version) else words


def encode_words(
    words: pa.Array, keys: pa.Array, rules: TermRules, terms: pa.Array, too_common: Sequence[str] = ()
) -> dict[str, pa.Array]:
    """The columns `word_ids`, `sentence_lengths`, `unknown_tokens` and `too_common`.

    `terms` is by word id. The last counts those unknown tokens whose terms are in the list of its name.
    """
    read = read_terms(words, keys, rules)
    read_as = read.terms(rules)
    common = np.flatnonzero(np.asarray(pc.is_in(read_as, pa.array(too_common, pa.string())))[read.tokens])
    # To index the whole vocabulary would take longer than all else that is done to one text.
    used = np.flatnonzero(pc.is_in(terms, read_as)).astype(np.int32)
    word_id_of = np.append(used, np.int32(-1))[
        pc.index_in(read_as, terms.take(used)).fill_null(-1).to_numpy()
    ]
    known = read.keep((word_id_of >= 0)[read.tokens])
    articles = Documents(word_id_of[known.tokens], known.sentence_offsets[known.article_offsets])
    return {
        "word_ids": articles.to_arrow(),
        "sentence_lengths": pa.ListArray.from_arrays(
            known.article_offsets, np.diff(known.sentence_offsets).astype(np.int32)
        ),
        "unknown_tokens": np.diff(read.sentence_offsets[read.article_offsets]) - articles.lengths,
        "too_common": np.diff(common.searchsorted(read.sentence_offsets[read.article_offsets])),
    }


def word_uses(words: pa.Array) -> pa.Table:
    """For each `article`, by its number, and each `word` in it, stop words too: the `count`."""
    split = pc.ascii_split_whitespace(words)
    tokens = pa.table({"article": pc.list_parent_indices(split), "word": split.flatten()})
    tokens = tokens.filter(pc.and_not(pc.not_equal(tokens["word"], ""), pc.starts_with(tokens["word"], "|")))
    counted = tokens.group_by(["article", "word"], use_threads=False).aggregate([([], "count_all")])
    return counted.rename_columns({"count_all": "count"})
