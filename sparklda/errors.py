"""Errors that a user can mend. Each message names the cause and the remedy."""


class SparkldaError(Exception):
    """A failure that needs a message and no traceback."""

    exit_code = 1


class ConfigError(SparkldaError):
    """A setting is unknown, out of range, or too much for the machine."""

    exit_code = 2


class InputError(SparkldaError):
    """An input, a workspace or a model cannot be used."""

    exit_code = 2


class DamagedError(InputError):
    """A stored table is not as it was written."""


class RejectedError(SparkldaError):
    """A snapshot failed the gate, or its source has stalled."""

    exit_code = 3


def root_cause(error: BaseException) -> str:
    """Spark wraps a failure in pages of Java trace. The last line that names an error is its cause."""
    if isinstance(error, SparkldaError):
        return str(error)
    lines = [line.strip().removeprefix("Caused by: ") for line in str(error).splitlines()]
    causes = [line for line in lines if line.partition(":")[0].endswith(("Error", "Exception"))]
    return (causes[-1] if causes else f"{type(error).__name__}: {lines[0] if lines else ''}")[:400]
