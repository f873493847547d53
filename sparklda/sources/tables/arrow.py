"""Arrow's own files and streams, as Feather and Hugging Face's saved data sets are."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa

from sparklda.errors import InputError
from sparklda.sources.formats import ARROW_FILE, DECOMPRESSION_ERRORS, InputFile
from sparklda.sources.limits import ANY_BATCH_BYTES, require_modest
from sparklda.sources.zips import ZipFolders

# How a frame of Zstandard starts, and one of LZ4.
_FRAME_STARTS = [0xFD2FB528, 0x184D2204]
_LONGEST_BUFFER, _BLOCK_BYTES = 2**40, 2**23


def layout(file: InputFile) -> tuple[pa.Schema, list[int]]:
    """Its columns, and one group of rows, since a stream is read from its start."""
    with _opened(file.path) as stream:
        return _reader(stream).schema, [0]


def batches(path: str, group: int = 0) -> Iterator[pa.RecordBatch]:
    with _opened(path) as stream:
        _require_modest(stream, path)
        stream.seek(0)
        reader = _reader(stream)
        is_file = isinstance(reader, pa.ipc.RecordBatchFileReader)
        for batch in map(reader.get_batch, range(reader.num_record_batches)) if is_file else reader:
            batch.validate(full=True)  # Arrow trusts the offsets in a file, and would crash on damaged ones.
            yield batch


def _reader(stream: Any) -> Any:
    is_file = stream.read(len(ARROW_FILE)) == ARROW_FILE
    stream.seek(0)
    return pa.ipc.open_file(stream) if is_file else pa.ipc.open_stream(stream)


def _require_modest(stream: Any, path: str) -> None:
    """Arrow tells no size before it unpacks. Each packed buffer starts with its length, and then a frame."""
    last, n_unpacked = b"", 0
    while block := stream.read(_BLOCK_BYTES):
        words = np.frombuffer(last + block, "<i8", (len(last) + len(block)) // 8)
        lengths = words[:-1][np.isin(words[1:].view("<u4")[::2], _FRAME_STARTS)]
        last, n_unpacked = (
            block[-8:],
            n_unpacked + int(lengths[(lengths > 0) & (lengths < _LONGEST_BUFFER)].sum()),
        )
    require_modest(path, stream.tell(), n_unpacked, ANY_BATCH_BYTES)


@contextmanager
def _opened(path: str) -> Iterator[Any]:
    try:
        with pa.OSFile(path) if os.path.isfile(path) else ZipFolders().open(path) as stream:
            yield stream
    except (pa.ArrowException, *DECOMPRESSION_ERRORS) as error:
        raise InputError(f"{path} is a damaged or cut-off Arrow file; write it again") from error
