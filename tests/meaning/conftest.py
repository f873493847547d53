"""Short texts. Each subject is put in two ways that share no word, so only meaning joins them."""

import numpy as np
import pandas as pd
import pytest

import sparklda

PHRASINGS = {
    "post": ["parcel courier delivery shipping tracking", "package mailman postage shipment mailbox"],
    "food": ["pasta sauce garlic recipe oven", "noodles gravy onion cooking stove"],
    "health": ["doctor fever medicine clinic cough", "physician flu pills hospital illness"],
}
NEW_SUBJECT = {"music": ["violin melody choir flute rhythm"]}
FRAMES = ["What about the {} and the {} with {}?", "My {} has no {} or {}.", "Is this {} for a {} or a {}?"]


def messages(phrasings=PHRASINGS, each=40, seed=0):
    random = np.random.default_rng(seed)
    rows = [
        {
            "id": f"{subject}-{way}-{seed}-{number}",
            "subject": subject,
            "text": random.choice(FRAMES).format(*random.choice(words.split(), 3, replace=False)),
        }
        for subject, ways in phrasings.items()
        for way, words in enumerate(ways)
        for number in range(each)
    ]
    return pd.DataFrame(rows)


def purity(frame):
    """1 if each subject has a topic of its own, and all its texts are in it."""
    table = pd.crosstab(frame["subject"], frame["top_topic"]).to_numpy()
    return min(table.max(axis=0).sum(), table.max(axis=1).sum()) / table.sum()


@pytest.fixture(autouse=True)
def usual_default(monkeypatch):
    monkeypatch.delenv("SPARKLDA_EMBEDDINGS")


@pytest.fixture(scope="session")
def by_meaning(tmp_path_factory):
    """The folder of a workspace that was trained with the default settings, and its model."""
    folder = tmp_path_factory.mktemp("meaning")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("SPARKLDA_EMBEDDINGS", raising=False)
        return folder, sparklda.fit(messages(), topics=3, out=folder, runner="embedded")
