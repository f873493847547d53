"""What is left of topics and of paths on a page that others may read."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache

from sparklda.analysis.naming.automatic import GENERAL_WORDS, listed_in
from sparklda.analysis.naming.heading_lists import is_borne_out
from sparklda.report.views import ModelView
from sparklda.store.models import STORED_TOP_WORDS, StoredModel, Topic, names_from_words
from sparklda.store.names import Naming

# From the root, a home folder, a drive or a scheme, up to the last name.
_FOLDERS = re.compile(r"""(?<![\w.])(?:\w+:/|~)?/(?:[^/\n'";:,]*/)+""")


def without_folders(message: str) -> str:
    """Each absolute path is cut down to its last name."""
    return _FOLDERS.sub("", message)


def texts_to_count(model: StoredModel) -> list[list[str]]:
    """By topic: its words and phrases, and the parts of each name that was made for it or for its subject."""
    language, topics = model.manifest.facts["text"]["language"], model.topics(STORED_TOP_WORDS)

    def texts(topic: Topic, subject: str) -> list[str]:
        naming = model.names.get(topic.topic_uid, Naming())
        made = [topic.automatic_name, subject, naming.llm_name, naming.llm_subject, naming.made_subject]
        names = filter(None, made)
        return [*topic.words, *topic.phrases, *(part for name in names for part in listed_in(name, language))]

    return list(map(texts, topics, model.automatic_subjects or [""] * len(topics)))


def private_topics(model: ModelView, sayable: Sequence[Collection[str]], language: str) -> list[Topic]:
    """`sayable` is by topic. Names that are the user's own words stay."""
    topics = model.topics
    words = [[word for word in topic.words if word in sayable[topic.topic]] for topic in topics]
    taken, lists = {topic.name for topic in topics}, names_from_words(words)

    def may_say(name: str, members: Iterable[Topic]) -> bool:
        known = {text for topic in members for text in sayable[topic.topic]}
        return known.issuperset(listed_in(name, language)) or is_borne_out(name, known, language)

    def automatic(topic: Topic) -> str:
        if may_say(topic.automatic_name, [topic]):
            return topic.automatic_name
        if not words[topic.topic]:
            return f"Topic {topic.topic}"
        listed = lists[topic.topic]
        name = f"{GENERAL_WORDS}: {listed}" if topic.is_filler else listed[0].title() + listed[1:]
        return f"{name} ({topic.topic})" if name in taken else name

    names = [
        topic.name if topic.topic in model.named or may_say(topic.name, [topic]) else automatic(topic)
        for topic in topics
    ]

    @cache
    def subject(name: str) -> str:
        members = sorted((topic for topic in topics if topic.subject == name), key=lambda topic: -topic.share)
        if name in {*model.own_subjects} - {*model.made_subjects} or may_say(name, members):
            return name
        return " · ".join(names[topic.topic] for topic in members[:2])

    return [
        replace(
            topic,
            name=names[topic.topic],
            automatic_name=automatic(topic),
            subject=subject(topic.subject),
            words=words[topic.topic],
            phrases=[phrase for phrase in topic.phrases if phrase in sayable[topic.topic]],
            summary=[],
            description=None,
            subject_description=None,
            # That of a topic without a word to show is the tone of a few documents.
            sentiment=topic.sentiment if words[topic.topic] else None,
        )
        for topic in topics
    ]
