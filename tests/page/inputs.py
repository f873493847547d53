"""A made-up table with a date, categories and awkward cells."""

import csv
import json

import numpy as np
import pyarrow.parquet as pq

from tests.corpora import planted_articles

MARKUP = "<img src=x onerror=\"document.title='run'\"></script><!--<script><b>bold</b>"
ARABIC, CHINESE = "وصلت السفينة إلى الميناء صباحا.", "渔船在清晨回到了港口。"
_ENDINGS = {
    3: "They spoke of the war.",
    4: "Edward wrote software on warming.",
    5: "War, as ever, came late.",
    6: CHINESE,
}


def tickets():
    rows = [
        {
            "id": article["id"],
            "title": f"Note on {article['subject']} {number}",
            "text": f"{article['text']} {_ENDINGS.get(number, '')}".strip(),
            "url": f"https://tickets.example/{number}",
            "opened": f"2024-{_month(article['subject'], number // 3):02}-{number % 27 + 1:02}",
            "subject": article["subject"],
            "<i>desk</i>": f"Desk {number % 12}" if number % 12 else MARKUP,
            "customer": f"person{number}@mail.example",
        }
        for number, article in enumerate(planted_articles(240, sentences=5))
    ]
    rows[0] |= {"id": f"{MARKUP}&topic=1#", "title": MARKUP, "url": "javascript:document.title='run'"}
    rows[1] |= {"title": "Mira Kestrel"}
    rows[9] |= {"title": "Björn Borg"}
    rows[10] |= {"title": "Diffie–Hellman key exchange"}
    rows[11] |= {"title": "Łódź Straße (Kant)"}
    rows[7] |= {"title": ARABIC, "text": f"{ARABIC} {rows[7]['text']}"}
    rows[8]["text"] = f"<html><head><style>p {{color: red}}</style></head><p>{rows[8]['text']}</p></html>"
    return rows


def _month(subject, place):
    """The sea is of the first half of the year, and music of the second."""
    return {"sea": 1 + place % 6, "music": 6 + place % 6}.get(subject, 1 + place % 11)


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def stored(workspace, table):
    return pq.read_table(workspace / table).to_pylist()


def mixtures(workspace, model="default"):
    return {row["id"]: np.array(row["mixture"]) for row in stored(workspace, f"models/{model}/mixtures")}


def with_topics_changed(page, target, change):
    """A copy of the page, for marks that no small corpus gives for certain."""
    before, mark, rest = page.read_text("utf-8").partition('class="corpus">')
    data, end, after = rest.partition("</script>")
    corpus = json.loads(data)
    for topic in corpus["models"][0]["topics"]:
        topic |= change(topic["topic"])
    target.write_text(before + mark + json.dumps(corpus).replace("<", "\\u003c") + end + after, "utf-8")
    return target


def percent(share):
    return "<0.1%" if share < 0.0005 else f"{share:.1%}"
