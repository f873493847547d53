"""Load the kernels, or on the first run compile them, while the text stages work."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sparklda.config import ModelConfig
from sparklda.lda.sampling.sweeps import sketch_count
from sparklda.progress import log, step

# Loading takes under a second; anything much longer is the compiler.
_LOADING_SECONDS = 3.0


def training_kernels(*models: ModelConfig) -> Callable[[], None]:
    """A use of the kernels that train and score these models, and of no others."""

    def use() -> None:
        from sparklda.lda.warm_up import compile_scoring, compile_training

        for needs in {(each.topics, sketch_count(each), each.finish_passes > 0) for each in models}:
            compile_training(*needs)
        compile_scoring()

    return use


@contextmanager
def loading_kernels(use: Callable[[], object]) -> Iterator[None]:
    """`use` calls each once. Leaving waits for it, so that a model's time is never the compiler's."""
    core_seconds: list[float] = []

    def load() -> None:
        # Whatever fails here fails again where the kernel is used, and is reported there.
        with suppress(Exception):
            use()
            core_seconds.append(time.thread_time())

    loader = threading.Thread(target=load, daemon=True)
    loader.start()
    yield
    loader.join(_LOADING_SECONDS)
    if loader.is_alive():
        with step("compiling the kernels, which only the first run does"):
            loader.join()
    elif sum(core_seconds) > _LOADING_SECONDS:
        log.info("compiled the kernels meanwhile, in %.0f s; later runs load them", core_seconds[0])
