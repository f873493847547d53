"""What an embedder adds to a name: which of a topic's nouns is at its centre, and which field it is of.

A topic's vector is the weighted mean of its words' vectors, so no document is embedded.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from sparklda.analysis.disclosure import LEAST_DOCUMENTS
from sparklda.analysis.naming.candidates import Candidate
from sparklda.analysis.naming.lexicon import Lexicon
from sparklda.analysis.naming.parts import Part
from sparklda.embeddings.embedder import Embedder, unit_rows
from sparklda.embeddings.stored import as_matrix

_WORDS, _LEADING_PARTS = 24, 3
# A part's score grows e-fold with this much more cosine.
_COSINE_A_FOLD = 0.5
# The score of a field that is as central as the leading parts, as a share of the best score.
_FIELD = 0.9


class Meanings:
    def __init__(self, lexicon: Lexicon, embedder: Embedder) -> None:
        self._lexicon, self._embedder = lexicon, embedder
        stored = lexicon.model.tables.get("word_vectors")
        # The model has the commonest words' vectors already.
        self._known = (
            dict(zip(stored["word"].to_pylist(), as_matrix(stored["vector"]), strict=True)) if stored else {}
        )

    def _vectors(self, texts: Sequence[str]) -> np.ndarray:
        if new := sorted(set(texts) - self._known.keys()):
            self._known |= dict(zip(new, self._embedder.embed(new), strict=True))
        return np.array([self._known[text] for text in texts])

    @cached_property
    def _topics(self) -> np.ndarray:
        means = []
        for topic in range(len(self._lexicon.sample.led)):
            counts = self._lexicon.own_words([topic]).counts
            words = list(counts)[:_WORDS]
            weights = np.sqrt([counts[word] for word in words]) + 1e-9
            means.append(np.average(self._vectors([word.replace("_", " ") for word in words]), 0, weights))
        return np.array(means)

    @cached_property
    def _fields(self) -> dict[str, int]:
        """Those that enough documents say, with the number of them."""
        lexicon = self._lexicon
        counts = {
            lexicon.spellings[token]: lexicon.documents_with([token])
            for token in np.flatnonzero(lexicon.is_field).tolist()
        }
        return {word: count for word, count in sorted(counts.items()) if count >= LEAST_DOCUMENTS}

    def ranked(self, topics: Sequence[int], parts: Sequence[Part]) -> list[Part]:
        """Best first. A field is added if it is nearer than the leading parts, and some documents say it."""
        lexicon, fields = self._lexicon, list(self._fields)
        # All words are somewhat alike, so what the topics have in common is taken away.
        mean = self._topics.mean(axis=0)
        centre = unit_rows(
            np.average(self._topics[topics], 0, np.sqrt(lexicon.sample.led[topics] + 1)) - mean
        )
        vectors = self._vectors([*(part.text.lower() for part in parts), *fields])
        cosines = unit_rows(vectors - mean) @ centre
        factors = np.exp((cosines - cosines[: min(len(parts), _LEADING_PARTS)].max()) / _COSINE_A_FOLD)
        ranked = [
            part._replace(score=part.score * factor, vector=vector)
            for part, factor, vector in zip(parts, factors, vectors, strict=False)
        ]
        if fields:
            place = len(parts) + int(cosines[len(parts) :].argmax())
            word, token = fields[place - len(parts)], lexicon.numbers[fields[place - len(parts)]]
            rows, _ = lexicon.sample.documents_of(topics)
            holders = np.isin(rows, lexicon.sample.owners[lexicon.places_of(token)])
            if factors[place] >= 1 and holders.sum() >= 2:
                score = _FIELD * factors[place] * max(part.score for part in ranked)
                candidate = Candidate([(token,)], frozenset([int(lexicon.stems[token])]), holders, score, 1.0)
                ranked.append(Part(word, score, self._fields[word], candidate, vectors[place]))
        return sorted(ranked, key=lambda part: -part.score)
