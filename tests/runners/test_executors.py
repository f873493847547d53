"""The packages that executors are asked for are those that the code of tasks imports."""

import re
import sys
from pathlib import Path

import sparklda
from sparklda.runners.spark import executors

IN_TASKS = ("text", "summarizers", "lda", "sources", "stages", "training", "embeddings", "analysis", "store")
# They come with another that is asked for, or only the driver uses them.
NOT_ASKED = {"llvmlite", "requests", "gensim", "huggingface_hub", "transformers", "sentence_transformers"}


def test_every_package_that_tasks_import_is_asked_for():
    sources = (
        path.read_text() for room in IN_TASKS for path in Path(sparklda.__path__[0], room).rglob("*.py")
    )
    lines = re.findall(
        r"^ *(?:from (\w+)[\w.]* import|import (\w+)[\w.]*(?: as \w+)?$)", "\n".join(sources), re.M
    )
    imported = {"".join(line) for line in lines} - sys.stdlib_module_names - NOT_ASKED
    assert imported | {"pandas"} == {*executors.ALWAYS.split(), *executors.ONCE_THE_DRIVER_HAS_USED.split()}


def test_a_stemmer_is_asked_for_only_by_a_job_that_stems(monkeypatch):
    monkeypatch.delitem(sys.modules, "Stemmer", raising=False)
    assert "Stemmer" not in executors.needed_packages()
    monkeypatch.setitem(sys.modules, "Stemmer", object())
    assert "Stemmer" in executors.needed_packages()
