"""Every setting, grouped by the stage that depends on it. A name is both a TOML key and a flag."""

from dataclasses import dataclass, field

from sparklda.config.compare import CompareConfig
from sparklda.config.corpus import CorpusConfig
from sparklda.config.input import InputConfig
from sparklda.config.meaning import MeaningConfig
from sparklda.config.model import ModelConfig
from sparklda.config.refresh import DownloadConfig, RefreshConfig
from sparklda.config.report import ReportConfig
from sparklda.config.run import RunConfig
from sparklda.config.sentiment import SentimentConfig
from sparklda.config.steering import SteeringConfig
from sparklda.config.summary import SummaryConfig


@dataclass(frozen=True, kw_only=True)
class Config:
    input: InputConfig = field(default_factory=InputConfig)
    corpus: CorpusConfig = field(default_factory=CorpusConfig)
    summary: SummaryConfig = field(default_factory=SummaryConfig)
    steering: SteeringConfig = field(default_factory=SteeringConfig)
    model: ModelConfig = field(default_factory=ModelConfig)
    meaning: MeaningConfig = field(default_factory=MeaningConfig)
    sentiment: SentimentConfig = field(default_factory=SentimentConfig)
    compare: CompareConfig = field(default_factory=CompareConfig)
    refresh: RefreshConfig = field(default_factory=RefreshConfig)
    download: DownloadConfig = field(default_factory=DownloadConfig)
    report: ReportConfig = field(default_factory=ReportConfig)
    run: RunConfig = field(default_factory=RunConfig)
