"""The forms of `sparklda compare`."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache, partial

from sparklda.analysis.compare.results import PairResult, Pick
from sparklda.config import CompareConfig, Config, InputConfig, ReportConfig
from sparklda.errors import ConfigError, InputError
from sparklda.files.folder import Folder
from sparklda.files.temporary import temporary_folder
from sparklda.pipeline.compare import (
    Source,
    compare_groups,
    compare_sets,
    store_results,
    trace_groups,
    trace_inputs,
)
from sparklda.pipeline.compare_pairs import compare_many_groups, compare_many_inputs, read_pairs
from sparklda.progress import log
from sparklda.report.comparison import as_json, as_text, picks_by_set
from sparklda.report.origins import Origins
from sparklda.rows import NewScratch, no_scratch
from sparklda.runners.session import Session
from sparklda.stages.comparison import PAGE

SECTIONS = (CompareConfig, InputConfig, ReportConfig)

# Finds where the sentences picked from each set are from.
Trace = Callable[[dict[str, list[Pick]]], dict[str, Origins]]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", metavar="SET", nargs="*", help="A B, or with --by, INPUT A B")
    parser.add_argument("--by", metavar="COLUMN", help="A and B are two values of this column of INPUT")
    parser.add_argument("--pairs", metavar="TABLE", help="compare each row's a and b, in parallel")
    parser.add_argument("--out", metavar="DIR", help="also write Parquet and a page to DIR/comparison")
    parser.add_argument("--json", action="store_true", help="print JSON, a line for each pair")


def run(arguments: Namespace, config: Config, session: Session) -> Iterator[str]:
    if len(arguments.inputs) != bool(arguments.by) + (0 if arguments.pairs else 2):
        raise ConfigError("compare takes A B, or INPUT --by COLUMN A B; --pairs TABLE stands in for A B")
    with ExitStack() as exits:
        # --out also lends the scratch space that executors on a cluster need.
        root = (
            session.locate(arguments.out)
            if arguments.out
            else Folder.local(exits.enter_context(temporary_folder()))
        )
        out = exits.enter_context(session.workspace(root))

        @cache
        def can_be_reached() -> bool:
            return bool(arguments.out) or session.runner().is_one_machine

        results, trace = _compare(
            arguments, config, session, lambda: out.scratch() if can_be_reached() else no_scratch()
        )
        if all(result.error for result in results):
            raise InputError(f"no pair could be compared; the first: {results[0].error}")
        for result in results:
            _warn(result)
        if arguments.out:
            private = bool(config.report.private)
            origins = {} if private else trace(picks_by_set(results))
            store_results(out, results, origins, config.compare, private=private)
            log.info("the page is %s", (out / PAGE).path)
    if arguments.json:
        yield "\n".join(json.dumps(as_json(result)) for result in results)
    else:
        yield "\n\n\n".join(map(as_text, results))


def _compare(
    arguments: Namespace, config: Config, session: Session, scratch: NewScratch
) -> tuple[list[PairResult], Trace]:
    by, table = arguments.by, arguments.pairs
    pairs = (
        read_pairs(table, config.input.encoding, session, scratch)
        if table
        else [tuple(arguments.inputs[-2:])]
    )
    names = arguments.inputs[:1] if by else dict.fromkeys(name for pair in pairs for name in pair)
    sources = {name: Source.named(name, config.input, session) for name in names}
    runner = session.runner([file for source in sources.values() for file in source.files])
    if by:
        source = sources[arguments.inputs[0]]
        documents = source.read(runner, scratch, by)
        trace = partial(trace_groups, source, documents)
        if table:
            return compare_many_groups(pairs, documents, config.compare), trace
        return [compare_groups(pairs[0], by, documents, config.compare, scratch)], trace
    if table:
        return compare_many_inputs(pairs, sources, runner, config.compare), partial(trace_inputs, sources, {})
    sets = {name: source.read(runner, scratch) for name, source in sources.items()}
    a, b = (sets[name] for name in pairs[0])
    return [compare_sets(pairs[0], a, b, config.compare, scratch)], partial(trace_inputs, sources, sets)


def _warn(result: PairResult) -> None:
    if result.comparison is None:
        messages = [result.error]
    else:
        verdict = result.comparison.verdict
        messages = [
            *result.comparison.warnings,
            *([verdict.message] if verdict.outcome in ("chance", "untested") else []),
        ]
    for message in messages:
        log.warning("%r against %r: %s", result.a, result.b, message)
