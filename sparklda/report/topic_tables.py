"""Topics as plain text, for stdout."""

import shlex
from collections.abc import Iterator, Sequence

from sparklda.analysis.naming.automatic import GENERAL_WORDS
from sparklda.analysis.naming.quality import suggested_stop_words
from sparklda.analysis.study.labels import Row
from sparklda.analysis.subjects.themes import Theme, themes_of
from sparklda.report.terminal import one_line, table
from sparklda.store.models import StoredModel, Topic

_THEMES_A_GROUP = 5


def topics_table(
    topics: Sequence[Topic], *, with_measures: bool = False, with_summaries: bool = False
) -> str:
    """The topics of a theme stand together, and the first has their share. Hidden ones are only listed."""
    by_number, headings = {topic.topic: topic for topic in topics}, ["NPMI", "Exclusivity", "Support"]
    has_tone = any(topic.sentiment is not None for topic in topics)
    headings = ["Tone"] * has_tone + headings * with_measures
    rows = [["Topic", "Share", *headings, "Name", "Words"]]
    for theme in themes_of(topics):
        share, name = f"{theme.share:.1%}", theme.name
        for topic in map(by_number.__getitem__, theme.topics):
            measures = [_tone([topic])] * has_tone + _measures(topic) * with_measures
            rows.append([str(topic.topic), share, *measures, name, " ".join(topic.words + _marks(topic))])
            languages = [f"  {code}: {' '.join(words)}" for code, words in topic.words_by_language.items()]
            beneath = [
                *languages,
                *(_summary(topic) if with_summaries else []),
                *map(_article, topic.articles),
            ]
            rows += [[""] * (len(rows[0]) - 1) + [line] for line in beneath]
            share = name = ""
    shown = table(rows, [True] * (len(headings) + 2) + [False, False])
    hidden = ", ".join(f"{topic.topic} ({topic.name})" for topic in topics if topic.is_hidden)
    return f"{shown}\nHidden: {hidden}" if hidden else shown


def subjects_table(topics: Sequence[Topic]) -> str:
    """Each subject with its total, and its themes beneath it. Largest first, but general words last."""
    subjects = sorted(themes_of(topics, "subject"), key=lambda each: (_is_filler(each, topics), -each.share))
    has_tone = any(topic.sentiment is not None for topic in topics)
    rows = [["Topic", "Share", *["Tone"] * has_tone, "Name", "Words"]]
    for subject in subjects:
        members = [topics[topic] for topic in subject.topics]
        rows.append(
            [
                "",
                f"{subject.share:.1%}",
                *[_tone(members)] * has_tone,
                subject.name,
                members[0].subject_description or "",
            ]
        )
        for theme in sorted(themes_of(members), key=lambda theme: -theme.share):
            own = [topics[topic] for topic in theme.topics]
            numbers, words = "+".join(map(str, theme.topics)), " ".join(own[0].words)
            rows.append([numbers, f"{theme.share:.1%}", *[_tone(own)] * has_tone, f"  {theme.name}", words])
    return table(rows, [True] * (2 + has_tone) + [False, False])


def _is_filler(theme: Theme, topics: Sequence[Topic]) -> bool:
    return all(topics[topic].is_filler for topic in theme.topics)


def _tone(topics: Sequence[Topic]) -> str:
    scored = [(topic.share, topic.sentiment) for topic in topics if topic.sentiment is not None]
    total = sum(share for share, _ in scored)
    return f"{sum(share * tone for share, tone in scored) / total:+.2f}" if total else "-"


def _measures(topic: Topic) -> list[str]:
    measures = (topic.npmi, topic.exclusivity, topic.support)
    return ["-" if measure is None else f"{measure:.2f}" for measure in measures]


def _marks(topic: Topic) -> list[str]:
    marks = {"(new)": topic.is_new, "(filler?)": topic.is_filler and not topic.name.startswith(GENERAL_WORDS)}
    return [mark for mark in marks if marks[mark]] + [f"(twin of {topic.twin})"] * (topic.twin is not None)


def _summary(topic: Topic) -> list[str]:
    quoted = [f'  "{one_line(each["text"])}" [{each["id"]}]' for each in topic.summary]
    return [f"  {topic.description}", *quoted] if topic.description else quoted


def _article(article: Row) -> str:
    return f"  {article['share']:4.0%} {one_line(article['title'] or '')} [{article['id']}]"


def stop_word_advice(model: StoredModel, path: str) -> Iterator[str]:
    """Nothing, unless a few words crowd many topics."""
    if not (crowding := suggested_stop_words(model)):
        return
    yield (
        f"Many topics share the words: {' '.join(crowding)}. To drop them and keep the topics, train with\n"
        f"  --stop-words {shlex.quote(','.join(crowding))} --from {shlex.quote(path)}"
    )


def shares_table(column: str, groups: Sequence[Row], topics: Sequence[Topic]) -> str:
    """Each group's largest themes."""
    rows, themes = [[column, "Articles", "Topic", "Share", "Name"]], themes_of(topics)
    for group in groups:
        heading = [one_line(group["value"] or "(none)"), f"{group['articles']:,}"]
        shares = {theme: sum(group["shares"][topic] for topic in theme.topics) for theme in themes}
        for theme in sorted(themes, key=lambda theme: -shares[theme])[:_THEMES_A_GROUP]:
            rows.append([*heading, "+".join(map(str, theme.topics)), f"{shares[theme]:.1%}", theme.name])
            heading = ["", ""]
    return table(rows, [False, True, True, True, False])
