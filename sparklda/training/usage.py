"""A model's usage/: how its corpus uses words, by which it tells the texts that are unlike that corpus."""

import pyarrow as pa

from sparklda import schemas
from sparklda.files.folder import Folder
from sparklda.rows import Columns
from sparklda.store.draws import is_drawn
from sparklda.store.split import training_sentences
from sparklda.store.text_rules import workspace_rules
from sparklda.store.workspace import Workspace
from sparklda.text.usage import Usage, opening_columns

# Of content words, of which the scored opening of a long article has about so many.
_DRAWN_TOKENS, _OPENING_TOKENS = 250_000, 100


def write_usage(workspace: Workspace, model: Folder) -> dict[str, tuple[float, float]]:
    """From a sample of the training text. Returns the limits, for the model's manifest."""
    vocabulary = workspace.require("vocabulary")
    sizes = workspace.require("corpus").facts
    share = _DRAWN_TOKENS / min(sizes["train_tokens"], _OPENING_TOKENS * sizes["train_articles"])

    def openings(batch: pa.RecordBatch) -> Columns:
        drawn = batch.filter(is_drawn(batch["id"], share, 0))
        return opening_columns(drawn["words"], drawn["keys"])

    training = training_sentences(workspace, ["id", "words", "keys"], vocabulary.settings["test_share"])
    sample = training.map(openings, schemas.only(schemas.SENTENCES, "words", "keys")).collect()
    rules = workspace_rules(workspace, vocabulary.settings, ["repeated"])
    usage = Usage.of(sample["words"].combine_chunks(), sample["keys"].combine_chunks(), rules)
    (model / "usage").write_small(pa.table({"word": usage.hashes, "weight": usage.weights}), schemas.USAGE)
    return usage.limits
