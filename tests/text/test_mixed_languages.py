"""A corpus in several languages: finding them, and reading each text by its own."""

import json
import pickle
import re
import sys

import numpy as np
import pandas as pd
import pytest

import sparklda
from sparklda.text.detection.minorities import other_languages
from sparklda.text.encoding import split_texts, word_uses
from sparklda.text.languages import Language
from sparklda.text.segmenters import segmenter
from sparklda.text.terms import TermRules, read_terms
from tests.commands.test_real_text import SUBJECTS, as_file, texts_in
from tests.corpora import write_json_lines
from tests.text.test_languages import SAMPLES, TITLES

MIXED = Language.of("en").with_others(["de", "zh", "vi"])
SMALL = {"topics": 4, "iterations": 20, "max_df": 1.0, "keep_repeated": True}


def terms_of(texts, language=MIXED, **settings):
    rules, split = TermRules(language=language, **settings), split_texts(texts, language)
    read = read_terms(split["words"], split["keys"], rules)
    terms = read.terms(rules).take(read.tokens).to_numpy(zero_copy_only=False)
    return [" ".join(each) for each in np.split(terms, read.sentence_offsets[read.article_offsets[1:-1]])]


def test_a_function_word_of_one_language_stays_a_word_of_another():
    texts = [
        "The men die in the war with a hat.",
        "Die Fähre war alt, und man hat sie verkauft.",
        "我们的城市有一条河。",
    ]
    assert terms_of(texts) == ["men die war hat", "fähre alt verkauft", "城市 河"]


def test_a_quoted_sentence_loses_the_function_words_of_both():
    text = "We have asked them about the ferry, and this is what they said. Die Fähre ist nicht da, if so."
    assert terms_of([text]) == ["asked ferry said fähre"]
    assert terms_of(["Wir haben das Lied With You auf der Fähre gehört."]) == ["lied fähre gehört"]


def test_forms_phrases_and_the_users_words_follow_each_texts_language():
    texts = ["The houses are by the rivers.", "Die Häuser sind an den Flüssen.", SAMPLES["vi"]["sentence"]]
    assert terms_of(texts, word_form="stem") == ["hous river", "haus fluss", terms_of(texts)[2]]
    assert terms_of(texts[:2], keep_words=("sind",), stop_words=("flüssen",)) == [
        "houses rivers",
        "häuser sind",
    ]
    assert terms_of(["Das sind die alten Häuser."], word_form="stem", phrases=("alten_häuser",)) == [
        "alt_haus"
    ]


@pytest.mark.parametrize("seed", range(3))
def test_a_text_gets_the_terms_that_its_language_alone_gives_it(seed):
    codes = np.random.default_rng(seed).choice(list(MIXED.by_code), 12)
    texts = [SAMPLES[code]["sentence"] for code in codes]
    alone = [terms_of([text], Language.of(code))[0] for text, code in zip(texts, codes, strict=True)]
    assert terms_of([*texts, "", "12"]) == [*alone, "", ""]


def test_short_texts_stay_among_the_corpuss_languages_and_lean_to_the_main_one():
    texts = [
        *TITLES,
        "ok",
        "404",
        "Cold War",
        "Rechnung fehlt",
        "Passwort vergessen",
        "打印机",
        "iPhone 打印机坏了",
    ]
    assert [each.code for each in MIXED.of_texts(texts)] == [*["en"] * 6, "de", "de", "zh", "zh"]


def test_the_tag_of_a_language_is_no_word():
    assert word_uses(split_texts(["Die Fähre ist da"], MIXED)["words"])["word"].to_pylist() == [
        "die",
        "fähre",
        "ist",
        "da",
    ]


@pytest.mark.parametrize(
    ("main", "counts", "expected"),
    [
        ("en", {"de": 2}, ["de"]),
        ("en", {"de": 1}, []),
        ("de", {"en": 5, "ru": 2}, ["en", "ru"]),
        ("es", {"pt": 3}, ["pt"]),
        ("ru", {"uk": 3}, ["uk"]),
    ],
)
def test_a_few_texts_in_another_language_are_found(main, counts, expected):
    texts = [
        SAMPLES[code]["sentence"] for code, count in ({main: 200} | counts).items() for _ in range(count)
    ]
    assert other_languages(texts, main) == expected


def test_the_other_languages_are_stored_too():
    assert pickle.loads(pickle.dumps(Language.restore(json.loads(json.dumps(MIXED.stored()))))) == MIXED


@pytest.mark.parametrize("n_german", [120, 13])
def test_no_function_word_is_in_a_topic_and_new_texts_are_read_alike(run, cli, tmp_path, n_german):
    source = as_file(tmp_path / "in.jsonl", texts := texts_in("en", 300) + texts_in("de", n_german))
    run("train", [source], tmp_path / "out", **SMALL)
    model = sparklda.load_model(folder := tmp_path / "out/models/default")
    assert set(model.vocabulary) == set(" ".join(SUBJECTS["en"] + SUBJECTS["de"]).split())
    articles = pd.read_parquet(tmp_path / "out/articles")
    assert (articles.language == "de").tolist() == (articles.id.astype(int) >= 300).tolist()

    labelled = [{"id": 1, "text": texts[-1], "language": "de"}, {"id": 2, "text": texts[0], "language": "en"}]
    cli("infer", folder, write_json_lines(tmp_path / "new.jsonl", labelled), "--out", tmp_path / "new")
    inferred = pd.read_parquet(tmp_path / "new/mixtures").sort_values("id")
    own = pd.read_parquet(folder / "mixtures").set_index("id").loc[[str(len(texts) - 1), "0"]]
    np.testing.assert_allclose(np.stack(inferred.mixture), np.stack(own.mixture), atol=1e-6)


def test_a_column_of_several_languages_is_read_and_a_named_language_reads_every_text(run, tmp_path):
    rows = [{"text": text, "language": code} for code in ("de", "en") for text in texts_in(code, 10)]
    rows += [{"text": "Teig", "language": "de"}, {"text": "Oven", "language": "unknown"}]
    facts = run("ingest", [write_json_lines(tmp_path / "a.jsonl", rows)], tmp_path / "a").facts
    assert (facts["language"], facts["skipped"], facts["warning"]) == ("de", {}, None)
    assert list(Language.restore(facts["text_rules"]).by_code) == ["de", "en"]
    source = as_file(tmp_path / "b.jsonl", [row["text"] for row in rows])
    assert "others" not in run("ingest", [source], tmp_path / "b", language="en").facts["text_rules"]


def test_a_language_that_arrives_later_is_taken_up_by_a_refresh(cli, tmp_path):
    settings = [
        "--topics",
        2,
        "--iterations",
        20,
        "--max-df",
        1,
        "--keep-repeated",
        "--out",
        tmp_path / "out",
    ]
    for date, n_german in ("2024-01-01", 0), ("2024-02-01", 16):
        source = as_file(tmp_path / "in.jsonl", texts_in("en", 100) + texts_in("de", n_german))
        cli("refresh", source, "--snapshot", date, "--min-df", 1, *settings)
    (last,) = (tmp_path / "out/snapshots").glob("*2024-02-01")
    assert set(pd.read_parquet(last / "vocabulary").word) == set(
        " ".join(SUBJECTS["en"] + SUBJECTS["de"]).split()
    )


def test_a_few_chinese_texts_are_measured_by_their_characters(run, tmp_path):
    texts = texts_in("en", 30) + [text.replace(" ", "") for text in texts_in("zh", 3)] + ["谢谢你"]
    facts = run("ingest", [as_file(tmp_path / "in.jsonl", texts)], tmp_path / "out", min_words=10).facts
    assert facts["skipped"] == {"too_short": 1}


def test_without_their_segmenter_they_get_a_warning_and_stop_nothing(run, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "rjieba", None)
    segmenter.cache_clear()
    source = as_file(tmp_path / "in.jsonl", texts_in("en", 30) + texts_in("zh", 3))
    warning = run("ingest", [source], tmp_path / "out").facts["warning"]
    assert "3 in zh" in warning
    assert ".[languages]" in warning


def test_the_lines_of_one_file_have_their_own_languages(run, tmp_path):
    (tmp_path / "in.txt").write_text("\n".join(texts_in("en", 40) + texts_in("de", 10)), "utf-8")
    run("ingest", [tmp_path / "in.txt"], tmp_path / "out", split="lines")
    assert pd.read_parquet(tmp_path / "out/articles").language.value_counts().to_dict() == {
        "en": 40,
        "de": 10,
    }


def test_function_words_do_not_set_mixed_sets_apart():
    a, b = texts_in("en", 40)[::2] + texts_in("de", 20)[::2], texts_in("en", 40)[1::2]
    words = re.findall(r'"word": "(\w+)"', json.dumps(sparklda.compare(a, b)))
    assert "teig" in words
    assert not {"wir", "das", "und"} & set(words)
