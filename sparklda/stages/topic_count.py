"""topic_count/: how well each number of topics predicts held-out words, and the number chosen."""

from operator import add
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.errors import InputError
from sparklda.files.folder import Folder
from sparklda.lda.documents import Documents
from sparklda.progress import log
from sparklda.rows import PICKLES, Batches, Columns, Rows, pickles, unpickled
from sparklda.store.draws import id_hashes, is_drawn
from sparklda.store.manifest import Manifest
from sparklda.store.split import training_corpus
from sparklda.store.workspace import Stage, Workspace

if TYPE_CHECKING:
    from sparklda.training.topic_count import Curve

TOPIC_COUNT = "topic_count"

# More articles say more about their subjects than longer ones do.
_SAMPLE_TOKENS, _OPENING_TOKENS = 600_000, 200
_OPENINGS = schemas.only(schemas.CORPUS, "id", "word_ids")


def ensure_topic_count(workspace: Workspace, corpus: Manifest, seed: int) -> Manifest:
    def build(staged: Folder) -> dict[str, Any]:
        openings = training_corpus(workspace, ["id", "word_ids"]).map(_openings, _OPENINGS)
        curve = _curve(openings, corpus.facts["words"], seed)
        if curve is None:
            raise InputError("there is too little text to choose a number of topics; pass one, as --topics 5")
        columns = {"topics": curve.topics, "perplexity": curve.perplexity, "gain": curve.gain}
        staged.write_small(pa.table(columns), schemas.TOPIC_COUNT)
        log.info("%s", curve.why)
        return {"chosen": curve.choice, "why": curve.why}

    return workspace.ensure(
        Stage(TOPIC_COUNT, "choosing the number of topics", 1, {"seed": seed}, [corpus]), build
    )


def _openings(corpus: pa.RecordBatch) -> Columns:
    with_words = corpus.filter(pc.greater(corpus["word_ids"].value_lengths(), 0))
    documents = Documents.from_arrow(with_words["word_ids"])
    openings = documents.take(np.arange(len(documents)), np.minimum(documents.lengths, _OPENING_TOKENS))
    return {"id": with_words["id"], "word_ids": openings.to_arrow()}


def _curve(openings: Rows, n_words: int, seed: int) -> "Curve | None":
    tokens = openings.reduce(lambda batch: len(batch["word_ids"].flatten()), add) or 1
    sample = openings.filter(lambda batch: is_drawn(batch["id"], _SAMPLE_TOKENS / tokens, seed))
    threads = openings.runner.task_threads

    def in_one_task(batches: Batches) -> Batches:
        from sparklda.training.topic_count import topic_curve

        articles = pa.Table.from_batches(batches, _OPENINGS)
        shuffled = articles["word_ids"].take(np.argsort(id_hashes(articles["id"], seed)))
        yield from pickles([topic_curve(Documents.from_arrow(shuffled), n_words, seed, threads)]).to_batches()

    return next(unpickled(sample.gather(after_shuffle=True).map_parts(in_one_task, PICKLES).collect()), None)
