"""`compare`: two inputs, or two groups of one input."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from sparklda.analysis.compare.cells import with_cells
from sparklda.analysis.compare.on_runner import DOCUMENTS, compare_rows, with_titles
from sparklda.analysis.compare.results import PairResult, Pick
from sparklda.analysis.trends.column_survey import as_keys, as_texts
from sparklda.analysis.trends.columns import Articles, Column
from sparklda.config import CompareConfig, InputConfig
from sparklda.errors import InputError
from sparklda.report.comparison import as_private, comparison_page, comparison_rows, labelled
from sparklda.report.origins import Input, Origins
from sparklda.report.private import without_folders
from sparklda.rows import NewScratch, Rows, Runner, columns_of, no_scratch
from sparklda.runners.embedded.runner import EmbeddedRunner
from sparklda.runners.session import Session
from sparklda.sources import formats
from sparklda.sources.formats import Format, InputFile
from sparklda.sources.reading import Sources
from sparklda.sources.records import KEPT, REASON
from sparklda.sources.tables.types import as_text
from sparklda.stages.comparison import write_comparison
from sparklda.store.manifest import read_manifest
from sparklda.store.privacy import is_private
from sparklda.store.workspace import Workspace, is_workspace
from sparklda.text.languages import Language
from sparklda.text.rules import rules_code

_WITHOUT_ROWS = (Format.DUMP, *formats.DOCUMENTS)

Pair = tuple[str, str]


class DocumentSet(NamedTuple):
    """`records` has every column, and the skipped records too."""

    rows: Rows
    language: str | None  # None if nothing tells it.
    records: Rows | None = None


@dataclass(frozen=True)
class Source:
    """An input or a workspace's articles, and how to read it."""

    files: list[InputFile]
    config: InputConfig
    is_workspace: bool = False
    is_private: bool = False

    @classmethod
    def named(cls, name: str, config: InputConfig, session: Session) -> "Source":
        if is_workspace(folder := session.locate(name)):
            if (articles := read_manifest(folder / "articles")) is None:
                raise InputError(f"the workspace {name} has no articles; run `sparklda ingest` first")
            name = (folder / "articles").uri
            config = replace(
                config, text_column=None, id_column=None, split=None, language=articles.facts["language"]
            )
        return cls(session.discover([name], config), config, is_workspace(folder), is_private(folder))

    def read(self, runner: Runner, scratch: NewScratch, by: str | None = None) -> DocumentSet:
        """DOCUMENTS and their cells. With `by`, `group` has the value of that column, as text."""
        records = Sources(self.files, self.config).judged(runner, scratch)
        held = records.rows.hold(scratch)
        rows = held.where(REASON, KEPT)
        if by is None:
            return DocumentSet(with_cells(rows, *DOCUMENTS.names), records.language, held)
        own = rows.schema.remove(rows.schema.get_field_index(REASON))
        stored, *fields = Articles(own, 0, lambda names: rows).column(by, "--by", may_nest=True).path
        rows, column = with_cells(rows, *DOCUMENTS.names, group=stored), Column(("group", *fields))
        schema = rows.schema.set(rows.schema.get_field_index("group"), pa.field("group", pa.string()))
        rows = rows.map(lambda batch: columns_of(batch) | {"group": as_text(column.cells(batch))}, schema)
        return DocumentSet(rows, records.language, held)

    def origins(self, documents: DocumentSet, picks: Sequence[Pick], named: Sequence[str]) -> Origins:
        assert documents.records is not None
        tables = {
            place: without_folders(file.label)
            for place, file in enumerate(self.files)
            if not self.is_workspace and file.format not in _WITHOUT_ROWS
        }
        return Input(documents.records, tables).origins(picks, named)


def compare_sets(
    names: Pair, a: DocumentSet, b: DocumentSet, config: CompareConfig, scratch: NewScratch
) -> PairResult:
    if a.language and b.language and rules_code(a.language) != rules_code(b.language):
        raise InputError(
            f"the sets are in different languages (A: {a.language}, B: {b.language}); "
            "if they are not, pass --language"
        )
    comparison = compare_rows(
        a.rows,
        b.rows,
        Language.of(min(filter(None, (a.language, b.language)), default="en")),
        config,
        scratch,
    )
    return with_titles(names, comparison, (a.rows, b.rows))


def group_keys(values: pa.Array | Sequence[str]) -> pa.Array:
    return as_keys(as_texts(pa.array(values, pa.string())))


def groups_of(rows: Rows, pair: Pair) -> list[Rows]:
    """In any spelling, as `trends` takes them, unless it is two spellings that are compared."""
    if len(keys := group_keys(pair).unique()) < 2:
        return [rows.where("group", value) for value in pair]
    return [rows.filter(partial(_has_key, keys[side : side + 1])) for side in range(2)]


def _has_key(key: pa.Array, batch: pa.RecordBatch) -> pa.Array:
    return pc.is_in(group_keys(batch["group"]), key)


def compare_groups(
    pair: Pair, by: str, documents: DocumentSet, config: CompareConfig, scratch: NewScratch
) -> PairResult:
    a, b = (documents._replace(rows=rows) for rows in groups_of(documents.rows, pair))
    for value, side in zip(pair, (a, b), strict=True):
        if not len(side.rows.select("id").head(1)):
            present = documents.rows.select("group").with_counts(size=lambda batch: [1] * len(batch))
            some = present.aggregate(["group"], {"size": "sum"}).top(10, [("group", "ascending")])["group"]
            raise InputError(
                f"no document has {value!r} in the column {by!r}; "
                f"its values include: {', '.join(filter(None, some.to_pylist()))}"
            )
    return compare_sets(pair, a, b, config, scratch)


def trace_groups(
    source: Source, documents: DocumentSet, picks: Mapping[str, list[Pick]], named: Sequence[str]
) -> dict[str, Origins]:
    return dict.fromkeys(picks, source.origins(documents, list(chain.from_iterable(picks.values())), named))


def trace_inputs(
    sources: Mapping[str, Source],
    sets: Mapping[str, DocumentSet],
    picks: Mapping[str, list[Pick]],
    named: Sequence[str],
) -> dict[str, Origins]:
    """A small input that only a task has read is not among the `sets`, and is read again."""

    def documents(name: str) -> DocumentSet:
        return sets.get(name) or sources[name].read(EmbeddedRunner(cores=1), no_scratch)

    return {name: sources[name].origins(documents(name), its, named) for name, its in picks.items()}


def store_results(
    workspace: Workspace,
    results: Sequence[PairResult],
    origins: Mapping[str, Origins],
    config: CompareConfig,
    labels: Mapping[str, str],
    *,
    private: bool,
) -> None:
    """The page calls sets by their `labels`, and so do the tables of a private comparison."""
    shown = [labelled(as_private(result) if private else result, labels) for result in results]
    page = comparison_page(
        shown, {labels.get(name, name): its for name, its in origins.items()}, private=private
    )
    write_comparison(workspace, comparison_rows(shown if private else results), page, config)
