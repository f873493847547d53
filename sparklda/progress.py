"""Progress on stderr: a line for each finished stage, and on a terminal a bar while it runs."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import RenderableType

log = logging.getLogger("sparklda")

# A quicker stage gets no line.
_NOTICED_SECONDS = 0.1


def _overlaps() -> bool:
    """Steps that overlap are reported by whoever started them."""
    return threading.current_thread() is not threading.main_thread()


def note(message: str) -> None:
    if not _overlaps():
        log.info("%s", message)


@contextmanager
def step(label: str, task_counts: Callable[[], tuple[int, int]] = lambda: (0, 0)) -> Iterator[None]:
    """`task_counts` gives the finished tasks, and all tasks, of the work in hand."""
    if _overlaps():
        yield
        return
    started = time.perf_counter()
    has_bar = sys.stderr.isatty() and log.isEnabledFor(logging.INFO)
    log.debug("%s", label)
    with _bar(label, started, task_counts) if has_bar else nullcontext():
        yield
    seconds = time.perf_counter() - started
    log.log(
        logging.INFO if seconds >= _NOTICED_SECONDS else logging.DEBUG, "%s: done in %.1f s", label, seconds
    )


@contextmanager
def _bar(label: str, started: float, task_counts: Callable[[], tuple[int, int]]) -> Iterator[None]:
    from rich.console import Console
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    def render() -> "RenderableType":
        done, tasks = task_counts()
        row = Table.grid(padding=(0, 1))
        # With no task finished there is no fraction to show, so the bar pulses.
        bar = ProgressBar(total=tasks or 1, completed=done, width=30, pulse=not done)
        row.add_row(
            Text(label),
            bar,
            f"{done}/{tasks} tasks" if tasks else "",
            f"{time.perf_counter() - started:.0f} s",
        )
        return row

    with Live(get_renderable=render, console=Console(stderr=True), transient=True, redirect_stdout=False):
        yield


@contextmanager
def transfer(label: str, done_bytes: int, all_bytes: int | None) -> Iterator[Callable[[int], None]]:
    """Yields the function to call with each number of bytes that arrives."""
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn, TransferSpeedColumn

    size = f"{all_bytes / 1e6:,.1f} MB" if all_bytes else "size unknown"
    log.info("fetching %s (%s)%s", label, size, f", from {done_bytes / 1e6:,.1f} MB on" if done_bytes else "")
    columns = BarColumn(), DownloadColumn(), TransferSpeedColumn(), TimeRemainingColumn()
    with (
        Progress(*columns, console=Console(stderr=True), transient=True)
        if sys.stderr.isatty()
        else nullcontext() as bar
    ):
        task = bar.add_task(label, total=all_bytes, completed=done_bytes) if bar is not None else None
        yield lambda count: bar.advance(task, count) if bar is not None and task is not None else None
