"""Imports run down the list in docs/architecture.md, and the manual names every setting."""

import ast
import re
from dataclasses import fields
from pathlib import Path
from typing import get_type_hints

import pytest

from sparklda.config import Config, load_config, read_toml
from sparklda.config.study import load_study

ROOT = Path(__file__).parents[2]
LAYERS = [
    *("__main__", "cli", "ml", "api", "pipeline", "report", "analysis", "stages", "training", "runners"),
    *(
        "sources",
        "store",
        "rows",
        "files",
        "schemas",
        "embeddings",
        "progress",
        "summarizers",
        "embeddings",
        "text",
        "lda",
        "config",
        "errors",
    ),
]
WITH_SPARK = ("ml.py", "api/", "runners/spark/")
MODULES = sorted(set((ROOT / "sparklda").rglob("*.py")) - {ROOT / "sparklda/__init__.py"})


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_run_down_the_layers():
    faults = []
    for path in MODULES:
        layer = path.relative_to(ROOT / "sparklda").parts[0].removesuffix(".py")
        for package, *rest in imported_by(path):
            goes_up = package == "sparklda" and rest and LAYERS.index(rest[0]) < LAYERS.index(layer)
            joins_stages = package == "sparklda" and layer == "stages" and rest[:1] == ["stages"]
            may_use_spark = path.relative_to(ROOT / "sparklda").as_posix().startswith(WITH_SPARK)
            if goes_up or joins_stages or (package in ("pyspark", "py4j") and not may_use_spark):
                faults.append(f"{path.name} in {layer} imports {package}.{'.'.join(rest)}")
    assert faults == []


def test_the_manual_lists_every_setting_and_no_other():
    manual = (ROOT / "docs/commands.md").read_text("utf-8")
    listed = set(re.findall(r"^\| `--([\w-]+)", manual, re.MULTILINE))
    settings = {each.name for section in get_type_hints(Config).values() for each in fields(section)}
    assert listed == {name.replace("_", "-") for name in settings}


@pytest.mark.parametrize("path", sorted((ROOT / "conf").glob("*.toml")), ids=lambda path: path.name)
def test_each_settings_file_is_valid_and_changes_something(path):
    settings = read_toml(str(path))
    if "grid" in settings:
        assert len(load_study(settings, {}, ["any.csv"])[0].trials) > 1
    else:
        assert load_config(settings) != Config()
