"""The user's changes to names: from arguments, or from a CSV file."""

import csv
import difflib
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral

from sparklda.config.steering import MOST_NAME_CHARACTERS
from sparklda.errors import ConfigError, InputError
from sparklda.progress import log
from sparklda.store.models import Topic
from sparklda.store.names import Naming

MOST_FILE_BYTES = 2**24

_MOST_SUGGESTED = 3
_TRUTH = dict.fromkeys(["true", "yes", "1", "x"], True) | dict.fromkeys(["false", "no", "0", ""], False)
_GUARD = re.compile(r"^'(?='*\s*[-=+@])")
# What a spreadsheet makes of a uid that looks like a number.
_MANGLED = re.compile(r"\d+([.,]\d+)?(E\+?\d+)?", re.IGNORECASE)


def topics_called(wanted: int | str, topics: Sequence[Topic]) -> list[Topic]:
    """By its number or its uid, one topic. By its name, every topic of the theme."""
    text = str(int(wanted) if isinstance(wanted, Integral) else wanted).strip()
    found = (
        [topic for topic in topics if text in (str(topic.topic), topic.topic_uid)]
        or [topic for topic in topics if topic.name == text]
        or [topic for topic in topics if topic.name.casefold() == text.casefold()]
    )
    if not found:
        remedy = f"use a number from 0 to {len(topics) - 1}, a name or a topic_uid"
        if near := [f"{topic.topic} ({topic.name})" for topic in _near(text.casefold(), topics)]:
            remedy = f"did you mean {' or '.join(near[:_MOST_SUGGESTED])}?"
        raise ConfigError(f"there is no topic {text!r}; {remedy}")
    return found


def _near(text: str, topics: Sequence[Topic]) -> list[Topic]:
    spelled_alike = difflib.get_close_matches(text, [topic.name.casefold() for topic in topics], cutoff=0.8)
    return [
        topic
        for topic in topics
        if topic.name.casefold() in spelled_alike or text in (*topic.name.casefold().split(), *topic.words)
    ]


def checked_name(name: object) -> str | None:
    """None for a blank, which asks for the automatic name."""
    text = " ".join(name.split()) if isinstance(name, str) else name
    if text is not None and not (isinstance(text, str) and len(text) <= MOST_NAME_CHARACTERS):
        raise ConfigError(
            f"a name is {str(name)[:30]!r}; use a text of at most {MOST_NAME_CHARACTERS} characters"
        )
    return text or None


def renamed(
    before: Mapping[str, Naming],
    topics: Sequence[Topic],
    names: Iterable[tuple[int | str, str | None]],
    hide: Iterable[int | str] = (),
    show: Iterable[int | str] = (),
) -> dict[str, Naming]:
    after = dict(before)
    for wanted, name in names:
        for topic in topics_called(wanted, topics):
            after[topic.topic_uid] = after.get(topic.topic_uid, Naming())._replace(name=checked_name(name))
    for is_hidden, listed in ((True, hide), (False, show)):
        for topic in (topic for wanted in listed for topic in topics_called(wanted, topics)):
            after[topic.topic_uid] = after.get(topic.topic_uid, Naming())._replace(is_hidden=is_hidden)
    return after


def from_csv(
    before: Mapping[str, Naming], topics: Sequence[Topic], text: str, path: str
) -> dict[str, Naming]:
    """Topics without a row are left as they are."""
    after, by_uid, unknown = dict(before), {topic.topic_uid: topic for topic in topics}, []
    rows = _rows(text, path)
    for row in rows:
        uid = row.get("topic_uid", "")
        if uid not in by_uid and (not uid or _MANGLED.fullmatch(uid)) and row.get("topic"):
            uid = topics_called(row["topic"], topics)[0].topic_uid
        if uid not in by_uid:
            unknown.append(uid)
            continue
        naming = after.get(uid, Naming())
        if "name" in row and (name := checked_name(_GUARD.sub("", row["name"]))) != by_uid[uid].name:
            naming = naming._replace(name=name)
        if (hidden := row.get("is_hidden", str(naming.is_hidden)).lower()) not in _TRUTH:
            raise InputError(f"{path} has the is_hidden {hidden!r}; use true or false")
        if uid in after or naming.name or _TRUTH[hidden]:
            after[uid] = naming._replace(is_hidden=_TRUTH[hidden])
    if unknown and len(unknown) == len(rows):
        raise InputError(f"no topic_uid in {path} is this model's; without that column, rows go by `topic`")
    if unknown:
        log.warning(
            "%d rows of %s are for topics that this model lacks, such as %r", len(unknown), path, unknown[0]
        )
    return after


def _rows(text: str, path: str) -> list[dict[str, str]]:
    separator = max(",;\t", key=text.partition("\n")[0].count)
    try:
        lines = [
            [cell.strip() for cell in line]
            for line in csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
        ]
    except csv.Error as error:
        raise InputError(f"{path} is not valid CSV: {error}") from error
    header, *rows = [line for line in lines if any(line)] or [[]]
    header = [name.lower() for name in header]
    if not ({"topic", "topic_uid"} & {*header} and {"name", "is_hidden"} & {*header}):
        raise InputError(
            f"{path} needs the columns topic_uid or topic, and name; `sparklda name MODEL` prints such a file"
        )
    if long := next((row for row in rows if any(row[len(header) :])), None):
        raise InputError(
            f"{path} has more cells than columns in {separator.join(long)[:60]!r}; put the name in quotes"
        )
    return [dict(zip(header, row, strict=False)) for row in rows]
