"""`summarize`: a summary of each article."""

from sparklda.config import SummaryConfig
from sparklda.stages.text.sentences import ensure_sentences
from sparklda.stages.text.summaries import ensure_summaries
from sparklda.store.manifest import Manifest
from sparklda.store.workspace import Workspace


def summarize(workspace: Workspace, articles: Manifest, config: SummaryConfig) -> Manifest:
    return ensure_summaries(workspace, ensure_sentences(workspace, articles), config)
