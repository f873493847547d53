"""Settings of topics by meaning."""

import os
from dataclasses import dataclass

from sparklda.config import rules
from sparklda.config.rules import Rule, Section, integer, setting
from sparklda.config.steering import AUTO, number_or_word
from sparklda.errors import ConfigError

NONE, ALL = "none", "all"
# What auto stands for, on a machine that has its own model or must use none.
EMBEDDINGS_VARIABLE = "SPARKLDA_EMBEDDINGS"
# The documents that are clustered are held on the driver, each with a number for every topic.
MOST_CLUSTERED, MOST_TOPICS = 30_000, 1000

_COUNT = integer(1)


@dataclass(frozen=True, kw_only=True)
class MeaningConfig(Section):
    embeddings: str = setting(
        AUTO,
        Rule(
            object,
            "auto, none, a model's name on the Hugging Face hub, or its folder",
            lambda model: isinstance(model, str | os.PathLike) and os.fspath(model).strip(),
            metavar="MODEL",
        ),
        "a sentence embedder on the Hugging Face hub or in a folder, none for words alone, or auto (auto)",
    )
    embed: int | str | None = setting(
        None,
        Rule(object, f"{_COUNT.allowed}, or all", lambda n: n == ALL or _COUNT.holds(n), number_or_word, "N"),
        "how many texts to embed, or all; by default a few thousand",
    )
    embedding_column: str | None = setting(None, rules.TEXT, "a column of vectors, in place of an embedder")

    def __post_init__(self) -> None:
        if hasattr(self.embeddings, "shape"):
            raise ConfigError(
                "embeddings names a model; put your vectors in a column, and pass embedding_column"
            )
        super().__post_init__()
        object.__setattr__(self, "embeddings", os.fspath(self.embeddings or NONE))
        if self.embedding_column and (self.embeddings != AUTO or self.embed):
            raise ConfigError("--embedding-column needs no embedder; leave out --embeddings and --embed")
        if self.embeddings == NONE and self.embed:
            raise ConfigError("--embeddings none embeds nothing; leave out --embed")

    @property
    def is_asked_for(self) -> bool:
        return bool(self.embeddings not in (AUTO, NONE) or self.embed or self.embedding_column)
