"""`sparklda export`"""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterator

from sparklda.cli.commands import add_model
from sparklda.config import Config
from sparklda.errors import ConfigError
from sparklda.pipeline.export import export_format, export_model, export_table
from sparklda.pipeline.home import at_home
from sparklda.runners.session import Session
from sparklda.store.models import StoredModel

SECTIONS = ()


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument(
        "--to", metavar="FILE", required=True, help="ends in .csv, .xlsx, .parquet, .delta, .json or .gensim"
    )
    parser.add_argument(
        "--format",
        choices=["csv", "xlsx", "parquet", "delta", "pyldavis", "gensim"],
        help="by default, as the file's name ends",
    )
    parser.add_argument("--shares", action="store_true", help="add a column for each topic's share")
    parser.add_argument(
        "--keep-order",
        action=BooleanOptionalAction,
        default=True,
        help="sort the rows into the input's order (on)",
    )
    parser.add_argument(
        "--guard",
        action=BooleanOptionalAction,
        default=True,
        help="in a CSV, put ' before text that a spreadsheet would run (on)",
    )
    parser.add_argument(
        "--overwrite", action="store_true", help="replace FILE even if sparklda did not write it"
    )


def run(arguments: Namespace, config: Config, session: Session) -> Iterator[str]:
    folder, target = session.locate(arguments.model), session.locate(arguments.to)
    kind = export_format(target, arguments.format)
    if kind in ("csv", "xlsx", "parquet", "delta"):
        with at_home(folder, session) as (workspace, model):
            options = {
                name: getattr(arguments, name) for name in ("overwrite", "shares", "keep_order", "guard")
            }
            n_rows = export_table(workspace, model, target, kind, **options)
        yield f"{n_rows:,} rows in {target.path}"
    elif arguments.shares:
        raise ConfigError(f"--shares is for a table, and {target.name} is a model for {kind}")
    else:
        stored = StoredModel.read(folder)
        export_model(stored, target, kind, overwrite=arguments.overwrite)
        yield f"{len(stored.model.alpha):,} topics in {target.path}"
