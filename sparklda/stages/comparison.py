"""comparison/: the tables and the page of one comparison, or of many."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import pyarrow as pa

from sparklda import schemas
from sparklda.config import CompareConfig
from sparklda.files.folder import Folder
from sparklda.store.workspace import Stage, Workspace


def write_comparison(
    workspace: Workspace, tables: Mapping[str, Sequence[dict[str, Any]]], page: str, config: CompareConfig
) -> None:
    def build(staged: Folder) -> None:
        for name, rows in tables.items():
            schema = schemas.COMPARISON[name]
            (staged / name).write_small(pa.Table.from_pylist(rows, schema), schema)
        staged.files.write((staged / "index.html").path, page.encode())

    stage = Stage("comparison", "writing the comparison", 1, asdict(config), uses_runner=False)
    workspace.ensure(stage, build, again=True)
