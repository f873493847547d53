"""reports/index.html."""

from collections.abc import Sequence
from typing import Any

from sparklda.analysis.naming.quality import crowding_words
from sparklda.analysis.study.labels import Row, text_label
from sparklda.analysis.subjects.themes import themes_of
from sparklda.report.charts import paper_charts, trade_offs
from sparklda.report.example import marked_sentences
from sparklda.report.figures import SCORES
from sparklda.report.renames import Renames
from sparklda.report.rendering import chart_library, render, script_json
from sparklda.report.views import CorpusView, ModelView

_DATA = (
    b'<script type="application/json" class="corpus">%b</script><script type="application/json">%b</script>\n'
)
_LIBRARY = b'<script type="text/plain" id="plotly">%b</script>\n'
# Listed, so that what is added to a topic reaches no private page unasked.
_OF_A_TOPIC = (
    *("topic", "topic_uid", "name", "automatic_name", "is_new", "is_hidden", "share", "words", "phrases"),
    *("npmi", "exclusivity", "support", "is_filler", "twin", "sentiment"),
    *("subject", "summary", "description", "subject_description"),
)


def render_page(
    corpora: Sequence[CorpusView], details: Sequence[bytes], renames: Renames, *, private: bool
) -> bytes:
    """`details` has each corpus's, from `script_json`."""
    parts = [_part(corpus, private) for corpus in corpora]
    is_wikipedia = any(corpus.facts["details"]["is_wikipedia"] for corpus in corpora)
    page = render("index.html", corpora=parts, scores=SCORES, private=private, is_wikipedia=is_wikipedia)
    # Megabytes would be copied several times on their way through a template.
    large = [
        _DATA % (script_json(_data(corpus, renames)), its)
        for corpus, its in zip(corpora, details, strict=True)
    ]
    if any(map(_has_charts, parts)):
        large.append(_LIBRARY % chart_library())
    body, end, rest = page.encode().rpartition(b"</body>")
    return b"".join([body, *large, end, rest])


def _part(corpus: CorpusView, private: bool) -> Row:
    # ARTEX takes seconds to load a stemmer, so it is shown only where models are compared.
    summarizers = ["first", "random", *(["artex"] if len(corpus.settings) > 2 else [])]
    topics = [topic for topic in corpus.models[0].topics if not topic.is_hidden]
    return vars(corpus) | {
        "trade_offs": trade_offs(corpus.settings, corpus.answers),
        "paper_charts": paper_charts(corpus.study) if corpus.study else {},
        "scores": [
            [figure.show(row | {"model": row["label"]}) for figure in SCORES] for row in corpus.metrics
        ],
        "summaries": [row | {"label": text_label(row)} for row in corpus.study.get("summary_quality", [])],
        "subjects": sorted(themes_of(topics, "subject"), key=lambda subject: -subject.share),
        "crowding": crowding_words([topic.words[:10] for topic in topics]),
        "example": [] if private else marked_sentences(corpus.facts["articles"], summarizers),
    }


def _has_charts(part: Row) -> bool:
    compares = any(choice["charts"] for choice in part["trade_offs"])
    return bool(part["facts"]["details"]["span"] or part["paper_charts"] or compares)


def _data(corpus: CorpusView, renames: Renames) -> Row:
    def changed_at(model: ModelView, uid: str) -> Row:
        changes = renames.get(model.path, {}).get(uid, {})
        return {field: changes.get(field, {}).get("times", []) for field in ("name", "is_hidden", "subject")}

    def plain(model: ModelView) -> dict[str, Any]:
        topics = [
            {key: getattr(topic, key) for key in _OF_A_TOPIC}
            | {"changed_at": changed_at(model, topic.topic_uid)}
            for topic in model.topics
        ]
        row = next(row for row in corpus.metrics if row["model"] == model.name)
        label = row["label"] + " (the answer)" * row["is_answer"]
        return {"name": model.name, "label": label, "path": model.path, "topics": topics}

    articles = corpus.facts["articles"]
    return {
        "name": corpus.name,
        "language": articles["language"],
        "n_documents": articles["articles"],
        "models": list(map(plain, corpus.models)),
    }
