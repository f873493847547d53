"""Each stage's function, on both runners, against rows worked out by hand."""

import hashlib
from collections import Counter
from functools import reduce

import numpy as np
import pyarrow as pa
import pytest
from chispa import assert_df_equality
from pyspark.sql import functions as F

from sparklda import schemas
from sparklda.config import CorpusConfig, SummaryConfig
from sparklda.rows import columns_of
from sparklda.runners.spark.frames import for_spark
from sparklda.runners.spark.rows import SparkRows
from sparklda.schemas import extended
from sparklda.sources.judging import judge_records, sample_records
from sparklda.sources.records import REASON, RECORD
from sparklda.stages.text import phrases, repeated, vocabulary
from sparklda.stages.text.corpus import encode_corpus
from sparklda.stages.text.sentences import split_sentences
from sparklda.stages.text.summaries import summarize_articles
from sparklda.store.draws import id_hashes
from sparklda.store.split import is_held_out
from sparklda.text.languages import Language
from sparklda.text.terms import TermRules
from tests.corpora import planted_articles

ENGLISH = TermRules(language=Language.of("en"))


@pytest.fixture
def sentences_of(runner):
    def split(*texts, spread=False):
        table = pa.table({"id": [f"d{number}" for number in range(len(texts))], "text": texts})
        return split_sentences(runner.rows(table, spread=spread), ENGLISH.language)

    return split


def for_training(sentences):
    """As articles without copies, none of them held out."""
    added = {"split": "train", "stands_for": 1}
    return sentences.map(
        lambda batch: columns_of(batch) | {name: [value] * len(batch) for name, value in added.items()},
        schemas.extended(sentences.schema, split=pa.string(), stands_for=pa.int64()),
    )


def as_tuples(table):
    return [tuple(row.values()) for row in table.to_pylist()]


def assert_rows(rows, expected):
    if isinstance(rows, SparkRows):
        frame = rows.runner.spark.createDataFrame(expected, for_spark(rows.schema))
        assert_df_equality(rows.frame, frame, ignore_nullable=True, ignore_row_order=True)
    else:
        assert sorted(as_tuples(rows.collect())) == sorted(expected)


def test_spans_are_character_offsets(sentences_of):
    assert_rows(
        sentences_of("Café 🦦 shut. Otters swim.\nNo stop").select("id", "spans"),
        [("d0", [[0, 12], [13, 25], [26, 33]])],
    )


def test_summaries_hold_the_chosen_sentences_and_their_setting(sentences_of):
    config = SummaryConfig(summarizer="first", rate=0.5)
    assert_rows(
        summarize_articles(sentences_of("One. Two. Three.", "Only."), ENGLISH.language, config),
        [
            ("d0", "first", 0.5, "sentences", 0, ["One.", "Two."], [0, 1]),
            ("d1", "first", 0.5, "sentences", 0, ["Only."], [0]),
        ],
    )


def test_random_summaries_do_not_depend_on_the_parts(sentences_of):
    texts, config = [article["text"] for article in planted_articles(5)], SummaryConfig(summarizer="random")
    together, apart = (
        summarize_articles(sentences_of(*texts, spread=spread), ENGLISH.language, config)
        for spread in (False, True)
    )
    assert_rows(apart, as_tuples(together.collect()))


def test_the_split_follows_the_hash_of_the_id():
    ids = [f"é{number}" for number in range(300)]
    lots = np.array([int.from_bytes(hashlib.sha256(id_.encode()).digest()[:8]) / 2**64 for id_ in ids])
    for share in (0.0, 0.1, 0.5):
        assert np.array_equal(is_held_out(pa.array(ids), share), lots < share)


@pytest.mark.parametrize("salt", [0, 2**31 - 1, "sketch 3"])
def test_ids_hash_as_spark_hashes_them(spark, salt):
    ids = ["", "7", "é🦦", "an id that is longer than one block of thirty-two bytes"]
    hashed = spark.createDataFrame([(id_,) for id_ in ids], "id string").select(F.xxhash64("id", F.lit(salt)))
    assert id_hashes(pa.array(ids), salt).tolist() == [row[0] for row in hashed.collect()]


def test_a_stem_is_counted_once_an_article_and_shown_as_its_commonest_spelling(sentences_of):
    sentences = for_training(sentences_of("Ferries ferries ferry.", "The ferries wait.", "Waiting."))
    terms = vocabulary.count_terms(sentences, TermRules(language=ENGLISH.language, word_form="stem"))
    assert_rows(
        terms.select("term", "word", "count", "documents"),
        [("ferri", "ferries", 4, 2), ("wait", "wait", 2, 2)],
    )


@pytest.mark.parametrize("spread", [False, True])
def test_ties_at_the_cap_give_one_vocabulary_in_any_parts(sentences_of, spread):
    texts = "pike vole heron", "vole dace heron", "pike dace heron rare", "otter otter otter", "otter heron"
    terms = vocabulary.count_terms(for_training(sentences_of(*texts, spread=spread)), ENGLISH)
    chosen, _ = vocabulary.choose_vocabulary(
        terms, ENGLISH, CorpusConfig(min_df=2, max_df=0.6, max_words=3), 5
    )
    assert as_tuples(chosen.select(["word", "count", "documents"])) == [
        ("otter", 4, 2),
        ("dace", 2, 2),
        ("pike", 2, 2),
    ]


def test_the_corpus_keeps_reading_order_and_articles_without_words(sentences_of):
    sentences = sentences_of("Pike see voles. The. Voles flee pike.", "The of and.")
    corpus = encode_corpus(for_training(sentences), ENGLISH, pa.array(["voles", "pike"]), ["see"])
    assert_rows(
        corpus.select(*schemas.CORPUS.names, "too_common"),
        [("d0", "train", [1, 0, 0, 1], [2, 0, 2], 2, 1), ("d1", "train", [], [0], 0, 0)],
    )


def test_a_sentence_in_many_articles_is_found_whatever_its_numbers(sentences_of):
    texts = [f"{each['text']} It had 5{n} people. 19{n}." for n, each in enumerate(planted_articles(12, 1))]
    sentences = sentences_of(*texts, "Echo. " * 30)
    [found] = repeated.with_examples(repeated.repeated_keys(sentences, 13), sentences).to_pylist()
    assert found["sentence"] in [f"It had 5{n} people." for n in range(12)]
    assert found["documents"] == 12


def test_words_that_keep_together_become_a_phrase(sentences_of):
    texts = [f"{article['text']} Its battery life is poor, though." for article in planted_articles(15, 3)]
    chosen = phrases.choose_phrases(phrases.count_words_and_pairs(sentences_of(*texts), ENGLISH))
    assert as_tuples(chosen) == [("battery_life", 15, pytest.approx(1))]


def judged(runner, rows):
    records = [dict(zip(["id", "text", "stars"], row, strict=True)) for row in rows]
    table = pa.Table.from_pylist(records, extended(RECORD, stars=pa.int32()))
    halves = reduce(lambda first, second: first.union(second), map(runner.rows, [table[:1], table[1:]]))
    return judge_records(halves, ENGLISH.language, [], parts=2, id_name="id")


def test_every_record_is_kept_or_has_a_reason(runner):
    rows = [("a", "One two three", 1), ("a", "One two three", 1), ("b", " \n", 1), ("c", None, 1)]
    assert_rows(
        judged(runner, rows).select("id", REASON),
        [("a", "kept"), ("a", "duplicate"), ("b", "empty"), ("c", "empty")],
    )


def test_a_missing_id_comes_from_the_text_and_equal_texts_of_different_rows_stay_apart(runner):
    made = hashlib.sha256(b"Thanks").hexdigest()[:16]
    outcomes = (
        judged(runner, [(None, "Thanks", 1), ("", "Thanks", 2), (None, "Thanks", 2)]).collect().to_pylist()
    )
    assert {row["id"] for row in outcomes if row[REASON] == "kept"} == {made, f"{made}-2"}
    assert Counter(row[REASON] for row in outcomes) == {"kept": 2, "duplicate": 1}


def test_a_sample_is_the_articles_whose_ids_hash_lowest(runner):
    ids = np.array(list(map(str, range(1, 400))))
    records = judged(runner, [("0", "", 1), *((id_, "Text", 1) for id_ in ids.tolist())])
    for size, seed in [(150, 1), (1000, 0)]:
        drawn = sample_records(records, size, seed).where(REASON, "kept").collect()["id"].to_pylist()
        assert sorted(drawn) == sorted(ids[np.argsort(id_hashes(pa.array(ids), seed))[:size]])
