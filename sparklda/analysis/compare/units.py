"""The verdict where documents belong together, as the paragraphs of a speech do.

Five speeches differ from any five others, so it is whole units that are shuffled between the sides. They are
found as `trends` finds them, in a sample of each side that the driver holds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array, diags_array

from sparklda.analysis.compare.cells import cell_columns
from sparklda.analysis.compare.matrices import term_matrix, vocabulary_of
from sparklda.analysis.trends.column_survey import as_texts
from sparklda.analysis.trends.columns import Column
from sparklda.analysis.trends.planning.likeness import Likeness, numbered
from sparklda.analysis.trends.planning.sample import Sample
from sparklda.analysis.trends.planning.units import ROW_ORDER, Unit, find_units
from sparklda.analysis.trends.sums import membership
from sparklda.rows import Columns, Rows
from sparklda.sources.records import POSITION
from sparklda.store.draws import id_hashes
from sparklda.text.languages import Language

_DOCUMENTS_A_SIDE, _CHARACTERS, _CELL_CHARACTERS, _FEATURES = 1000, 1500, 200, 200
_MOST_UNITS_A_SIDE = 300
# A smaller set is often put together by hand, subject by subject, so its order says little.
_LEAST_FOR_ORDER, _BLOCKS_A_SIDE, _NEAR_BLOCKS = 60, 6, 2
# Blocks of the two sides with this cosine are on one subject. Where a quarter are, the order is by subject.
_SAME_SUBJECT = 0.5


@dataclass(frozen=True)
class Units:
    """`cosines` is NaN for a pair of units that says nothing. The usual document's unit has this `size`."""

    name: str
    is_in_first: np.ndarray
    cosines: np.ndarray
    size: float
    is_of_a_sample: bool


def units_of(
    sides: Sequence[Rows], counts: Sequence[int], language: Language, named: str | None
) -> Units | None:
    """None if each document stands alone. `counts` are the sides' numbers of documents."""
    names = cell_columns(sides)
    # The sides are put in an order of their own, so that swapping them changes nothing.
    samples = sorted(
        (_sample(rows, list(names.values())) for rows in sides), key=lambda each: each["text"].to_pylist()
    )
    table, side_of = pa.concat_tables(samples), np.repeat([0, 1], list(map(len, samples)))
    vectors = _vectors(table["text"].to_pylist(), language)
    cells = {Column((name,)): table[f"c{n}"].combine_chunks() for n, name in enumerate(names)}
    sample = Sample(cells, _projected(vectors), None, max(sum(counts) / len(table), 1))

    likeness = Likeness(sample.features, side_of, scale=sample.scale)
    if unit := Unit(Column((named,))) if named else find_units(sample, likeness, [], None)[0]:
        return _units(unit.name, unit.groups(sample), side_of, vectors, sample.scale)
    if table[POSITION].null_count or min(map(len, samples)) < _LEAST_FOR_ORDER:
        return None
    if (starts := likeness.blocks()) is None:
        return None
    units = _units(ROW_ORDER, numbered(_evenly(starts, side_of), len(table)), side_of, vectors, sample.scale)
    if _share_a_subject(units):
        return None
    # A long speech spans a few blocks, which are then alike for no reason of their side's.
    places, sides_of = np.arange(len(units.cosines)), units.is_in_first
    units.cosines[(np.abs(places - places[:, None]) <= _NEAR_BLOCKS) & (sides_of == sides_of[:, None])] = (
        np.nan
    )
    return units


def _sample(rows: Rows, names: Sequence[str]) -> pa.Table:
    """In the input's order."""
    fields = {"id": pa.string(), "draw": pa.int64(), POSITION: pa.int64(), "text": pa.string()}
    schema = pa.schema(fields | {f"c{n}": pa.string() for n in range(len(names))})
    drawn = rows.map(partial(_drawn, names), schema).top(
        _DOCUMENTS_A_SIDE, [("draw", "ascending"), ("id", "ascending")]
    )
    return drawn.sort_by([(POSITION, "ascending"), ("id", "ascending")])


def _drawn(names: Sequence[str], batch: pa.RecordBatch) -> Columns:
    draws = id_hashes(batch["id"], "units")
    some = batch.take(lowest := np.argsort(draws)[:_DOCUMENTS_A_SIDE])

    def column(name: str) -> pa.Array:
        return some[name] if name in some.schema.names else pa.nulls(len(some))

    cells = {
        f"c{n}": pc.utf8_slice_codeunits(as_texts(column(name)), 0, _CELL_CHARACTERS)
        for n, name in enumerate(names)
    }
    text = pc.utf8_slice_codeunits(some["text"], 0, _CHARACTERS)
    return {"id": some["id"], "draw": draws[lowest], POSITION: column(POSITION), "text": text} | cells


def _vectors(texts: Sequence[str], language: Language) -> csr_array:
    """Each text's set of words, weighted by their rarity, at a length of 1."""
    words = [tuple(sorted(set(language.tokens(text)) - language.stop_words)) for text in texts]
    holds = term_matrix(words, vocabulary_of(words))
    weighted = csr_array(holds * np.log1p(len(texts) / holds.sum(axis=0)))
    return csr_array(diags_array(1 / np.sqrt(np.maximum((weighted**2).sum(axis=1), 1e-30))) @ weighted)


def _projected(vectors: csr_array) -> np.ndarray:
    """Words are added up in a few heaps with random signs, which keeps inner products on average."""
    random, n_words = np.random.default_rng(0), vectors.shape[1]
    heaps = membership(
        random.integers(_FEATURES, size=n_words), _FEATURES, random.choice([-1.0, 1.0], n_words)
    )
    return np.asarray((vectors @ heaps.T).toarray())


def _evenly(starts: np.ndarray, side_of: np.ndarray) -> np.ndarray:
    """The first rows of equal blocks: as many on each side as `starts` has, but enough for a test."""
    cuts = []
    for rows in (np.flatnonzero(side_of == side) for side in (0, 1)):
        count = np.clip(np.isin(starts, rows).sum(), _BLOCKS_A_SIDE, _MOST_UNITS_A_SIDE)
        cuts.append(rows[np.arange(count) * len(rows) // count])
    return np.concatenate(cuts)


def _products(groups: np.ndarray, vectors: csr_array) -> np.ndarray:
    """Between the groups' sums of their documents' vectors, each less the mean of them all."""
    sums, sizes = membership(groups) @ vectors, np.bincount(groups)
    mean = vectors.mean(axis=0)
    along = np.outer(sums @ mean, sizes)
    return np.asarray((sums @ sums.T).toarray() - along - along.T + np.outer(sizes, sizes) * (mean @ mean))


def _share_a_subject(units: Units) -> bool:
    across = units.cosines[units.is_in_first][:, ~units.is_in_first] > _SAME_SUBJECT
    return bool(4 * (across.any(axis=0).sum() + across.any(axis=1).sum()) >= len(units.cosines))


def _units(name: str, groups: np.ndarray, side_of: np.ndarray, vectors: csr_array, scale: float) -> Units:
    """A unit that is on both sides counts for the one that has most of it. Of many, the largest are taken."""
    sizes = np.bincount(groups)
    home = (2 * np.bincount(groups, side_of) > sizes).astype(int)
    largest = [
        np.flatnonzero(home == side)[np.argsort(-sizes[home == side], kind="stable")[:_MOST_UNITS_A_SIDE]]
        for side in (0, 1)
    ]
    taken = np.sort(np.concatenate(largest))
    rows = np.flatnonzero(np.isin(groups, taken) & (home[groups] == side_of))
    products = _products(np.searchsorted(taken, groups[rows]), vectors[rows])
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-12))
    cosines = products / np.outer(lengths, lengths)
    np.fill_diagonal(cosines, np.nan)
    return Units(
        name,
        home[taken] == 0,
        cosines,
        1 + (sizes @ sizes / len(groups) - 1) * scale,
        scale > 1.1 or len(taken) < len(sizes),
    )
