import pytest

from sparklda.cli.arguments import parse_arguments
from sparklda.config import load_config
from sparklda.errors import ConfigError


def config_of(*flags):
    return parse_arguments(["train", "input", "--out", "out", *flags])[1]


def test_flags_win_over_the_file_and_the_file_over_defaults(tmp_path):
    path = tmp_path / "settings.toml"
    path.write_text(
        'topics = 7\nrate = 1\nphrases = true\nmin-df = 3\n[spark]\ndriver.memory = "3g"\n"spark.a" = true\n'
    )
    config = config_of(
        "--config", str(path), "--topics", "9", "--no-phrases", "--spark", "spark.b=x=y", "--seed", "4"
    )
    assert (config.model.topics, config.summary.rate, config.corpus.min_df, config.corpus.test_share) == (
        9,
        1.0,
        3,
        0.1,
    )
    assert not config.corpus.phrases
    assert config.summary.seed == config.model.seed == 4
    assert config.run.spark == {"spark.driver.memory": "3g", "spark.a": "true", "spark.b": "x=y"}


def test_words_come_from_lists_and_from_files(tmp_path):
    (tmp_path / "words").write_text("\ufeffthree\r\nfour\r\n", "utf-8")
    config = config_of("--stop-words", "one,two", "--stop-words", f"@{tmp_path / 'words'}")
    assert config.corpus.stop_words == ("one", "two", "three", "four")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rate": 0}, "rate is 0; use a number above 0 and at most 1"),
        ({"rate": 7}, "rate is 7"),
        ({"rate": float("nan")}, "rate is nan"),
        ({"topics": 1}, "topics is 1; use an integer from 2"),
        ({"topics": True}, "topics is True"),
        ({"topics": "5"}, "topics is '5'"),
        ({"alpha": 0}, "alpha is 0"),
        ({"test_share": 1}, "test_share is 1"),
        ({"engine": "vb"}, "use one of gibbs, mllib-online, mllib-em"),
        ({"name": "../elsewhere"}, "name is '../elsewhere'"),
        ({"encoding": "hex"}, "encoding is 'hex'"),
        ({"stop_words": "one"}, "use a list of words"),
        ({"topcs": 5}, "unknown setting 'topcs'; did you mean topics?"),
        ({"model": {"topics": 5}}, "settings go at the top level"),
    ],
)
def test_a_wrong_setting_is_named_with_what_is_allowed(settings, message):
    with pytest.raises(ConfigError) as refusal:
        load_config(settings)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    "flags",
    [
        ["--topic", "5"],
        ["--topics", "many"],
        ["--config", "absent.toml"],
        ["--spark", "x"],
        ["--stop-words", "list.txt"],
    ],
)
def test_a_wrong_flag_is_a_config_error(flags):
    with pytest.raises(ConfigError, match=flags[1] if flags[0] != "--topic" else "--topic"):
        config_of(*flags)
