"""The user's changes to names and subjects: from arguments, or from a CSV file."""

import csv
import difflib
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral

from sparklda.analysis.subjects.themes import Level
from sparklda.config.steering import MOST_NAME_CHARACTERS
from sparklda.errors import ConfigError, InputError
from sparklda.progress import log
from sparklda.store.models import Topic
from sparklda.store.names import Naming

MOST_FILE_BYTES = 2**24

_MOST_SUGGESTED, _MOST_LISTED = 3, 20
_TRUTH = dict.fromkeys(["true", "yes", "1", "x"], True) | dict.fromkeys(["false", "no", "0", ""], False)
_GUARD = re.compile(r"^'(?='*\s*[-=+@])")
# What a spreadsheet makes of a uid that looks like a number.
_MANGLED = re.compile(r"\d+([.,]\d+)?(E\+?\d+)?", re.IGNORECASE)


def topics_called(wanted: int | str, topics: Sequence[Topic], level: Level = "topic") -> list[Topic]:
    """By its number or its uid, one topic. By its name, every topic of the theme. A phrase will do too.

    A subject goes by its own name, or by any of its topics.
    """
    text = str(int(wanted) if isinstance(wanted, Integral) else wanted).strip()
    if level == "subject":
        return _in_subject(text, topics)
    found = (
        [topic for topic in topics if text in (str(topic.topic), topic.topic_uid)]
        or [topic for topic in topics if topic.name == text]
        or [topic for topic in topics if topic.name.casefold() == text.casefold()]
        or _with_phrase(text.casefold(), topics)
    )
    if not found:
        remedy = f"use a number from 0 to {len(topics) - 1}, a name or a topic_uid"
        if near := [f"{topic.topic} ({topic.name})" for topic in _near(text.casefold(), topics)]:
            remedy = f"did you mean {' or '.join(near[:_MOST_SUGGESTED])}?"
        raise ConfigError(f"there is no topic {text!r}; {remedy}")
    return found


def _with_phrase(text: str, topics: Sequence[Topic]) -> list[Topic]:
    """The one topic, if any, that has it among its best phrases."""
    found = [topic for topic in topics if text in map(str.casefold, topic.phrases)]
    in_name = [topic for topic in found if text in topic.name.casefold()]
    return next((each for each in (in_name, found) if len(each) == 1), [])


def _in_subject(text: str, topics: Sequence[Topic]) -> list[Topic]:
    subjects = list(dict.fromkeys(topic.subject for topic in topics))
    if (subject := _spelled_as(text, subjects)) not in subjects:
        try:
            subject = topics_called(text, topics)[0].subject
        except ConfigError:
            listed = "; ".join(subjects[:_MOST_LISTED])
            raise ConfigError(f"there is no subject {text!r}; use one of: {listed}") from None
    return [topic for topic in topics if topic.subject == subject]


def _spelled_as(text: str, names: Sequence[str]) -> str:
    return (
        text if text in names else next((name for name in names if name.casefold() == text.casefold()), text)
    )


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
    *,
    subjects: Iterable[tuple[int | str, str | None]] = (),
    moves: Iterable[tuple[int | str, str | None]] = (),
) -> dict[str, Naming]:
    """`subjects` renames subjects, and `moves` puts a topic into one, which may be new."""
    renames = {
        topic.topic: checked_name(name)
        for wanted, name in subjects
        for topic in topics_called(wanted, topics, "subject")
    }
    now = {topic.subject: renames.get(topic.topic) or topic.subject for topic in topics}
    for wanted, name in moves:
        target = (text := checked_name(name)) and _spelled_as(text, [*now.values(), *now])
        renames |= {
            topic.topic: target and now.get(target, target) for topic in topics_called(wanted, topics)
        }
    after = _with_subjects(before, topics, renames)
    for wanted, name in names:
        for topic in topics_called(wanted, topics):
            after[topic.topic_uid] = _with_name(after.get(topic.topic_uid, Naming()), checked_name(name))
    for is_hidden, listed in ((True, hide), (False, show)):
        for topic in (topic for wanted in listed for topic in topics_called(wanted, topics)):
            after[topic.topic_uid] = after.get(topic.topic_uid, Naming())._replace(is_hidden=is_hidden)
    return after


def _with_name(naming: Naming, name: str | None) -> Naming:
    return (
        naming._replace(name=name)
        if name
        else naming._replace(name=None, llm_name=None, description=None, llm_question=None)
    )


def _with_subjects(
    before: Mapping[str, Naming], topics: Sequence[Topic], subjects: Mapping[int, str | None]
) -> dict[str, Naming]:
    """A subject that a topic leaves or joins becomes the user's, so that it outlasts a new grouping."""
    touched = {
        name for topic, subject in subjects.items() if subject for name in (subject, topics[topic].subject)
    }
    typed = {naming.subject for naming in before.values() if naming.subject != naming.made_subject}
    made = {topic.subject for topic in topics} - typed
    after = dict(before)
    for topic in topics:
        naming, subject = after.get(topic.topic_uid, Naming()), subjects.get(topic.topic, topic.subject)
        naming = naming._replace(made_subject=subject if subject in made else None)
        if subject != topic.subject:
            after[topic.topic_uid] = naming._replace(
                subject=subject, llm_subject=None, subject_description=None, llm_subject_question=None
            )
        elif subject in touched:
            after[topic.topic_uid] = naming._replace(subject=subject)
    return after


def to_csv(topics: Sequence[Topic]) -> str:
    """For the user to edit. `from_csv` takes one apostrophe off again."""

    def safe(text: str) -> str:
        return f"'{text}" if text.lstrip("'").startswith(tuple("-=+@")) else text

    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(["topic_uid", "topic", "name", "is_hidden", "words", "subject"])
    for each in topics:
        words, is_hidden = " ".join(each.words), str(each.is_hidden).lower()
        writer.writerow(
            [each.topic_uid, each.topic, safe(each.name), is_hidden, safe(words), safe(each.subject)]
        )
    return text.getvalue().rstrip("\n")


def from_csv(
    before: Mapping[str, Naming], topics: Sequence[Topic], text: str, path: str
) -> dict[str, Naming]:
    """Topics without a row are left as they are."""
    after, by_uid, unknown = dict(before), {topic.topic_uid: topic for topic in topics}, []
    rows, subjects = _rows(text, path), {}
    for row in rows:
        uid = row.get("topic_uid", "")
        if uid not in by_uid and (not uid or _MANGLED.fullmatch(uid)) and row.get("topic"):
            uid = topics_called(row["topic"], topics)[0].topic_uid
        if uid not in by_uid:
            unknown.append(uid)
            continue
        naming = after.get(uid, Naming())
        if "name" in row and (name := checked_name(_GUARD.sub("", row["name"]))) != by_uid[uid].name:
            naming = _with_name(naming, name)
        if (
            "subject" in row
            and (subject := checked_name(_GUARD.sub("", row["subject"]))) != by_uid[uid].subject
        ):
            subjects[by_uid[uid].topic] = subject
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
    return _with_subjects(after, topics, subjects)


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
    if not ({"topic", "topic_uid"} & {*header} and {"name", "is_hidden", "subject"} & {*header}):
        raise InputError(
            f"{path} needs the columns topic_uid or topic, and name; `sparklda name MODEL` prints such a file"
        )
    if long := next((row for row in rows if any(row[len(header) :])), None):
        raise InputError(
            f"{path} has more cells than columns in {separator.join(long)[:60]!r}; put the name in quotes"
        )
    return [dict(zip(header, row, strict=False)) for row in rows]
