"""Writes an archive of what a release stores. Run it with that release installed, in an empty folder:

python write_fixtures.py format-2.tar.xz

The first release had no names and no private pages, so its archive lacks the `LATER_COMMANDS`.
"""

import json
import random
import subprocess
import sys
import tarfile
from pathlib import Path

import pandas as pd
from pyspark.ml import Pipeline
from pyspark.sql import SparkSession

import sparklda
from sparklda.ml import LDA, Summarizer

ENGLISH = {
    "sea": "harbour tide anchor sailors reef waves lighthouse ferry gulls mast",
    "kitchen": "oven flour butter kettles ladle pepper dough skillet honey yeast",
    "music": "violin chords tempo melody choir flutes octave rhythm sonata cello",
}
GERMAN = {
    "See": "Hafen Flut Anker Matrose Riff Welle Leuchtturm Fähre Möwe Mast",
    "Küche": "Ofen Mehl Butter Kessel Kelle Pfeffer Teig Pfanne Honig Hefe",
    "Musik": "Geige Akkord Tempo Melodie Chor Flöte Oktave Rhythmus Sonate Cello",
}
ENGLISH_FORMS = [
    "The {} and the {} are by a {}.",
    "<p>Its {} isn't a {} or {}.</p>",
    "See bit.ly/{} for {} {}.",
]
GERMAN_FORMS = [
    "Der {} und die {} sind beim {}.",
    "Wir haben {} oder {} mit {}.",
    "Wenn {} nicht {} ist, dann {}.",
]
PROBES = {
    "en": [
        "<blockquote>The oven</blockquote> is by a kettles.We see bit.ly/honey",
        "Violin chords, tempo!",
        "",
    ],
    "de": ["Wir haben die Geige und den Chor.", "Wenn der Hafen nicht Flut ist.Dann @Anker", "und oder"],
}
TICKETS = "tickets.csv --text-column body"
MODEL = "--topics 3 --iterations 40"
COMMANDS = [
    f"train {TICKETS} --out tickets {MODEL} --name early --summarizer full --stop-words gulls",
    f"train {TICKETS} --out tickets {MODEL} --word-form stem --phrases --keep-words by",
    "export tickets/models/default --to exported.csv",
    "export tickets/models/default --to exported.parquet",
    f"infer tickets/models/default {TICKETS} --out inferred",
    f"ingest {TICKETS} --out sampled --sample 20 --sample-seed 3",
    f"study {TICKETS} --out study --config study.toml",
    f"refresh januar.jsonl --out series --snapshot 2026-01-01 --language de {MODEL} --max-df 1",
    f"refresh februar.jsonl --out series --snapshot 2026-02-01 --language de {MODEL} --max-df 1",
]
LATER_COMMANDS = [
    "name tickets/models/default 0=First 1=Second --hide 2",
    "name series/snapshots/2026-02-01/models/default 1=Zweites --hide 0",
    f"train {TICKETS} --out private {MODEL} --private",
    f"compare {TICKETS} --by product sea music --out compared",
]


def articles(subjects, forms, count):
    def article(number):
        draw, subject = random.Random(number), list(subjects)[number % 3]
        words = subjects[subject].split()
        text = " ".join(draw.choice(forms).format(*draw.sample(words, 3)) for _ in range(8))
        return {"id": number, "product": subject, "opened": f"2026-0{number % 4 + 1}-15", "text": text}

    return pd.DataFrame(map(article, range(count)))


def main(archive):
    tickets, german = articles(ENGLISH, ENGLISH_FORMS, 60), articles(GERMAN, GERMAN_FORMS, 66)
    tickets.rename(columns={"text": "body"}).to_csv("tickets.csv", index=False)
    for name, rows in {"januar": german[:60], "februar": german[1:63], "maerz": german[2:]}.items():
        rows.to_json(f"{name}.jsonl", orient="records", lines=True)
    Path("study.toml").write_text("iterations = 20\n[[grid]]\ntopics = [2, 3]\n")
    for command in [*COMMANDS, *LATER_COMMANDS]:
        subprocess.run([sys.executable, "-m", "sparklda", *command.split()], check=True)

    quiet = {"spark.ui.enabled": False, "spark.driver.host": "127.0.0.1"}
    spark = SparkSession.builder.master("local[1]").config(map=quiet).getOrCreate()
    fitted = sparklda.fit(german, language="de", topics=3, iterations=40, max_df=1)
    fitted.rename({0: "Erstes"}, hide=2).save("saved")
    stages = [Summarizer(rate=0.5), LDA(inputCol="summary", k=3, settings={"iterations": 40})]
    pipeline = Pipeline(stages=stages).fit(spark.createDataFrame(tickets))
    pipeline.save("pipeline")
    piped = pipeline.transform(spark.createDataFrame(tickets[:6])).collect()

    models = {"tickets/models/default": "en", "tickets/models/early": "en", "saved": "de"}
    models["series/snapshots/2026-02-01/models/default"] = "de"
    expected = {
        "commands": COMMANDS,
        "later_commands": LATER_COMMANDS,
        "pipeline": {row.text: [row.summary, list(row.topicDistribution)] for row in piped},
        "models": {
            path: {
                "texts": PROBES[language],
                "mixtures": [row.tolist() for row in model.infer(PROBES[language]).mixture],
                "topics": json.loads(model.topics(articles=2).to_json(orient="records", double_precision=15)),
                "scores": model.scores,
            }
            for path, language in models.items()
            for model in [sparklda.load_model(path)]
        },
    }
    Path("expected.json").write_text(json.dumps(expected))
    written = sorted(Path().iterdir())
    with tarfile.open(archive, "w:xz") as packed:
        for path in written:
            packed.add(path)


if __name__ == "__main__":
    main(sys.argv[1])
