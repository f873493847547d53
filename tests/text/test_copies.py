"""Near copies, templates and placeholders."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

import sparklda
from sparklda import schemas
from sparklda.config import RunConfig
from sparklda.rows import no_scratch
from sparklda.stages.text.copies import candidate_pairs, linked_groups, verified_links
from sparklda.text.copies.placeholders import is_placeholder
from sparklda.text.encoding import split_texts
from sparklda.text.languages import RULES_VERSION, Language
from sparklda.text.terms import TermRules
from tests.corpora import planted_articles, write_json_lines

RULES = TermRules(language=Language.of("en"))
WORDS = [
    first + second + third
    for first in "bdfgklmnpr"
    for second in ("al", "en", "ir", "ot", "ux")
    for third in ("ba", "dee", "fi", "go", "ku", "ly")
]
NAMES = [f"{first.title()} {last.title()}" for first, last in zip(WORDS[:60], WORDS[100:160], strict=True)]
DISCLAIMER = (
    "This message is confidential and meant solely for the named recipient. Any review, copying "
    "or distribution by other parties is strictly forbidden. Please notify the sender and destroy the "
    "original if received in error. "
    "Opinions expressed belong to the author, and the company accepts no liability for viruses or damage."
)


@pytest.fixture(scope="module")
def embedded(new_session):
    with new_session(RunConfig(runner="embedded")) as session:
        yield session.runner()


def groups_of(texts, runner, scratch=no_scratch):
    """The sets of the places of texts that are copies of each other."""
    columns = split_texts(texts, RULES.language) | {
        "id": [f"{n:04}" for n in range(len(texts))],
        "prose": texts,
    }
    rows = runner.rows(pa.table(columns).select(schemas.SENTENCES.names).cast(schemas.SENTENCES))
    links = verified_links(candidate_pairs(rows, RULES, scratch), rows, RULES, scratch)
    found = linked_groups(links, scratch).collect().to_pandas()
    return {frozenset(map(int, group.id)) for _, group in found.groupby("original")}


def sentences(random, count):
    return ["The {} of {} {} is with a {} {}.".format(*random.choice(WORDS, 5)) for _ in range(count)]


@pytest.mark.parametrize("seed", range(3))
def test_edited_reposts_are_found_and_nothing_else(embedded, seed):
    random = np.random.default_rng(seed)
    originals = [sentences(random, 6) for _ in range(100)]
    edits = [
        lambda own: ["RT @someone:", *own, "https://example.org/a"],
        lambda own: [*own[:2], *sentences(random, 1), *own[3:]],
        lambda own: [own[1], own[0], *own[2:]],
        lambda own: own[:-1],
        lambda own: [each.replace(" is with ", " is zebra ") for each in own[:3]] + own[3:],
    ]
    texts = [" ".join(own) for own in originals + [edits[n % 5](originals[n]) for n in range(20)]]
    assert groups_of(texts, embedded) == {frozenset({n, 100 + n}) for n in range(20)}


@pytest.mark.parametrize(
    "template",
    [
        "Hi {}, your order has shipped and should arrive within three business days",
        "{} has joined the channel",
        "I urge you to protect the wetlands. They shelter rare birds and keep our towns from flooding.\n{}",
    ],
)
def test_a_template_is_one_group_whatever_name_is_in_it(embedded, template):
    (group,) = groups_of([*map(template.format, NAMES), *sentences(np.random.default_rng(0), 50)], embedded)
    assert group <= set(range(60))
    assert len(group) >= 57


def test_spark_finds_the_same_groups(embedded, new_session, tmp_path):
    texts = [f"{name} has joined the channel" for name in NAMES] + sentences(np.random.default_rng(0), 5) * 2
    with (
        new_session(RunConfig(runner="spark")) as session,
        session.workspace(session.locate(tmp_path)) as out,
    ):
        assert groups_of(texts, session.runner(), out.scratch) == (expected := groups_of(texts, embedded))
    assert len(expected) == 6


@pytest.mark.parametrize(
    "texts",
    [
        [f"My {a} will not {b}. {DISCLAIMER}" for a, b in zip(WORDS[:40], WORDS[50:90], strict=True)],
        [f"How do I {word} my credit card?" for word in WORDS[:40]],
        ["The card is working.", "The card is not working."],
        [" ".join(f"w{number}" for number in range(first, first + 10)) for first in range(0, 200, 10)],
        [each["text"] for each in planted_articles(30, sentences=60)],
    ],
    ids=["one disclaimer", "one question", "a denial", "codes", "few words"],
)
def test_different_texts_in_one_frame_are_no_copies(embedded, texts):
    assert groups_of(texts, embedded) == set()


@pytest.mark.parametrize("seed", range(3))
def test_groups_are_scipys_connected_components(embedded, seed):
    first, second = np.random.default_rng(seed).choice(400, (2, 80))
    links = pa.table({"id": first.astype(str), "other": second.astype(str)}).filter(first != second)
    found = linked_groups(embedded.rows(links), no_scratch).collect().to_pandas()
    graph = sparse.coo_array((np.ones(80), (first, second)), (400, 400))
    expected = found.id.groupby(sparse.csgraph.connected_components(graph)[1][found.id.astype(int)])
    assert found.original.tolist() == expected.transform("min").tolist()
    assert found.copies.tolist() == expected.transform("size").tolist()


def test_a_template_counts_once_in_training_and_each_of_its_rows_gets_a_topic(run, tmp_path):
    template = "Dear {}, your parcel left our warehouse and the courier brings it tomorrow morning"
    rows = planted_articles(60) + [{"id": name, "text": template.format(name)} for name in NAMES[:38]]
    run(
        "train",
        [write_json_lines(tmp_path / "in.jsonl", rows)],
        out := tmp_path / "out",
        topics=3,
        iterations=20,
    )
    copies = pd.read_parquet(out / "copies")
    assert (set(copies.id), set(copies.original)) == (set(NAMES[:38]), {min(NAMES[:38])})
    words = pd.read_parquet(out / "vocabulary").set_index("word")["count"]
    topics = pd.read_parquet(out / "models/default/topics")
    assert words["parcel"] == 1
    assert topics.tokens.sum() == pytest.approx(words.sum(), rel=0.01)
    assert not any("parcel" in each[:10] for each in topics.top_words)
    assert pd.read_parquet(out / "models/default/mixtures").status.tolist() == ["ok"] * 98


def test_copies_of_a_few_texts_are_all_trained_on(run, tmp_path):
    rows = [
        {"id": n, "text": ["Oven, dough and yeast.", "Ferry, reef and anchor."][n % 2]} for n in range(40)
    ]
    run("train", [write_json_lines(tmp_path / "in.jsonl", rows)], tmp_path / "out", topics=2, iterations=20)
    assert set(pd.read_parquet(tmp_path / "out/vocabulary")["count"]) == {20}


@pytest.mark.parametrize(
    "text",
    [
        "<Media omitted>",
        "[No abstract available]",
        "[deleted]",
        "<Medien ausgeschlossen>",
        "\u200eimage omitted",
        "This message was deleted.",
        "(no subject)",
    ],
)
def test_placeholders(text):
    assert is_placeholder(text, RULES_VERSION)
    assert not is_placeholder(text, 2)


@pytest.mark.parametrize(
    "text", ["[Bug] The oven is cold", "['oven', 'cold']", "No abstract art for me", "[a] or [b]"]
)
def test_texts_that_are_no_placeholders(text):
    assert not is_placeholder(text, RULES_VERSION)


def test_a_placeholder_is_in_no_topic():
    texts = [each["text"] + " The media came." * (n < 9) for n, each in enumerate(planted_articles(60))]
    model = sparklda.fit(texts + ["<Media omitted>", "[No abstract available]"] * 15, topics=3, iterations=20)
    assert not {"omitted", "abstract"} & set(model.vocabulary)
    assert model.infer(["<Media omitted>", "The media"])["top_topic"].ge(0).tolist() == [False, True]


def test_short_texts_are_copies_by_their_function_words_too(embedded):
    texts = [
        "Why is it that my parcel has not been at the door in all this time",
        "Why is it that my parcel has not been at the door in all this rain",
        "Is my parcel at the door",
        "Is my parcel at the gate",
    ]
    assert list(map(sorted, groups_of(texts, embedded))) == [[0, 1]]
