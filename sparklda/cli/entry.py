"""Run a command, and turn its outcome into an exit code and at most one message."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sparklda.cli.arguments import parse_arguments
from sparklda.cli.commands import COMMANDS, module_of
from sparklda.errors import SparkldaError, root_cause
from sparklda.runners.embedded.start_up import start_quickly


class _TerminatedError(KeyboardInterrupt):
    """A scheduler's request to stop, which is honoured as Ctrl-C is."""


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    _log_to_stderr(logging.DEBUG if "--verbose" in argv else logging.INFO)
    try:
        with _interrupted_by_sigterm():
            for number, paragraph in enumerate(paragraphs(argv)):
                print("\n" * (number > 0) + paragraph, flush=True)
    except SparkldaError as error:
        return _fail(str(error), error.exit_code)
    except KeyboardInterrupt as error:
        cause = signal.SIGTERM if isinstance(error, _TerminatedError) else signal.SIGINT
        return _fail("interrupted; the same command carries on from the last finished stage", 128 + cause)
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would complain again on flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        if "--verbose" in argv:
            raise
        return _fail(f"{root_cause(error)} (--verbose shows more)", 1)
    return 0


def run() -> None:
    """As a program of its own, which need not wait for libraries to unload, or for threads still at work."""
    if sys.argv[1:2] and sys.argv[1] in COMMANDS:
        start_quickly()
    exit_code = main()
    if "pyspark" in sys.modules and exit_code == 0:
        sys.exit(0)
    logging.shutdown()
    os._exit(exit_code)


def paragraphs(argv: Sequence[str]) -> Iterator[str]:
    """Run the command, and yield what it has to say."""
    arguments, config = parse_arguments(argv)
    from sparklda.report.terminal import printable
    from sparklda.runners.session import Session

    with Session(config.run) as session:
        yield from map(printable, module_of(arguments.command).run(arguments, config, session))


@contextmanager
def _interrupted_by_sigterm() -> Iterator[None]:
    def interrupt(*_: object) -> None:
        raise _TerminatedError

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _fail(message: str, exit_code: int) -> int:
    shown = "".join(character if character.isprintable() else " " for character in message)
    print(f"sparklda: error: {shown}", file=sys.stderr, flush=True)
    return exit_code


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        level = "warning: " if record.levelno >= logging.WARNING else ""
        return f"{self.formatTime(record, '%H:%M:%S')} {level}{record.getMessage()}"


def _log_to_stderr(level: int) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Formatter())
    log = logging.getLogger("sparklda")
    log.handlers, log.propagate = [handler], False
    log.setLevel(level)
