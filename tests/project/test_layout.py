"""The code is laid out as docs/architecture.md says, and the manual names every setting."""

import ast
import re
from collections import Counter
from dataclasses import fields
from graphlib import TopologicalSorter
from pathlib import Path
from typing import get_type_hints

import pytest

from sparklda.config import Config, load_config, read_toml
from sparklda.config.study import load_study

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "sparklda"
PAGE = (ROOT / "docs/architecture.md").read_text("utf-8")
ROWS = [line.split("|") for line in PAGE.split("## ")[0].splitlines() if line.startswith("| `")]
LAYERS = [name for row in ROWS for name in re.findall(r"`(\w+)", row[1])]
WITH_SPARK = ("ml", "api", "runners.spark")
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
    if path.parent != PACKAGE or not path.name.startswith("__")
}


def imported_by(path):
    """Dotted names, also of imports inside functions, but not of those that only types need."""
    tree = ast.parse(path.read_text("utf-8"))
    tree.body = [
        node for node in tree.body if "TYPE_CHECKING" not in ast.dump(getattr(node, "test", ast.Pass()))
    ]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


IMPORTS = {module: set(imported_by(path)) for module, path in MODULES.items()}
OWN_IMPORTS = {
    module: {
        own if own in MODULES else own.rpartition(".")[0]
        for own in (name.removeprefix("sparklda.") for name in names if name.startswith("sparklda."))
    }
    & MODULES.keys()
    for module, names in IMPORTS.items()
}


def layer(module):
    return module.partition(".")[0]


def test_the_page_names_every_layer_and_room_and_no_other():
    assert sorted(LAYERS) == sorted(set(map(layer, MODULES)))
    rooms = {
        f"{re.findall(r'`([a-z]+)', row[1])[0]}/{room}"
        for row in ROWS
        for room in re.findall(r"`(\w+)/`", row[3])
    }
    folders = {path for path in PACKAGE.glob("*/*/") if any(path.glob("[!_]*")) and "__" not in path.name}
    assert rooms == {path.relative_to(PACKAGE).as_posix() for path in folders}


def test_the_files_that_the_page_names_exist():
    named = re.findall(r"`([\w/]+\.py)`", PAGE)
    assert named
    assert [name for name in named if not ((PACKAGE / name).exists() or (ROOT / name).exists())] == []


def test_imports_run_down_the_layers():
    faults = [
        f"{module} imports {other}"
        for module, others in OWN_IMPORTS.items()
        for other in others
        if LAYERS.index(layer(other)) < LAYERS.index(layer(module))
        or layer(other) == layer(module) == "stages"
    ]
    assert faults == []


def test_imports_make_no_circle():
    assert len(list(TopologicalSorter(OWN_IMPORTS).static_order())) == len(MODULES)


def test_only_the_spark_runner_and_the_api_import_pyspark():
    users = [module for module, names in IMPORTS.items() if {"pyspark", "py4j"} & set(map(layer, names))]
    assert users
    assert [module for module in users if not module.startswith(WITH_SPARK)] == []


def test_no_package_has_more_than_twenty_modules():
    sizes = Counter(path.parent for path in MODULES.values() if path.name != "__init__.py")
    assert {folder.name: size for folder, size in sizes.items() if size > 20} == {}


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
