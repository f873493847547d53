"""A quicker start for the processes that are sparklda's alone."""

import gc
import sys


def start_quickly() -> None:
    # Libraries make many lasting objects as they load, which the collector would go through again and again.
    gc.set_threshold(50_000)
    _import_arrow_without_pandas()


def _import_arrow_without_pandas() -> None:
    """Arrow imports pandas to make its first array, and looks only once.

    That takes 0.3 s in each process, which is half again of a quick command such as `topics`.
    """
    if "pandas" in sys.modules:
        return
    import pyarrow as pa

    sys.meta_path.insert(0, _WithoutPandas)
    try:
        pa.array([0])
    finally:
        sys.meta_path.remove(_WithoutPandas)


class _WithoutPandas:
    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)
