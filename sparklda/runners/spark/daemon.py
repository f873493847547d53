"""Spark's Python daemon for local mode, without the archives that Spark puts first on the path.

From pyspark.zip each worker compiles PySpark anew, and each task reads the archives' indexes again.
The installed package is the same code, already compiled. Workers are forked from this process, so what it
has imported costs them nothing.
"""

import sys
from importlib import import_module

_IN_EVERY_WORKER = (
    "pandas",
    "pyarrow.compute",
    "pyarrow.parquet",
    "pyspark.worker",
    "sparklda.runners.spark.stored",
)

if __name__ == "__main__":
    sys.path[:] = [entry for entry in sys.path if not entry.endswith(("pyspark.zip", "-src.zip", ".jar"))]
    for entry in [entry for entry in sys.path_importer_cache if entry not in sys.path]:
        del sys.path_importer_cache[entry]

    for module in _IN_EVERY_WORKER:
        import_module(module)

    from pyspark.daemon import manager

    manager()
