"""How a workspace or a model reads text, as stored with it. A later release must read it the same way."""

from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from sparklda import schemas
from sparklda.config import CorpusConfig
from sparklda.store.manifest import Manifest
from sparklda.store.workspace import Workspace
from sparklda.text.languages import Language
from sparklda.text.terms import TermRules
from sparklda.text.usage import Usage

RULE_TABLES = {"repeated": schemas.REPEATED, "phrases": schemas.PHRASES}


def stored_language(facts: Mapping[str, Any]) -> Language:
    """From the facts of articles/, or a model's text settings. Format 1 had only the first rules."""
    return (
        Language.restore(facts["text_rules"]) if "text_rules" in facts else Language.of(facts["language"], 1)
    )


def language_of(workspace: Workspace) -> Language:
    return stored_language(workspace.require("articles").facts)


def word_settings(language: str, config: CorpusConfig) -> dict[str, Any]:
    """The settings that decide which terms a text has, as manifests record them."""
    lists = {name: sorted(set(getattr(config, name))) for name in ("stop_words", "keep_words")}
    return {"language": language, "word_form": config.word_form, **lists, "phrases": [], "repeated_keys": []}


def workspace_rules(workspace: Workspace, settings: Mapping[str, Any], tables: Iterable[str]) -> TermRules:
    """`tables` are those of RULE_TABLES to apply."""
    stored = {name: (workspace / name).read_small(RULE_TABLES[name]) for name in tables}
    return term_rules({**settings, "text_rules": language_of(workspace).stored()}, stored)


def term_rules(text: Mapping[str, Any], tables: Mapping[str, pa.Table]) -> TermRules:
    """`text` has the vocabulary's settings and its language's rules; `tables` has any of RULE_TABLES."""
    return TermRules(
        language=stored_language(text),
        word_form=text["word_form"],
        stop_words=tuple(text["stop_words"]),
        keep_words=tuple(text["keep_words"]),
        repeated_keys=tuple(tables["repeated"]["key"].to_pylist()) if "repeated" in tables else (),
        phrases=tuple(tables["phrases"]["phrase"].to_pylist()) if "phrases" in tables else (),
    )


def usage_of(table: pa.Table, model: Manifest) -> Usage:
    return Usage(table["word"].to_numpy(), table["weight"].to_numpy(), model.facts["usage_limits"])
