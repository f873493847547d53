"""The names of a model's topics and of groups of them, from one sample of its documents."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain

from sparklda.analysis.disclosure import LEAST_DOCUMENTS
from sparklda.analysis.naming import automatic, quality
from sparklda.analysis.naming.automatic import Name
from sparklda.analysis.naming.candidates import Candidate, candidates_of
from sparklda.analysis.naming.headings import Headings
from sparklda.analysis.naming.lexicon import Lexicon
from sparklda.analysis.naming.meanings import Meanings
from sparklda.analysis.naming.parts import Part, parts_of, with_state
from sparklda.embeddings import Embedder

# No noun scores as much, so the topics that a listed heading fits choose before the others.
_LISTED_FIRST = 100


class Namer:
    def __init__(self, lexicon: Lexicon, embedder: Embedder | None = None) -> None:
        self._meanings = Meanings(lexicon, embedder) if embedder else None
        self._headings = Headings(lexicon)
        self.lexicon, self._topics = lexicon, range(len(lexicon.sample.led))

    @cached_property
    def _candidates(self) -> list[list[Candidate]]:
        return [candidates_of(self.lexicon, [topic]) for topic in self._topics]

    @cached_property
    def _parts(self) -> list[list[Part]]:
        return [
            with_state(self.lexicon, topic, self._parts_of([topic], own), own)
            for topic, own in enumerate(self._candidates)
        ]

    @cached_property
    def fillers(self) -> list[bool]:
        return [
            topic not in self.lexicon.model.guided
            and all(each.is_field for each in self._headings.by_topic[topic])
            and quality.is_filler(self.lexicon, topic, own)
            for topic, own in enumerate(self._candidates)
        ]

    def phrases(self) -> list[list[str]]:
        """By topic, other words for it."""
        common = ([part.text for part in own if part.documents >= LEAST_DOCUMENTS] for own in self._parts)
        return [own[: automatic.MOST_PHRASES] for own in common]

    def topic_names(self, earlier: Sequence[str | None] = ()) -> list[Name]:
        lexicon, scores = self.lexicon, []
        options: list[Iterable[Name]] = []
        top_words = lexicon.model.tables["topics"]["top_words"].to_pylist()
        for topic, parts in enumerate(self._parts):
            was = earlier[topic] if topic < len(earlier) else None
            kept = [
                *self._headings.still_fitting(topic, was),
                *automatic.still_fitting(was, parts, lexicon.language),
            ]
            # "Declined transfers" says more than any heading.
            listed = [] if parts and parts[0].has_state else self._headings.by_topic[topic]
            if self.fillers[topic]:
                own = [*automatic.of_general_words(lexicon, top_words[topic])]
                options.append([*own, Name(f"{automatic.GENERAL_WORDS} {topic}", LEAST_DOCUMENTS)])
            else:
                mixed = automatic.as_mixed(parts, lexicon.sample.documents_of([topic])[1])
                nouns = self._of_nouns([topic], parts, broad=self._is_shared(parts))
                plain = automatic.of_top_words(lexicon, top_words[topic])
                options.append(chain(kept, (each.name for each in listed), mixed, nouns, [plain]))
            best = max((part.score for part in parts), default=0)
            scores.append(float("inf") if kept else _LISTED_FIRST + listed[0].score if listed else best)
        return automatic.distinct_names(options, scores)

    def group_names(
        self, groups: Sequence[Sequence[int]], earlier: Sequence[str | None], taken: Iterable[Name]
    ) -> list[Name]:
        parts = [self._parts_of(own, candidates_of(self.lexicon, own)) for own in groups]
        options = [
            [
                *automatic.still_fitting(was, own, self.lexicon.language),
                *self._headings.of_subject(group),
                *self._of_nouns(group, own, broad=True),
            ]
            for group, own, was in zip(groups, parts, earlier, strict=True)
        ]
        return automatic.distinct_names(
            options, [own[0].score if own else 0 for own in parts], "Subject", taken
        )

    def _parts_of(self, topics: Sequence[int], candidates: Sequence[Candidate]) -> list[Part]:
        parts = parts_of(self.lexicon, topics, candidates)
        return self._meanings.ranked(topics, parts) if self._meanings and parts else parts

    @cached_property
    def _leading_stems(self) -> Counter[int]:
        return Counter(
            stem
            for own in self._parts
            for stem in {stem for part in own[:3] for stem in part.candidate.stems}
        )

    def _is_shared(self, parts: Sequence[Part]) -> bool:
        return bool(parts) and all(self._leading_stems[stem] > 1 for stem in parts[0].candidate.stems)

    def _of_nouns(self, topics: Sequence[int], parts: Sequence[Part], *, broad: bool) -> Iterator[Name]:
        _, weights = self.lexicon.sample.documents_of(topics)
        return automatic.of_nouns(parts, weights, self.lexicon.language, broad=broad)
