import numpy as np
import pyarrow as pa
import pytest

from sparklda.training.rounds import transfer
from sparklda.training.rounds.compression import Compressed


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(transfer, "_BLOCK_CELLS", 200)


def sparse(random, shape, dtype):
    numbers = random.random(shape) * 2 ** random.integers(28)
    return (numbers * (random.random(shape) < random.choice([0, 0.1, 1]))).astype(dtype)


@pytest.mark.parametrize("dtype", [np.uint16, np.int64, np.float32])
@pytest.mark.parametrize("length", [0, 1, 1000])
def test_a_squeezed_array_comes_back_whole(dtype, length):
    numbers = (np.random.default_rng(0).random(length) * 60_000).astype(dtype)
    np.testing.assert_array_equal(Compressed.of(numbers).array(), numbers, strict=True)


@pytest.mark.parametrize("seed", range(20))
def test_a_table_arrives_whole_and_sums_add_up_however_they_are_merged(seed):
    random = np.random.default_rng(seed)
    shape = tuple(random.integers(1, 70, size=2))
    table = sparse(random, shape, np.float32)
    arrived = transfer.add_up(transfer.blocks_of(table, threads=2), np.zeros_like(table), threads=2)
    np.testing.assert_array_equal(arrived, table)

    parts = [sparse(random, shape, np.int32) for _ in range(3)]
    rows = pa.Table.from_batches([*transfer.block_rows(*parts[:2]), *transfer.block_rows(parts[2])])
    merged = pa.Table.from_batches(transfer.merge_blocks(iter(rows.sort_by("first_word").to_batches(3))))
    assert len(merged) == len(rows) // 2
    for each in (rows, merged):
        np.testing.assert_array_equal(transfer.add_blocks(each, np.zeros(shape, np.int32)), sum(parts))
