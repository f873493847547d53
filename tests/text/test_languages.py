"""Each language's stop list and stemmer, and telling one language from another."""

import json
import pickle
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import sparklda.text
from sparklda.errors import ConfigError, InputError
from sparklda.text.detection import count_languages, languages_of, likeliest_language
from sparklda.text.languages import Language, language_code, language_warning, require_spaces
from sparklda.text.rules import rules_code
from sparklda.text.segmenters import segmenter
from sparklda.text.word_forms import lemmatizer, stemmer

SAMPLES = tomllib.loads((Path(__file__).parent / "languages.toml").read_text("utf-8"))
TITLES = ["Oven door hinge replacement", "Fan noise after firmware update", "Printer driver setup error"]


def content_words(text, language):
    return [
        each for each in language.tokens(text) if language.is_word(each) and each not in language.stop_words
    ]


def test_every_language_with_a_stop_list_has_samples():
    files = (Path(sparklda.text.__file__).parent / "data" / "v2").glob("??.toml")
    assert {path.stem for path in files if Language.of(path.stem).stop_words} | {"en"} == SAMPLES.keys()


@pytest.mark.parametrize("code", SAMPLES)
def test_content_words_survive_the_stop_list(code):
    language, words = Language.of(code), SAMPLES[code]["content"].split()
    assert [word for word in words if content_words(word, language) != [word.lower()]] == []


@pytest.mark.parametrize("code", SAMPLES)
def test_function_words_do_not(code):
    kept = content_words(SAMPLES[code]["sentence"], Language.of(code))
    assert len(kept) >= 5
    assert set(kept) & set(SAMPLES[code]["function"].split()) == set()


def test_a_sentence_tells_its_language():
    found = languages_of([sample["sentence"] for sample in SAMPLES.values()])
    assert list(map(rules_code, found)) == list(SAMPLES)


def test_a_short_text_is_placed_among_the_likely_languages():
    texts = ["Rechnung fehlt", "Invoice missing", "12"]
    assert languages_of(texts, likely=["en", "de"]) == ["de", "en", None]


def test_a_mixed_sample_is_counted():
    texts = [SAMPLES[code]["sentence"] for code in ["en"] * 16 + ["de"] * 3 + ["ja"]]
    assert count_languages([*texts, "12345", ""]) == {"en": 16, "de": 3, "ja": 1}


@pytest.mark.parametrize(
    ("texts", "code"),
    [
        (TITLES, "en"),
        (["Drucker druckt nicht", "Rechnung fehlt", "Passwort für das Konto", "Kein Zugang zum Netz"], "de"),
        (["打印机坏了", "发票丢失"], "zh"),
        ([f"<div style='color: red; font-size: 12px'>{SAMPLES['it']['sentence']}</div>"], "it"),
        (["NA", "NULL", "N/A", "Oven"], None),
        (["12 34", ""], None),
        ([], None),
    ],
)
def test_short_and_odd_texts(texts, code):
    assert likeliest_language(texts) == code


def test_english_loads_no_model_parser_or_dictionary():
    program = f"""
import sys
from sparklda.text.detection import likeliest_language
from sparklda.text.languages import Language
texts = {[SAMPLES["en"]["sentence"], *TITLES]}
assert Language.of(likeliest_language(texts)).prose(texts[0])
assert not {{"py3langid", "selectolax", "simplemma", "stopwordsiso", "nltk"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    ("code", "forms"),
    [("de", "häuser haus"), ("ru", "города городом"), ("pl", "miasta miastem"), ("ar", "الكتاب كتاب")],
)
def test_stems_merge_forms(code, forms):
    assert len(set(map(stemmer(code, 2), forms.split()))) == 1


def test_german_nouns_keep_their_lemmas():
    assert list(map(lemmatizer("de", 2), ["haus", "häuser", "film", "ging"])) == [
        "haus",
        "haus",
        "film",
        "gehen",
    ]
    assert lemmatizer("de", 1)("film") == "filmen"


def test_a_stored_language_keeps_its_own_stop_list_and_a_newer_one_is_refused():
    stored = json.loads(json.dumps(Language.of("de").stored()))
    assert pickle.loads(pickle.dumps(Language.restore(stored))) == Language.of("de")
    assert Language.restore(stored | {"stop_words": ["brot"]}).stop_words == {"brot"}
    with pytest.raises(InputError, match="newer sparklda"):
        Language.restore(stored | {"version": 99})


def test_labels():
    labels = ["EN", "fr-CA", "es_MX", "Spanish", "Deutsch", "zh-Hant", "Python", ""]
    assert list(map(language_code, labels)) == ["en", "fr", "es", "es", "de", "zh", None, None]


def test_text_in_another_language_gets_a_warning():
    assert "--language de" in language_warning(Language.of("en"), SAMPLES["de"]["sentence"])
    assert "no stop list" in language_warning(Language.of("sw"), "")
    assert language_warning(Language.of("fr"), SAMPLES["fr"]["sentence"]) is None
    assert language_warning(Language.of("en"), "\n".join(TITLES)) is None


@pytest.mark.parametrize(
    ("language", "sample", "message"),
    [
        (Language.of("bo"), "", "cannot find its words"),
        (Language.of("ja", 1), "", "cannot find its words"),
        (Language.of("en"), SAMPLES["ja"]["sentence"], "--language ja"),
    ],
    ids=["no segmenter", "first rules", "another script"],
)
def test_text_whose_words_cannot_be_found_is_refused(language, sample, message):
    with pytest.raises(InputError, match=message):
        require_spaces(language, sample)


def test_a_missing_segmenter_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "rjieba", None)
    segmenter.cache_clear()
    with pytest.raises(ConfigError, match=r"^[^\n]*pip install '\.\[languages\]'$"):
        require_spaces(Language.of("zh"))
