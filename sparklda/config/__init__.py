"""Settings: frozen, and checked before any work."""

from sparklda.config.compare import CompareConfig
from sparklda.config.corpus import CorpusConfig
from sparklda.config.input import InputConfig
from sparklda.config.loading import load_config
from sparklda.config.meaning import MeaningConfig
from sparklda.config.model import ModelConfig
from sparklda.config.recorded import recorded
from sparklda.config.refresh import DownloadConfig, RefreshConfig
from sparklda.config.report import ReportConfig
from sparklda.config.run import RunConfig
from sparklda.config.sections import Config
from sparklda.config.sentiment import SentimentConfig
from sparklda.config.steering import SteeringConfig
from sparklda.config.summary import SummaryConfig
from sparklda.config.toml import read_toml

# What `train` and `fit` take.
TRAINING_SECTIONS = (
    InputConfig,
    CorpusConfig,
    SummaryConfig,
    SteeringConfig,
    ModelConfig,
    MeaningConfig,
    SentimentConfig,
    ReportConfig,
)

__all__ = [
    "TRAINING_SECTIONS",
    "CompareConfig",
    "Config",
    "CorpusConfig",
    "DownloadConfig",
    "InputConfig",
    "MeaningConfig",
    "ModelConfig",
    "RefreshConfig",
    "ReportConfig",
    "RunConfig",
    "SentimentConfig",
    "SteeringConfig",
    "SummaryConfig",
    "load_config",
    "read_toml",
    "recorded",
]
