"""A task's complaint about the input reaches the user as it was worded, not inside a Java trace."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sparklda.errors import InputError
from sparklda.runners.spark.executors import lack_of
from sparklda.runners.spark.inputs import InputPaths, unreadable_file
from sparklda.runners.spark.interrupts import interrupt_behind

# In hexadecimal, since Spark rewraps and trims what a task raises.
_REFUSAL = re.compile(r"sparklda refuses: ([0-9a-f]+)")


@contextmanager
def reporting_refusals() -> Iterator[None]:
    """Around the work of a task."""
    try:
        yield
    except InputError as error:
        raise RuntimeError(f"sparklda refuses: {str(error).encode(errors='replace').hex()}") from None


@contextmanager
def raising_refusals(inputs: Sequence[InputPaths]) -> Iterator[None]:
    """Around an action. `inputs` are the files that Spark's own readers were given."""
    try:
        yield
    except Exception as error:
        if interrupt := interrupt_behind(error):
            raise interrupt from None
        if refusal := _REFUSAL.search(str(error)):
            raise InputError(bytes.fromhex(refusal[1]).decode()) from None
        if lacking := re.search(r"ModuleNotFoundError: No module named '(\w+)", str(error)):
            raise lack_of([lacking[1]]) from error
        if named := unreadable_file(str(error), inputs):
            raise named from error
        raise
