"""The forms of `sparklda compare`."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import cache, partial

from sparklda.analysis.compare.results import PairResult, Pick
from sparklda.analysis.sentiment.compared import with_tones
from sparklda.config import CompareConfig, Config, InputConfig, ReportConfig, SentimentConfig
from sparklda.errors import ConfigError, InputError
from sparklda.files.folder import Folder
from sparklda.files.temporary import temporary_folder
from sparklda.pipeline.compare import (
    DocumentSet,
    Source,
    compare_groups,
    compare_sets,
    store_results,
    trace_groups,
    trace_inputs,
)
from sparklda.pipeline.compare_pairs import compare_many_groups, compare_many_inputs, read_pairs
from sparklda.pipeline.report import keep_choices, withdraw_pages
from sparklda.progress import log
from sparklda.report.comparison import as_json, as_private, as_text, labelled, labels_of_paths, picks_by_set
from sparklda.report.origins import Origins
from sparklda.rows import NewScratch, no_scratch
from sparklda.runners.session import Session
from sparklda.sources.tables.columns import find_column
from sparklda.store.privacy import COMPARISON_PAGE, is_private

SECTIONS = (CompareConfig, InputConfig, SentimentConfig, ReportConfig)

# Finds where the sentences picked from each set are from.
Trace = Callable[[dict[str, list[Pick]], Sequence[str]], dict[str, Origins]]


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

        results, trace, is_of_private = _compare(
            arguments, config, session, lambda: out.scratch() if can_be_reached() else no_scratch()
        )
        if all(result.error for result in results):
            raise InputError(f"no pair could be compared; the first: {results[0].error}")
        for result in results:
            _warn(result)
        asked = config.report.private
        keep_choices(out, ReportConfig(private=(is_of_private or None) if asked is None else asked))
        private = is_private(root)
        labels = {} if arguments.by else labels_of_paths(results, private=private)
        if arguments.out:
            named = [*filter(None, [arguments.by]), *(config.report.columns or ())]
            origins = {} if private else trace(picks_by_set(results), named)
            store_results(out, results, origins, config.compare, labels, private=private)
            if private:
                withdraw_pages(out)
            log.info("the %spage is %s", "private " * private, (out / COMPARISON_PAGE).path)
        elif asked:
            results = [labelled(as_private(result), labels) for result in results]
    if arguments.json:
        yield "\n".join(json.dumps(as_json(result)) for result in results)
    else:
        yield "\n\n\n".join(map(as_text, results))


def _compare(
    arguments: Namespace, config: Config, session: Session, scratch: NewScratch
) -> tuple[list[PairResult], Trace, bool]:
    """The last says whether a set is a private workspace."""
    by, table = arguments.by, arguments.pairs
    pairs = (
        read_pairs(table, config.input.encoding, session, scratch)
        if table
        else [tuple(arguments.inputs[-2:])]
    )
    names = arguments.inputs[:1] if by else dict.fromkeys(name for pair in pairs for name in pair)
    sources = {name: Source.named(name, config.input, session) for name in names}
    runner = session.runner([file for source in sources.values() for file in source.files])
    private = any(source.is_private for source in sources.values())
    if by:
        source = sources[arguments.inputs[0]]
        documents = source.read(runner, scratch, by)
        _require_columns([documents], config.report)
        trace = partial(trace_groups, source, documents)
        results = (
            compare_many_groups(pairs, documents, config.compare)
            if table
            else [compare_groups(pairs[0], by, documents, config.compare, scratch)]
        )
        toned = with_tones(
            results,
            lambda value: documents._replace(rows=documents.rows.where("group", value)),
            config.sentiment,
        )
        return toned, trace, private
    if table:
        results = compare_many_inputs(pairs, sources, runner, config.compare)
        toned = with_tones(results, lambda name: sources[name].read(runner, scratch), config.sentiment)
        return toned, partial(trace_inputs, sources, {}), private
    sets = {name: source.read(runner, scratch) for name, source in sources.items()}
    _require_columns(list(sets.values()), config.report)
    a, b = (sets[name] for name in pairs[0])
    results = [compare_sets(pairs[0], a, b, config.compare, scratch)]
    return (
        with_tones(results, sets.__getitem__, config.sentiment),
        partial(trace_inputs, sources, sets),
        private,
    )


def _require_columns(sets: Sequence[DocumentSet], config: ReportConfig) -> None:
    present = {name: None for each in sets if each.records for name in each.records.schema.names}
    for column in config.columns or ():
        find_column(list(present), column, "--group")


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
