"""The forms of `sparklda refresh`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from sparklda.cli.commands import add_inputs, train
from sparklda.config import Config, DownloadConfig, RefreshConfig
from sparklda.config.dates import snapshot_date
from sparklda.errors import ConfigError
from sparklda.pipeline.carried import config_of_refresh
from sparklda.pipeline.refresh import Refresh, refreshing
from sparklda.pipeline.report import PAGE
from sparklda.report import terminal
from sparklda.runners.session import Session
from sparklda.schemas import ADDED, CHANGED
from sparklda.sources.formats import InputFile
from sparklda.sources.wiki.download import download
from sparklda.sources.wiki.mirror import Mirror
from sparklda.store.snapshots import Snapshots
from sparklda.text.usage import MARKED_SHARE

SECTIONS = (RefreshConfig, *train.SECTIONS, DownloadConfig)


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser, "*")
    parser.add_argument(
        "--snapshot", metavar="DATE", help="the input's date; with --wiki, by default the newest"
    )
    parser.add_argument("--wiki", metavar="WIKI", help="download this wiki, in place of INPUT")
    parser.add_argument("--accept", action="store_true", help="take the snapshot even if it fails the gate")
    parser.add_argument("--fresh", action="store_true", help="train new topics, not from the last model")
    parser.add_argument("--rollback", metavar="DATE", help="only point LATEST to this earlier snapshot")


def run(arguments: Namespace, config: Config, session: Session) -> Iterator[str]:
    sources = [arguments.inputs, arguments.wiki, arguments.rollback]
    if sum(map(bool, sources)) != 1 or (arguments.inputs and not arguments.snapshot):
        raise ConfigError("refresh takes INPUT... with --snapshot DATE, or --wiki WIKI, or --rollback DATE")
    for name in filter(None, (arguments.snapshot, arguments.rollback)):
        snapshot_date(name)
    with session.workspace(session.locate(arguments.out)) as root:
        if not arguments.fresh and (last := Snapshots(root).accepted_or_latest(arguments.snapshot)):
            config = config_of_refresh(
                root / f"snapshots/{last}/models/{config.model.name}", *arguments.settings
            )
        with refreshing(root, config) as refresh:
            if arguments.rollback:
                refresh.roll_back(arguments.rollback)
            else:
                _take(refresh, arguments, config, session)
    status = refresh.status
    if status.outcome == "accepted" and status.checks:
        yield "Articles: " + ", ".join(f"{count:,} {change}" for change, count in status.changes.items())
        if status.unlike is not None and (n_new := status.changes[ADDED] + status.changes[CHANGED]):
            yield (
                f"Unlike the corpus so far: {status.unlike:,} of the {n_new:,} new texts, or "
                f"{status.unlike / n_new:.0%}. About {MARKED_SHARE:.1%} is usual"
            )
        rows = [
            [check["name"], "passed" if check["passed"] else "FAILED", check["found"]]
            for check in status.checks
        ]
        yield terminal.table(rows, [False] * 3)
    yield f"{status.outcome}: {status.message}\nReport: {(root / f'snapshots/{status.latest}' / PAGE).path}"


def _take(refresh: Refresh, arguments: Namespace, config: Config, session: Session) -> None:
    mirror = Mirror(config.download) if arguments.wiki else None
    dump = mirror and mirror.find(arguments.wiki, arguments.snapshot)

    def files() -> list[InputFile]:
        inputs = (
            [download(mirror, dump, refresh.snapshots.root / "downloads").uri]
            if mirror and dump
            else arguments.inputs
        )
        found = session.discover(inputs, config.input)
        # Only now is the input's size known.
        refresh.snapshots.root.runner = session.runner(found, [config.model.engine])
        return found

    snapshot = dump.snapshot if dump else arguments.snapshot
    refresh.take(snapshot, files, is_fixed=dump is not None, accept=arguments.accept, fresh=arguments.fresh)
