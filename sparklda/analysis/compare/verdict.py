"""Do the sides differ by more than two random parts of one set would?

Words clump within documents, so a test that takes words as independent finds differences everywhere.
Both tests here take whole documents as the unit, and hold however the words of a document are related.
Where documents belong together, a difference must also hold between whole units.
"""

import math
from collections.abc import Sequence

import numpy as np

from sparklda.analysis.compare.cells import cell_columns
from sparklda.analysis.compare.counts import SideCounts
from sparklda.analysis.compare.matrices import term_matrix, vocabulary_of
from sparklda.analysis.compare.results import Verdict
from sparklda.config import CompareConfig
from sparklda.errors import InputError
from sparklda.rows import Rows
from sparklda.sources.tables.columns import find_column
from sparklda.text.languages import Language

Terms = tuple[str, ...]

LEVEL = 0.01
_SHUFFLES, _CENTRINGS = 1999, 5


def judge(a: SideCounts, b: SideCounts, seed: int) -> Verdict:
    for name, side in ("A", a), ("B", b):
        if not side.n_documents:
            raise InputError(f"set {name} is empty or has no words to compare; give it a document with text")
    if a.fingerprint == b.fingerprint:
        return Verdict("identical", "nothing differs: the two sets hold the same sentences")
    if not _are_enough(len(a.sample), len(b.sample)):
        message = "too few documents to tell whether the differences are more than chance; it takes 5 a side"
        return Verdict("untested", message)
    p_value = shuffle_p_value(*_documents_to_test(a, b), seed)
    if len(a.sample) + len(b.sample) < a.n_documents + b.n_documents:
        # A sample may miss a small difference that the full counts show. Two tries cost a factor of two.
        p_value = min(1.0, 2 * min(p_value, word_p_value(a, b)))
    if p_value > LEVEL:
        return Verdict("chance", f"the differences are no more than chance (p = {p_value:.2g})", p_value)
    return Verdict("different", "the sets differ by more than random parts of one set would", p_value)


def judge_units(
    verdict: Verdict,
    sides: Sequence[Rows],
    counts: Sequence[SideCounts],
    language: Language,
    config: CompareConfig,
) -> Verdict:
    """The verdict on documents, unless it found a difference and they belong together."""
    named = (
        None
        if config.unit in (None, "none")
        else find_column(list(cell_columns(sides)), str(config.unit), "--unit")
    )
    if config.unit == "none" or verdict.outcome != "different":
        return verdict
    # Only here, since the import is slow.
    from sparklda.analysis.compare.units import units_of

    if not (units := units_of(sides, [each.n_documents for each in counts], language, named)):
        return verdict
    n_first, n_units = int(units.is_in_first.sum()), len(units.is_in_first)
    counted = f"documents that belong together count as one, by {units.name}"
    if not (0 < n_first < n_units and _are_enough(n_first, n_units - n_first)):
        message = (
            f"too few to tell whether the differences are more than chance; it takes 5 a side, and {counted}"
        )
        return Verdict("untested", message, None, units.name)
    p_value = _unit_p_value(units.cosines, units.is_in_first, config.seed)
    if units.is_of_a_sample:
        p_value = min(1.0, 2 * min(p_value, word_p_value(counts[0], counts[1], units.size)))
    if p_value > LEVEL:
        message = f"the differences are no more than chance (p = {p_value:.2g}); {counted}"
        return Verdict("chance", message, p_value, units.name)
    return Verdict("different", f"{verdict.message}; {counted}", p_value, units.name)


def _unit_p_value(cosines: np.ndarray, is_in_first: np.ndarray, seed: int) -> float:
    """The share of random splits of the units whose own sides' pairs are as alike. NaN marks no pair."""
    centred = cosines
    for _ in range(_CENTRINGS):
        means = np.nanmean(centred, axis=0)
        centred = centred - means - means[:, None] + means.mean()
    return _share_as_far(np.nan_to_num(centred), is_in_first.astype(float), seed)


def _are_enough(n_a: int, n_b: int) -> bool:
    """Whether the rarest split is rare enough. One into equal parts ties with its mirror image."""
    return (2 if n_a == n_b else 1) / math.comb(n_a + n_b, n_a) <= LEVEL


def _documents_to_test(a: SideCounts, b: SideCounts) -> tuple[list[Terms], list[Terms]]:
    """Documents that both sides hold are left out: shuffled onto one side, they would hide a difference."""
    in_a, in_b = ([document.terms for document in side.sample] for side in (a, b))
    only_a, only_b = sorted(set(in_a) - set(in_b)), sorted(set(in_b) - set(in_a))
    return (only_a, only_b) if _are_enough(len(only_a), len(only_b)) else (in_a, in_b)


def shuffle_p_value(a: list[Terms], b: list[Terms], seed: int) -> float:
    """The share of random splits of the documents whose centroids lie as far apart as the sides' do."""
    # The sides are put in an order of their own, so that swapping them draws the same splits.
    smaller, larger = sorted([a, b], key=lambda side: (len(side), side))
    actual = np.repeat([1.0, 0.0], [len(smaller), len(larger)])
    return _share_as_far(_centred_cosines(smaller + larger), actual, seed)


def _share_as_far(products: np.ndarray, actual: np.ndarray, seed: int) -> float:
    splits = np.random.default_rng(seed).permuted(np.tile(actual, (_SHUFFLES, 1)), axis=1)
    distances = (splits @ products * splits).sum(axis=1)
    as_far = np.count_nonzero(distances >= actual @ products @ actual - 1e-9)
    return (1 + int(as_far)) / (1 + _SHUFFLES)


def _centred_cosines(documents: list[Terms]) -> np.ndarray:
    holds = term_matrix(documents, vocabulary_of(documents))
    rarity = np.log1p(len(documents) / holds.sum(axis=0))
    products = ((holds * rarity**2) @ holds.T).toarray()
    lengths = np.sqrt(products.diagonal())
    cosines: np.ndarray = products / np.outer(lengths, lengths)
    means = cosines.mean(axis=0)
    centred: np.ndarray = cosines - means - means[:, None] + means.mean()
    return centred


def word_p_value(a: SideCounts, b: SideCounts, unit_size: float = 1) -> float:
    """Fisher's exact test on the documents that hold each word, with Bonferroni's correction.

    Counts are in units of so many documents, as if a unit's all held the same words.
    """
    # Importing it takes half a second, and only large sets come here.
    from scipy.stats import hypergeom

    words = a.documents.keys() | b.documents.keys()
    counts = np.array(list({(a.documents[word], b.documents[word]) for word in words})).T
    in_a, in_b = np.round(counts / unit_size)
    n_a, n_b = (max(round(side.n_documents / unit_size), 1) for side in (a, b))
    least_tail = min(
        hypergeom.sf(in_side - 1, n_a + n_b, in_a + in_b, n_side).min()
        for in_side, n_side in ((in_a, n_a), (in_b, n_b))
    )
    return min(1.0, 2 * len(words) * float(least_tail))
