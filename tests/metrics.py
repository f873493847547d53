"""Made-up rows of metrics, for the reports."""

import json

from sparklda import schemas


def model_row(summarizer="full", rate=1.0, *, seconds, perplexity, npmi, **changes):
    row = dict.fromkeys(schemas.METRICS.names) | {
        "corpus": "news",
        "language": "en",
        "engine": "gibbs",
        "summarizer": summarizer,
        "rate": rate,
        "rate_unit": "sentences",
        "topics": 10,
        "iterations": 100,
        "finish_passes": 0,
        "sketch_sampled": False,
        "stale": False,
    }
    row |= {name: value for name, value in changes.items() if name in row and name != "seed"}
    name = f"{summarizer}-{rate}-{row['topics']}-{row['finish_passes']}"
    cost = 0.0 if summarizer == "full" else 1.0
    return (
        row
        | {
            "options": json.dumps(row),
            "model": f"{name}-{changes.get('seed', 0)}",
            "command": f"train {name}",
            "seed": 0,
        }
        | {"train_seconds": seconds, "train_core_seconds": seconds}
        | {"summarize_seconds": cost, "summarize_core_seconds": cost}
        | {"perplexity": perplexity, "perplexity_own_vocabulary": perplexity, "npmi": npmi}
        | {"js_paper": 100.0, "js_mean": 0.5}
        | changes
    )
