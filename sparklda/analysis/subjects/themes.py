"""Topics that share a name, or a subject, are one theme. Views add their shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from sparklda.errors import ConfigError
from sparklda.store.models import Topic

Level = Literal["topic", "subject"]


@dataclass(frozen=True)
class Theme:
    name: str
    topics: tuple[int, ...]
    share: float


def name_at(topic: Topic, level: Level) -> str:
    if level not in ("topic", "subject"):
        raise ConfigError(f"level is {level!r}; use topic or subject")
    return topic.subject if level == "subject" else topic.name


def themes_of(topics: Sequence[Topic], level: Level = "topic") -> list[Theme]:
    """In the order of their first topics. A hidden topic is in none."""
    by_name: dict[str, list[Topic]] = {}
    for topic in topics:
        if not topic.is_hidden:
            by_name.setdefault(name_at(topic, level), []).append(topic)
    return [
        Theme(name, tuple(each.topic for each in members), sum(each.share for each in members))
        for name, members in by_name.items()
    ]


def theme_shares(mixtures: np.ndarray, themes: Sequence[Theme]) -> np.ndarray:
    """Documents by themes, from documents by topics."""
    shares = mixtures[:, [theme.topics[0] for theme in themes]]
    for column, theme in enumerate(themes):
        for topic in theme.topics[1:]:
            shares[:, column] += mixtures[:, topic]
    return shares
