import os
import subprocess
import sys

import pandas as pd
import pytest

import sparklda

TEXT = "The ferry left at dawn. Gulls followed the ferry, and the ferry passed the gulls. It rained."


def test_summarize_keeps_sentences_in_reading_order():
    assert sparklda.summarize(TEXT) == ["Gulls followed the ferry, and the ferry passed the gulls."]
    assert " ".join(sparklda.summarize(TEXT, summarizer="first", rate=0.5)) == TEXT.removesuffix(
        " It rained."
    )
    assert sparklda.summarize("") == []
    with pytest.raises(sparklda.SparkldaError, match="rate is 7"):
        sparklda.summarize(TEXT, rate=7)


def test_compare_takes_a_text_a_list_or_a_series_with_its_ids():
    a, b = "The baker lit the oven an hour before dawn.", "The ferry left the pier an hour before dawn."
    assert sparklda.compare(a, b) == sparklda.compare([a], [b])
    found = sparklda.compare(pd.Series({"x": a, "y": None}), {7: b}, sentences=1)
    assert [(found[side][0]["document"], found[side][0]["text"]) for side in "ab"] == [("x", a), ("7", b)]
    with pytest.raises(sparklda.SparkldaError, match="did you mean sentences"):
        sparklda.compare(a, b, sentence=1)


def test_importing_the_package_imports_no_spark_and_every_public_name_exists():
    program = "import sys, sparklda; assert 'pyspark' not in sys.modules\n"
    program += "from sparklda import *; print(summarize('Go.'))"
    run = subprocess.run(
        [sys.executable, "-c", program],
        env=os.environ | {"JAVA_HOME": os.devnull},
        capture_output=True,
        check=True,
    )
    assert run.stdout.strip() == b"['Go.']"
