"""Letters on three subjects. Music rises over the years, and the north writes about the sea."""

import shutil

import numpy as np
import pandas as pd
import pytest

import sparklda
from tests.corpora import SUBJECTS

PHRASES = {"sea": "harbour ferry", "kitchen": "garlic butter", "music": "violin sonata"}


@pytest.fixture(scope="session")
def letters():
    random, rows = np.random.default_rng(0), []
    for number in range(360):
        year, region = 2010 + number // 30, ["north", "south"][number // 3 % 2]
        weights = np.array([3 if region == "north" else 1, 2, (year - 2009) / 3])
        subject = str(random.choice(list(SUBJECTS), p=weights / weights.sum()))
        sentences = ["The {} is with a {}.".format(*random.choice(SUBJECTS[subject], 2)) for _ in range(6)]
        rows.append(
            {
                "id": 1000 - number,
                "Body": " ".join([*sentences, f"It is the {PHRASES[subject]} of {year + number}."]),
                "sent": f"{year}-{number % 12 + 1:02}-15",
                "slashed": f"{number % 12 + 1:02}/03/{year}",
                "region": region,
                "writer": None if number < 6 else f"w{number // 3}",
                "subject": subject,
                "score": float(number) if number % 7 else np.nan,
                "handle": f"@{region}",
            }
        )
    return pd.DataFrame(rows)


@pytest.fixture(scope="session")
def train_letters(cli, letters, tmp_path_factory):
    path = tmp_path_factory.mktemp("letters") / "letters.csv"
    letters.to_csv(path, index=False)

    def train(out, *flags, command="train"):
        return cli(command, path, "--text-column", "body", "--keep-repeated", "--out", out, *flags)

    train.input = path
    return train


@pytest.fixture(scope="session")
def shared_model(train_letters):
    out = train_letters.input.with_name("out")
    train_letters(out, "--topics", "3")
    return out / "models/default"


@pytest.fixture
def model(shared_model, tmp_path):
    """In a workspace that the test may change."""
    return shutil.copytree(shared_model.parents[1], tmp_path / "out") / "models/default"


@pytest.fixture(scope="session")
def topic_of(shared_model):
    topics = sparklda.load_model(shared_model).topics()
    return {
        name: int(topics.topic[topics.words.str[0].isin(words)].item()) for name, words in SUBJECTS.items()
    }


@pytest.fixture(scope="session")
def name_of(shared_model, topic_of):
    names = sparklda.load_model(shared_model).topics().name
    return {subject: names[topic] for subject, topic in topic_of.items()}


@pytest.fixture(scope="session")
def shares(shared_model, letters):
    """A column a topic, and a row for each row of the letters."""
    mixtures = pd.read_parquet(shared_model / "mixtures").set_index("id").mixture
    return pd.DataFrame(np.stack(mixtures[letters.id.astype(str)]).astype(float))
