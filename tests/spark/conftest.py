import pytest


@pytest.fixture
def far(spark, tmp_path):
    """`tmp_path`, under a name that only Hadoop's layer can open."""
    name = tmp_path.name.replace("_", "")
    spark.conf.set(key := f"fs.viewfs.mounttable.{name}.link./data", tmp_path.as_uri())
    yield f"viewfs://{name}/data"
    spark.conf.unset(key)
