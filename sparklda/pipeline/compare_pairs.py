"""`compare --pairs`: many pairs of small sets, side by side. Each task compares its own on one core."""

import pickle
from collections.abc import Iterator, Sequence
from functools import partial

import pyarrow as pa

from sparklda import schemas
from sparklda.analysis.compare.results import PairResult
from sparklda.config import CompareConfig, InputConfig
from sparklda.errors import InputError
from sparklda.pipeline.compare import DocumentSet, Pair, Source, compare_sets, group_keys, groups_of
from sparklda.rows import (
    PICKLES,
    Columns,
    NewScratch,
    Rows,
    Runner,
    columns_of,
    no_scratch,
    pickles,
    unpickled,
)
from sparklda.runners.embedded.runner import EmbeddedRunner
from sparklda.runners.session import Session
from sparklda.sources.reading import Sources
from sparklda.sources.records import POSITION

MAX_PAIRS = 100_000
# Of both sets of one pair.
MAX_PAIR_BYTES = 2**25


def read_pairs(table: str, encoding: str, session: Session, scratch: NewScratch) -> list[Pair]:
    # Read as any table is, with its two columns standing in for the text and the id.
    config = InputConfig(text_column="a", id_column="b", encoding=encoding)
    files = session.discover([table], config)
    runner = EmbeddedRunner(cores=1) if all(file.is_local for file in files) else session.runner(files)
    records = Sources(files, config, needs_text=False).read(runner, scratch).rows
    rows = records.select("text", "id", POSITION).top(MAX_PAIRS + 1, [(POSITION, "ascending")]).to_pylist()
    if not 0 < len(rows) <= MAX_PAIRS or not all(row["text"] and row["id"] for row in rows):
        raise InputError(
            f"{table} must have 1 to {MAX_PAIRS:,} rows, each with a value in the columns a and b"
        )
    return [(row["text"], row["id"]) for row in rows]


def compare_many_inputs(
    pairs: Sequence[Pair], sources: dict[str, Source], runner: Runner, config: CompareConfig
) -> list[PairResult]:
    if remote := next((file for each in sources.values() for file in each.files if not file.is_local), None):
        raise InputError(f"{remote.path}: with --pairs, tasks open the sets by path; use one table and --by")
    runner.start()
    tasks = pickles((number, pair, [sources[name] for name in pair]) for number, pair in enumerate(pairs))
    results = runner.rows(tasks, spread=True).map(partial(_compare_inputs, config), PICKLES, in_python=True)
    return [result for _, result in sorted(_collected(results).items())]


def compare_many_groups(
    pairs: Sequence[Pair], documents: DocumentSet, config: CompareConfig
) -> list[PairResult]:
    """Each pair names two values of the column. A task gets the documents of both."""
    pairs_with: dict[str, list[int]] = {}
    for number, pair in enumerate(pairs):
        for value in set(group_keys(pair).to_pylist()):
            pairs_with.setdefault(value, []).append(number)

    def for_each_pair(batch: pa.RecordBatch) -> Iterator[Columns]:
        copies = [
            (row, pair)
            for row, group in enumerate(group_keys(batch["group"]).to_pylist())
            for pair in pairs_with.get(group, ())
        ]
        for first in range(0, len(copies), len(batch)):
            rows, numbers = zip(*copies[first : first + len(batch)], strict=True)
            yield columns_of(batch.take(list(rows))) | {"pair": numbers}

    compare = partial(_compare_group, pairs, documents.language, config)

    def each_pair(batch: pa.RecordBatch) -> Iterator[Columns]:
        for number in batch["pair"].unique().to_pylist():
            result = compare(number, pa.table(batch).filter(batch["pair"].to_numpy() == number))
            yield {"pickle": [pickle.dumps((number, result))]}

    parts = min(len(pairs), 4 * documents.rows.runner.cores)
    members = documents.rows.map(for_each_pair, schemas.extended(documents.rows.schema, pair=pa.int64()))
    results = _collected(members.map_groups("pair", each_pair, PICKLES, in_python=True, parts=parts))
    return [
        results.get(number) or compare(number, members.schema.empty_table()) for number in range(len(pairs))
    ]


def _collected(results: Rows) -> dict[int, PairResult]:
    return dict(unpickled(results.collect()))


def _compare_inputs(config: CompareConfig, tasks: pa.RecordBatch) -> Iterator[Columns]:
    for number, pair, sources in unpickled(tasks):
        try:
            _require_small(sum(file.entry.size for source in sources for file in source.files))
            a, b = (source.read(EmbeddedRunner(cores=1), no_scratch) for source in sources)
            result = compare_sets(pair, a, b, config, no_scratch)
        except InputError as error:
            result = PairResult(pair[0], pair[1], None, error=str(error))
        yield {"pickle": [pickle.dumps((number, result))]}


def _compare_group(
    pairs: Sequence[Pair], language: str | None, config: CompareConfig, number: int, members: pa.Table
) -> PairResult:
    try:
        _require_small(members["text"].nbytes)
        rows = EmbeddedRunner(cores=1).rows(members)
        a, b = (DocumentSet(side, language) for side in groups_of(rows, pairs[number]))
        return compare_sets(pairs[number], a, b, config, no_scratch)
    except InputError as error:
        return PairResult(*pairs[number], None, error=str(error))


def _require_small(size_bytes: int) -> None:
    if size_bytes > MAX_PAIR_BYTES:
        raise InputError("the sets are too large for one task; compare this pair alone")
