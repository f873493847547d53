"""Large inputs for the benchmarks of scale."""

import bz2
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, count, islice
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sparklda.lda.documents import Documents
from sparklda.runners.machine import usable_cores

_OPENING = '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="en">\n'
_PAGE = (
    "<page>\n<title>Page {id}</title><ns>0</ns><id>{id}</id><revision><id>{id}</id>"
    '<timestamp>2026-01-01T00:00:00Z</timestamp><text xml:space="preserve">{text}</text></revision></page>\n'
)
_SUBJECTS = 200


def write_dump(path: Path, corpus: Path, n_words: int) -> int:
    """The corpus's articles as a multistream bzip2 dump, over and over. Returns the bytes of its XML."""
    xml_bytes, pieces = 0, chain([_OPENING], _pages(corpus, n_words), ["</mediawiki>\n"])
    with path.open("wb") as dump, ThreadPoolExecutor(cores := usable_cores()) as pool:
        while streams := [piece.encode() for piece in islice(pieces, 4 * cores)]:
            dump.writelines(pool.map(bz2.compress, streams))
            xml_bytes += sum(map(len, streams))
    return xml_bytes


def _pages(corpus: Path, n_words: int) -> Iterator[str]:
    ids, random = count(1), np.random.default_rng(0)
    for turn in count():
        for batch in pq.ParquetFile(corpus).iter_batches(256, columns=["text"]):
            words = pc.split_pattern(batch["text"].drop_null(), " ")
            texts = pc.binary_join(_reworded(words, random) if turn else words, " ").to_pylist()
            yield "".join(
                _PAGE.format(id=next(ids), text=escape(text.replace("\n", "\n\n"))) for text in texts
            )
            if (n_words := n_words - len(words.values)) <= 0:
                return


def _reworded(texts: pa.ListArray, random: np.random.Generator) -> pa.ListArray:
    """Each text's lower-case words change places, so that it keeps its topics and is no near copy."""
    places = np.flatnonzero(pc.match_substring_regex(texts.values, "^[a-z]+$"))
    owners, order = pc.list_parent_indices(texts).to_numpy()[places], np.arange(len(texts.values))
    order[places] = places[np.argsort(owners + random.random(len(places)))]
    return pa.ListArray.from_arrays(texts.offsets, texts.values.take(order))


def short_texts(n_texts: int, n_words: int = 50_000, length: int = 30) -> Documents:
    """Of two halves, each on one of 200 subjects, with Zipf's law within a subject."""
    random = np.random.default_rng(0)
    weights = np.cumsum(1 / (np.arange(n_words) + 10))
    ranks = weights.searchsorted(random.random((2 * n_texts, length // 2)) * weights[-1])
    shifts = random.integers(_SUBJECTS, size=(len(ranks), 1)) * (n_words // _SUBJECTS)
    return Documents(((ranks + shifts) % n_words).astype(np.int32).ravel(), np.arange(n_texts + 1) * length)
