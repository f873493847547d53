"""`sparklda study`, and its dry run."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from sparklda.analysis.study.answers import answers, by_setting, compared_topic_counts
from sparklda.cli.commands import add_inputs, train
from sparklda.config import Config, MeaningConfig, ReportConfig, SentimentConfig
from sparklda.config.study import StudiedCorpus
from sparklda.errors import SparkldaError
from sparklda.pipeline.report import PAGE, keep_choices, update_reports
from sparklda.pipeline.study import run_study
from sparklda.report import terminal
from sparklda.runners.machine import usable_cores
from sparklda.runners.session import Session, is_submitted
from sparklda.sources.formats import InputFile
from sparklda.store.workspace import Workspace

# The papers train on words.
SECTIONS = tuple(section for section in train.SECTIONS if section not in (MeaningConfig, SentimentConfig))


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser, "*", "in place of the file's corpora; or NAME=PATH, for one of them")
    parser.add_argument("--dry-run", action="store_true", help="list the work, and estimate its time")
    parser.add_argument("--mixtures", action="store_true", help="also write each model's mixtures")


def run(arguments: Namespace, config: Config, session: Session) -> Iterator[str]:
    corpora: list[StudiedCorpus] = arguments.corpora
    files = [session.discover(corpus.inputs, corpus.config.input) for corpus in corpora]
    engines = [trial.model.engine for corpus in corpora for trial in corpus.trials]
    root = session.workspace(
        session.locate(arguments.out), [file for each in files for file in each], engines
    )
    if arguments.dry_run:
        yield from _dry_run(root, corpora, files, root.runner.cores if is_submitted() else usable_cores())
        return
    with root:
        keep_choices(root, ReportConfig(private=config.report.private))
        failures = run_study(root, corpora, files, mixtures=arguments.mixtures)
        rows = update_reports(root, config.report)
    if chosen := answers(by_setting(rows)):
        yield terminal.answers_table(chosen)
        yield from compared_topic_counts(chosen, rows)
        yield "\n".join({answer["corpus"]: answer["command"] for answer in reversed(chosen)}.values())
        yield f"Report: {(root / PAGE).path}"
    if failures:
        first = failures[0]
        raise SparkldaError(
            f"{len(failures):,} of the models failed, and the same command tries them again; "
            f"{first['model']}: {first['error']}"
        )


def _dry_run(
    root: Workspace, corpora: Sequence[StudiedCorpus], files: Sequence[Sequence[InputFile]], n_cores: int
) -> Iterator[str]:
    from sparklda.pipeline.estimate import estimate

    work, longest, n_pending, n_models = 0.0, 0.0, 0, 0
    for corpus, its_files in zip(corpora, files, strict=True):
        found = estimate(root.beneath(corpus.name) if corpus.name else root, corpus, its_files)
        size = (
            f"{found.tokens:,} tokens"
            if found.is_measured
            else f"about {found.tokens:,} tokens, by its files' size"
        )
        rows = [
            [name, "done" if seconds is None else terminal.duration(seconds)]
            for name, seconds in found.models.items()
        ]
        yield f"{corpus.name or root.root.name}: {size}\n" + terminal.table(
            [["Model", "On one core"], *rows], [False, True]
        )
        pending = list(filter(None, found.models.values()))
        work, longest = work + found.shared_core_seconds + sum(pending), max([longest, *pending])
        n_pending, n_models = n_pending + len(pending), n_models + len(found.models)
    time = terminal.duration(max(work / n_cores, longest))
    yield f"{n_pending:,} of {n_models:,} models to train. Estimated time: about {time} on {n_cores} cores."
