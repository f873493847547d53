"""What is left of topics and of paths on a page that others may read."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from sparklda.store.models import Topic, names_from_words

# From the root, a home folder, a drive or a scheme, up to the last name.
_FOLDERS = re.compile(r"""(?<![\w.])(?:\w+:/|~)?/(?:[^/\n'";:,]*/)+""")


def without_folders(message: str) -> str:
    """Each absolute path is cut down to its last name."""
    return _FOLDERS.sub("", message)


def private_topics(
    topics: Sequence[Topic], sayable: Sequence[Collection[str]], named: Collection[int]
) -> list[Topic]:
    """`sayable` is by topic. The names of those `named` are the user's own words, and stay."""
    words = [[word for word in topic.words if word in sayable[topic.topic]] for topic in topics]
    taken = {topic.name for topic in topics}

    def automatic(topic: Topic, listed: str) -> str:
        if topic.automatic_name in sayable[topic.topic]:
            return topic.automatic_name
        if not words[topic.topic]:
            return f"Topic {topic.topic}"
        return f"{listed} ({topic.topic})" if listed in taken else listed

    return [
        replace(
            topic,
            name=topic.name if topic.topic in named else automatic(topic, listed),
            automatic_name=automatic(topic, listed),
            words=words[topic.topic],
            phrases=[phrase for phrase in topic.phrases if phrase in sayable[topic.topic]],
        )
        for topic, listed in zip(topics, names_from_words(words), strict=True)
    ]
