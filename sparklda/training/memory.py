"""Whether tables of K x V fit the driver and the tasks. docs/cluster.md has the measurements."""

from collections.abc import Mapping

from sparklda.config import ModelConfig
from sparklda.errors import ConfigError
from sparklda.progress import log
from sparklda.rows import Memory, Place, Runner

_GIB = 2**30
# Bytes for each topic and word. Every model is also scored, so training includes inference.
_INFERENCE_BYTES: dict[Place, int] = {"driver": 16, "python task": 16}
_GIBBS_BYTES: dict[Place, int] = {"driver": 20, "python task": 16, "result": 4}
# MLlib keeps several tables, in float64, on the JVM's heap.
_MLLIB_BYTES: dict[Place, int] = _GIBBS_BYTES | {"java driver": 40, "java task": 24}
# Python with its libraries and a batch of rows, before any table.
_PROCESS_BYTES = 2**29
_PLACES: dict[Place, str] = {
    "driver": "for Python on the driver",
    "java driver": "for Java on the driver",
    "python task": "for Python in each task",
    "java task": "for Java in each task",
    "result": "in a job's result",
}


def _training_bytes(config: ModelConfig) -> dict[Place, int]:
    return _GIBBS_BYTES if config.engine == "gibbs" else _MLLIB_BYTES


def models_that_fit(runner: Runner, config: ModelConfig, n_words: int) -> int:
    """How many such models the driver can hold at once."""
    needs, limits = _training_bytes(config), runner.memory()
    places = [place for place in limits if place in needs and place.endswith("driver")]
    return min(limits[place].size_bytes // (needs[place] * config.topics * n_words) for place in places)


def threads_that_fit(runner: Runner, table_bytes: int) -> int:
    """For a round's task, in which each thread has a table. On Spark, every core has room for one."""
    if "python task" in (limits := runner.memory()):
        return runner.task_threads
    other_tables = _GIBBS_BYTES["driver"] // 4
    return max(min(runner.task_threads, limits["driver"].size_bytes // 2 // table_bytes - other_tables), 1)


def require_memory(runner: Runner, config: ModelConfig, n_words: int) -> None:
    _require(
        runner.memory(), _training_bytes(config), config.topics, n_words, "lower --topics or --max-words"
    )


def require_memory_to_infer(limits: Mapping[Place, Memory], n_topics: int, n_words: int) -> None:
    _require(limits, _INFERENCE_BYTES, n_topics, n_words, "use a smaller model or a larger machine")


def _require(
    limits: Mapping[Place, Memory], needs: Mapping[Place, int], n_topics: int, n_words: int, remedy: str
) -> None:
    # A limit that a setting can raise is named first.
    for place, (available, setting) in sorted(limits.items(), key=lambda item: not item[1].setting):
        needed = needs.get(place, 0) * n_topics * n_words
        if needed > available:
            raise ConfigError(
                f"{n_topics:,} topics of {n_words:,} words need {needed / _GIB:.1f} GiB {_PLACES[place]}, "
                f"which has {available / _GIB:.1f}; {remedy}" + (setting and f", or raise {setting}")
            )
        # Python can live on what the heap leaves unused, until the heap fills.
        if setting and place in ("driver", "python task") and needed + _PROCESS_BYTES > available:
            log.warning(
                "%.1f GiB %s may be too little: it can take %.1f; raise %s",
                *(available / _GIB, _PLACES[place], (needed + _PROCESS_BYTES) / _GIB, setting),
            )
