"""Topics as plain text, for stdout."""

import shlex
from collections.abc import Iterator, Sequence

from sparklda.analysis.naming.quality import suggested_stop_words
from sparklda.analysis.study.labels import Row
from sparklda.analysis.subjects.themes import themes_of
from sparklda.report.terminal import one_line, table
from sparklda.store.models import StoredModel, Topic

_THEMES_A_GROUP = 5


def topics_table(topics: Sequence[Topic], *, with_measures: bool = False) -> str:
    """The topics of a theme stand together, and the first has their share. Hidden ones are only listed."""
    by_number, headings = {topic.topic: topic for topic in topics}, ["NPMI", "Exclusivity", "Support"]
    headings = headings if with_measures else []
    rows = [["Topic", "Share", *headings, "Name", "Words"]]
    for theme in themes_of(topics):
        share, name = f"{theme.share:.1%}", theme.name
        for topic in map(by_number.__getitem__, theme.topics):
            measures = _measures(topic) if with_measures else []
            rows.append([str(topic.topic), share, *measures, name, " ".join(topic.words + _marks(topic))])
            rows += [[""] * (len(rows[0]) - 1) + [_article(each)] for each in topic.articles]
            share = name = ""
    shown = table(rows, [True] * (len(headings) + 2) + [False, False])
    hidden = ", ".join(f"{topic.topic} ({topic.name})" for topic in topics if topic.is_hidden)
    return f"{shown}\nHidden: {hidden}" if hidden else shown


def _measures(topic: Topic) -> list[str]:
    measures = (topic.npmi, topic.exclusivity, topic.support)
    return ["-" if measure is None else f"{measure:.2f}" for measure in measures]


def _marks(topic: Topic) -> list[str]:
    marks = {"(new)": topic.is_new, "(filler?)": topic.is_filler}
    return [mark for mark in marks if marks[mark]] + [f"(twin of {topic.twin})"] * (topic.twin is not None)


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
