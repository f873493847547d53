import subprocess
import sys

# In a new process, since other tests have loaded every kernel in this one.
PROGRAM = """
import gc

import numpy as np
from numba.core.dispatcher import Dispatcher

from sparklda.lda.documents import Documents
from sparklda.lda.finishing.passes import Finishing
from sparklda.lda.sampling.sketching import sketch
from sparklda.lda.warm_up import compile_training

def count_loaded():
    return sum(len(each.signatures) for each in gc.get_objects() if isinstance(each, Dispatcher))

compile_training(5, 3, will_finish=True)
print(count_loaded())
documents = Documents.from_lists(np.random.default_rng(0).integers(30, size=(40, 20)))
start = sketch(documents, 30, 5, alpha=0.1, beta=0.01, seed=0, sweeps=3, will_finish=True, sketches=3)
Finishing.of(start, np.bincount(documents.word_ids), 2).run(start.word_topic, documents)
print(count_loaded())
"""


def test_training_needs_no_kernel_that_was_not_loaded_ahead():
    ahead, after = map(int, subprocess.check_output([sys.executable, "-c", PROGRAM]).split())
    assert ahead == after > 0
