"""sparklda beside other trainers of LDA: the same tokens, priors and evaluator.

Writes table.md, and for each number of topics points-K.json and quality-K.svg.
"""

import argparse
import json
import logging
import tempfile
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from benchmarks.race import report
from benchmarks.race.peers import PEERS, is_installed
from benchmarks.race.task import Task, kept
from benchmarks.race.track import Track
from sparklda.config import load_config
from sparklda.files.folder import Folder
from sparklda.pipeline.ingest import ingest
from sparklda.runners.machine import usable_cores
from sparklda.runners.session import Session

VARIANTS: dict[str, dict[str, Any]] = {
    "one-sketch": {"sketches": 1},
    "plain-gibbs": {"summarizer": "full", "finish_passes": 0, "iterations": 100},
}

log = logging.getLogger("benchmark")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add, others = parser.add_argument, [*VARIANTS, *PEERS]
    add("corpus", help="any input that `sparklda train` reads")
    add("--out", type=Path, default=Path("out/bench"))
    add("--language", help="by default it is detected")
    add("--sample", type=int, help="race on this many of the articles")
    add("--label", help="a column that the topics should recover")
    add("--topics", type=int, nargs="+", default=[100])
    add("--against", nargs="*", choices=others, default=others, help="variants of sparklda, and peers")
    add("--seeds", type=int, default=3, help="of sparklda")
    add("--mallet-seeds", type=int, default=1, help="with two or more, it gets an agreement too")
    add("--cap", type=float, default=150, help="seconds for each peer but MALLET")
    add(
        "--learn-priors",
        action=argparse.BooleanOptionalAction,
        help="by default MALLET does if sparklda does",
    )
    add(
        "--clock",
        choices=["wall", "core"],
        default="wall",
        help="wall: all cores, on an idle machine; core: CPU time, with each peer on one thread",
    )
    add("--keep", type=Path, help="a folder of peers' runs, to use again for the same tokens and settings")
    return parser.parse_args()


def race(track: Track, topics: int, arguments: argparse.Namespace, keep: Path) -> Iterator[report.Point]:
    def ours(trainer: str, seed: int, **settings: Any) -> report.Point:
        shared = {"topics": topics, "seed": seed, "learn_priors": arguments.learn_priors}
        return track.run_ours(trainer, load_config(_given(shared), settings))

    for seed in range(arguments.seeds):
        yield (default := ours(report.OURS, seed))
        for name in filter(VARIANTS.__contains__, arguments.against):
            yield ours(f"{report.OURS}, {name}", seed, **VARIANTS[name])
    for peer in filter(is_installed, filter(PEERS.__contains__, arguments.against)):
        is_mallet = peer == report.MALLET
        for seed in range(arguments.mallet_seeds if is_mallet else 1):
            task = Task(
                documents=track.documents,
                n_words=track.n_words,
                n_topics=topics,
                seed=seed,
                cores=usable_cores() if arguments.clock == "wall" else 1,
                learn_priors=is_mallet and default.learns_priors,
                cap_seconds=None if is_mallet else arguments.cap,
            )
            checkpoints, was_kept = kept(keep, peer, task, PEERS[peer])
            if was_kept:
                log.info("%s: an earlier run on the same tokens, from %s", peer, keep)
            yield from (track.score_peer(peer, checkpoint, task) for checkpoint in checkpoints)


def _given(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


def main() -> None:
    arguments = parse_arguments()
    logging.basicConfig(format="%(asctime)s %(message)s")
    log.setLevel(logging.INFO)
    out, clock, parts = arguments.out, arguments.clock, []
    out.mkdir(parents=True, exist_ok=True)
    if missing := [peer for peer in arguments.against if peer in PEERS and not is_installed(peer)]:
        parts.append(f"Left out, not installed: {', '.join(missing)}")
    config = load_config(_given({"language": arguments.language, "sample": arguments.sample}))
    with tempfile.TemporaryDirectory() as folder, Session() as session:
        files = session.discover([arguments.corpus], config.input)
        with session.workspace(Folder.local(Path(folder, "workspace")), files) as workspace:
            track = Track(workspace, ingest(workspace, files, config.input), config, arguments.label)
            for topics in arguments.topics:
                points = []
                for point in race(track, topics, arguments, arguments.keep or Path(folder, "peers")):
                    log.info("%s: %s, %.0f, %.3f", point.trainer, point.seconds, point.perplexity, point.npmi)
                    points.append(point)
                (out / f"points-{topics}.json").write_text(json.dumps(list(map(asdict, points))))
                rows = report.means(points, clock)
                report.write_plot(rows, clock, out / f"quality-{topics}.svg")
                parts += [f"## {topics} topics, in {clock} seconds", report.table(rows)]
                (out / "table.md").write_text("\n\n".join(parts) + "\n")
    print((out / "table.md").read_text())


if __name__ == "__main__":
    main()
