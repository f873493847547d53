import re
import unicodedata
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest

from sparklda.errors import ConfigError
from sparklda.text.languages import RULES_VERSION, Language
from sparklda.text.terms import TermRules, read_terms, read_tokens
from sparklda.text.words import is_word, sentence_keys

SLACK = "Deploy :white_check_mark: <#C024BE7LR|general> <https://example.org/a|release notes>"


def keys_of(words):
    return np.frombuffer(sentence_keys(words, 3), "<i8").tolist()


def terms(text, language="en", version=RULES_VERSION, **settings):
    rules = TermRules(language=Language.of(language, version), **settings)
    words = rules.language.article_words(text, rules.language.sentence_spans(text))
    batch = read_terms(pa.array([words]), pa.array([keys_of(words)]), rules)
    return rules.terms(batch.spellings).take(batch.tokens).to_pylist()


@pytest.mark.parametrize(
    "text", ["l'île", "l’île", "L’ÎLE", unicodedata.normalize("NFD", "l'île"), "î\u00adle", "&icirc;le"]
)
def test_spellings_that_readers_cannot_tell_apart_are_one_word(text):
    assert terms(text, "fr") == ["île"]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("es", "el año y el ano del trabajo", "año ano trabajo"),
        ("fr", "l'état de l'électroencéphalographie jusqu'ici", "état électroencéphalographie"),
        ("en", "The computer's ﬁrst world", "computer first world"),
        ("en", "The of and.", ""),
        ("en", "My 255W, an mp3 and 3,000.50 of 1999", "255w mp3"),
        ("en", "Read https://example.org/a_b?x=word&y=1, or WWW.example.com/page today", "read today"),
        ("en", "Write first.last+tag@mail.example.org or example.com/help soon", "write soon"),
        (
            "en",
            "fish &amp; chips&nbsp;&mdash; &amp;quot;hot&amp;quot; &#39;salt&#x27; &bogus;",
            "fish chips hot salt",
        ),
        ("en", 'good<br />film <a href="x">link</a>', "good film link"),
        ("en", "They won't say we've won; it doesn’t matter", "say won matter"),
        ("en", "well-known snake_case 👍️ Brand™", "known snake case brand"),
        ("en", "\x1b[1;32mPassed\x1b[0m tests", "passed tests"),
        ("hi", "हिन्दी भाषा।", "हिन्दी भाषा"),
        ("el", "ΟΔΟΣ οδος", "οδος οδος"),
        ("en", "Paper_x0009_jam_x000D_", "paper jam"),
        ("en", "bit.ly/3xYzAb exemple.fr/meteo", ""),
        ("en", "Use node.js or client/server.It helps", "use node js client server helps"),
        ("en", "@airline my bag is lost, @help_desk2", "bag lost"),
        ("en", "C++ and C# beat C", "c++ c# beat"),
        ("fr", "Aujourd’hui, l’histoire de la presqu’île", "histoire presqu'île"),
        ("it", "Lo stato è stato diviso", "stato diviso"),
        ("tr", "Ankara'da Irmak İzmir", "ankara ırmak izmir"),
        ("ru", "Ла́дога и Ладога, ёж и еж", "ладога ладога еж еж"),
        ("ru", "В 2015 году 40-летний пекарь ждал год", "пекарь ждал год"),
        ("ar", "الكتاب الـــكتاب الكتابُ", "الكتاب الكتاب الكتاب"),
        ("he", "סֵפֶר ספר צה״ל", 'ספר ספר צה"ל'),
        ("ko", "강 물 산 도시", "강 물 산 도시"),
        ("en", ".@airline oven", "oven"),
        ("ko", "AI를 개발했다", "ai 개발"),
        ("ko", "학생들이 학교에서 책을 읽었다", "학생 학교 책 읽다"),
        ("zh", "我们的城市有一条河。", "城市 河"),
        ("zh", "我們的圖書館在學校裡面。", "圖書館 學校"),
        ("ja", "猫が学校の本を読んだ。The End", "猫 学校 本 読む end"),
        ("th", "แมวนอนบนโต๊ะ", "แมว นอน โต๊ะ"),
        ("en", "a" * 61 + " fits", "fits"),
        ("en", SLACK, "deploy general release notes"),
        ("en", "<!here> <@U024BE7LH|ann> <:blob:1234> <#5678> :wave::skin-tone-2: lunch:thumbs_up:", "lunch"),
        ("en", "std::vector::size at 10:30:45, key:value:pair", "std vector size key value pair"),
        ("en", "im sure it doesnt load and i cant pay", "sure load pay"),
        ("en", "It wasn′t, didn`t, isn‘t, doesn\ufffdt and won t load", "load"),
        ("en", "3️⃣Stir 👨‍👩‍👧Family ℹ️Note 🏳️‍flag bake#️⃣", "stir family note flag bake"),
        ("hi", "क्\u200dषमा", "क्\u200dषमा"),
        ("en", "R&D, AT&T; Q&amp;A and salt&pepper", "r&d at&t q&a salt pepper"),
        ("en", "Wi-Fi, e-mail, H-1B, COVID‑19, USB-C, sci-fi", "wi-fi e-mail h-1b covid-19 usb-c sci-fi"),
        ("en", "long-term, end-to-end, rent-a-car, A-Z, 1990-95", "long term end end rent car"),
        ("fr", "Est-ce un e-mail ? Y a-t-il un four ?", "e-mail four"),
        ("de", "Die E-Mail der EU-Kommission", "e-mail eu kommission"),
        ("en", "Call codice_12 with formula_3, a formula", "call formula"),
    ],
)
def test_what_counts_as_a_word(language, text, expected):
    assert terms(text, language) == expected.split()


@pytest.mark.parametrize("seed", range(20))
def test_any_text_gives_a_line_a_sentence_and_the_words_that_is_word_accepts(seed):
    pieces = [
        "Otter",
        " ",
        " ",
        ". ",
        "\n",
        "&#10;",
        "é",
        "7",
        "_",
        "|",
        "\u2028",
        "ﷺ",
        "@",
        "www.",
        "'",
        "<b>",
        "\r",
        "ǅ",
    ]
    text = "".join(np.random.default_rng(seed).choice(pieces, 200))
    spans = Language.of("xx").sentence_spans(text)
    words = Language.of("xx").article_words(text, spans)
    assert len(words.split("\n")) == len(spans) == len(keys_of(words))
    assert terms(text, "xx") == [token for token in words.split() if is_word(token)]


def test_stop_words_can_be_added_and_overridden():
    assert terms("The IT team uses C daily", stop_words=("Daily",), keep_words=("IT", "c")) == [
        "it",
        "team",
        "uses",
        "c",
    ]


def test_stems_and_lemmas_merge_forms_and_a_users_stop_word_covers_them():
    assert terms("Mice running runs", word_form="lemma") == ["mouse", "run", "run"]
    assert terms("Connected connections wade", word_form="stem", stop_words=("wading",)) == [
        "connect",
        "connect",
    ]


@pytest.mark.parametrize("word_form", ["plain", "stem", "lemma"])
@pytest.mark.parametrize("language", ["en", "fr", "es"])
def test_punctuation_adds_and_removes_no_term(language, word_form):
    random, words = np.random.default_rng(0), ["Pianos", "255W", "radios", "trains"]
    for marks in random.choice([". ", ", ", " (", "!\n", " - ", "_", " ... ", "” "], size=(20, len(words))):
        text = "".join(word + mark for word, mark in zip(words, marks, strict=True))
        assert terms(text, language, word_form=word_form) == terms(
            " ".join(words), language, word_form=word_form
        )


def test_a_phrase_is_joined_only_where_its_words_are_adjacent():
    text = "Battery life saver. A battery, life. Battery of life. New battery. Life saver."
    assert terms(text, phrases=("battery_life", "life_saver")) == (
        ["battery_life", "saver", "battery", "life", "battery", "life", "new", "battery", "life_saver"]
    )


def test_repeated_sentences_are_dropped_unless_nothing_else_is_left():
    repeated = tuple(keys_of(" ".join(Language.of("en").tokens("Ticket 12 received, thanks!"))))
    assert terms("Ticket 9041 received: thanks. Printer jams.", repeated_keys=repeated) == ["printer", "jams"]
    assert terms("Ticket 7 received, thanks!", repeated_keys=repeated) == ["ticket", "received", "thanks"]


def test_a_word_form_that_the_language_lacks_is_refused():
    with pytest.raises(ConfigError, match="no stemmer"):
        terms("Mèo ngủ", "vi", word_form="stem")


def test_an_entry_of_several_tokens_is_stopped_or_kept_as_a_whole():
    text = "Customer service lost a customer. Service in covid-19 times, C++ and 19 covid tests."
    assert terms(text, stop_words=("customer service",), keep_words=("c++", "COVID-19")) == [
        "lost",
        "customer",
        "service",
        "covid-19",
        "times",
        "c++",
        "covid",
        "tests",
    ]


def test_an_expression_does_not_reach_across_sentences():
    assert terms("A happy customer. Service is quick.", stop_words=("customer service",)) == [
        "happy",
        "customer",
        "service",
        "quick",
    ]


@pytest.mark.parametrize(
    ("language", "text", "settings", "expected"),
    [
        ("en", "@airline bit.ly/3xYzAb _x0009_ C++", {}, "airline bit ly 3xyzab x0009"),
        ("en", "A customer of our service", {"stop_words": ("customer service",)}, ""),
        ("fr", "Aujourd’hui, la presqu’île", {}, "aujourd hui presqu île"),
        ("de", "Wir haben Zeit", {}, "wir haben zeit"),
        ("tr", "Ankara'da Irmak", {}, "ankara da irmak"),
        ("ko", "강 물 산 도시", {}, "도시"),
    ],
)
def test_the_first_rules_keep_their_words(language, text, settings, expected):
    assert terms(text, language, version=1, **settings) == expected.split()


def test_the_second_rules_keep_their_words():
    expected = "deploy white check mark c024be7lr general notes im wasn wi fi 1b codice"
    assert terms(f"{SLACK} im wasn′t R&D Wi-Fi H-1B codice_12", version=2) == expected.split()


@pytest.mark.parametrize("version", [1, 2, 3])
def test_sentences_get_the_same_words_together_as_alone(version):
    random, language = np.random.default_rng(version), Language.of("en", version)
    pieces = [
        "do",
        "n't",
        " ",
        "É",
        "ΟΣ",
        "ﷺ",
        "<b",
        ">",
        "www.",
        "a",
        "@",
        ".com",
        "&amp;",
        "'ll",
        "\0",
        *("-", ":", "&", "7", "\u200d", "\u20e3"),
        "\u0301",
    ]
    sentences = ["".join(random.choice(pieces, 8)) for _ in range(500)]
    assert language.sentence_words(sentences) == [language.sentence_words([each])[0] for each in sentences]


def test_a_run_of_combining_marks_is_no_word_and_hides_none():
    assert terms("otter a" + "\u0301\u0323" * 200_000 + " weir") == ["otter", "weir"]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("kernel_bytes", [0, 2**30], ids=["kernel", "arrow"])
def test_tokens_are_those_that_a_regular_expression_finds(seed, kernel_bytes, monkeypatch):
    monkeypatch.setattr("sparklda.text.terms._BYTES_WORTH_A_KERNEL", kernel_bytes)
    random = np.random.default_rng(seed)
    pieces = [
        " ",
        "  ",
        "\n",
        "a",
        "b",
        "é",
        "語",
        "exactly8",
        "longer_than_sixteen_bytes",
        *map(str, range(400)),
    ]
    odds = np.array([300, 30, 60, 60, 60, 20, 20, 20, 20, *[1] * 400])
    texts = ["".join(random.choice(pieces, random.integers(60), p=odds / odds.sum())) for _ in range(80)]
    found = read_tokens(pa.array(["cut off", *texts])[1:], None, TermRules(language=Language.of("en")))
    tokens = found.spellings.take(found.tokens).to_pylist()
    sentences = [tokens[start:end] for start, end in pairwise(found.sentence_offsets)]
    assert [sentences[start:end] for start, end in pairwise(found.article_offsets)] == [
        [re.split(" +", line) for line in text.split("\n")] for text in texts
    ]
    assert found.spellings.to_pylist() == list(dict.fromkeys(tokens))
