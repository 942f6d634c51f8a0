"""Look a term up in the caches: where it, its word and its relatives occur, and what they weigh."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from hypergeo_whoosh.core.arrays import Floats, Ints, among
from hypergeo_whoosh.core.model.cache import GRADES, FieldCache
from hypergeo_whoosh.core.model.impacts import (
    BM25,
    FULL,
    Evidence,
    coverage,
    frequencies,
    impacts,
    soften,
)
from hypergeo_whoosh.core.model.relatives import Grade
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.ranking.collection import Collection
from hypergeo_whoosh.core.ranking.hits import distinct
from hypergeo_whoosh.core.ranking.thesaurus import Relative, Thesaurus
from hypergeo_whoosh.core.text.spellings import key_hash
from hypergeo_whoosh.core.text.stopwords import GLUE

_USUAL = BM25()
_REMEMBERED = 20_000
_MADE = 5_000_000  # Slots of rows that were worked out, and not merely found, which are kept.


class Row(NamedTuple):
    """A word's slots and impacts in one segment. Grade g has `bounds[g]:bounds[g + 1]` of them."""

    slots: Ints
    impacts: Ints
    bounds: list[int]
    segment: int


class Entry(NamedTuple):
    """What one term finds in one field."""

    word: int  # -1 if the model does not know it.
    held: bool  # Whether any document has the word in this field.
    stop: bool
    rarity: float  # The word's idf over all fields, or 0 if no document has it.
    weight: float  # Of `rows`.
    rows: list[Row]
    idf: float  # Of the term itself, as Whoosh has it.
    exact: list[tuple[Ints, Ints, int]]  # The term's (documents, impacts, segment).
    numbers: list[int]  # For each segment: the term's number among its pairs, or -1.
    # If strangers share its stem: for each segment, its written forms and the hashes of their keys.
    spelt: list[tuple[int, Ints, Ints]]
    varied: bool = False  # Whether it has other inflections, or stand-ins that occur.
    glue: bool = False  # Whether it is a stop word that tells nothing even in a title.


class Dictionary:
    """One field of a collection, as steered."""

    def __init__(self, collection: Collection, thesaurus: Thesaurus) -> None:
        self.collection, self.thesaurus, self.model = collection, thesaurus, collection.model
        self.field = self.model.fields[thesaurus.field]
        self.is_title = thesaurus.field in self.model.titles
        self.caches = [cache.fields[thesaurus.field] for cache in collection.caches]
        self._entries: dict[object, Entry] = {}
        self._forms: dict[int, list[str]] = {}
        self._made = 0

    def entry(
        self, term: str, allowed: Allowed, without: tuple[str, ...] = (), bm25: BM25 = _USUAL
    ) -> Entry:
        """A word that no allowed document has is looked up as one that nobody has ever written."""
        key = term, without, bm25, True
        entry = self._entries.get(key) or self._remembered(*key)
        if (entry.held and allowed.everything) or self.shows(entry, allowed):
            return entry
        return self._remembered(term, without, bm25, False)

    def shows(self, entry: Entry, allowed: Allowed) -> bool:
        """Tell whether an allowed document has an entry's word: in any field, if it is known."""
        if entry.word >= 0:
            return self.collection.shows(entry.word, allowed)
        starts = self.collection.starts
        return any(allowed.any(docs, None, starts[segment]) for docs, _, segment in entry.exact)

    def relatives(
        self, term: str, allowed: Allowed, without: tuple[str, ...] = ()
    ) -> list[Relative]:
        """Return the relatives that a search for a term uses."""
        absent = self.entry(term, allowed).word < 0
        return self.thesaurus.relatives(term, without, not self.collection.outgrown, absent)

    def idf(self, frequency: int) -> float:
        """Whoosh's idf for something that this many documents have."""
        return math.log(max(self.collection.size, 1) / (frequency + 1)) + 1

    def sought(
        self, term: str, allowed: Allowed, without: tuple[str, ...] = ()
    ) -> list[tuple[str, float | None]]:
        """Return a term and its other forms, and then its relatives' forms with their weights."""
        word = self.entry(term, allowed).word
        found: list[tuple[str, float | None]] = [(term, None)]
        if word >= 0:
            found += [(form, None) for form in self.forms(word) if form != term]
        if word < 0 or self.collection.outgrown or self.thesaurus.is_steered(term, without):
            for each in self.relatives(term, allowed, without):
                forms = self.forms(each.word) if each.word >= 0 else each.forms
                found += [(form, each.weight) for form in forms]
        elif 0 <= word < self.model.vocabulary.mapped:  # Every page of highlights comes this way.
            shown = sorted(self.model.relatives.shown(word), key=itemgetter(1), reverse=True)
            found += [(form, weight) for other, weight, _ in shown for form in self.forms(other)]
        return found

    def forms(self, word: int) -> list[str]:
        """Return a known word's terms, with those that have been indexed since training."""
        if (forms := self._forms.get(word)) is None:
            forms = self.model.vocabulary.forms(word) + self._new_forms.get(word, [])
            self._forms[word] = forms
        return forms

    def others(self, entry: Entry) -> Iterator[tuple[Ints, int]]:
        """Yield the (documents, segment) that have a word only in another form or as a stand-in."""
        exact = {segment: docs for docs, _, segment in entry.exact}
        for slots, _, bounds, segment in entry.rows:
            docs, cache = slots[: bounds[Grade.STAND_IN + 1]], self.collection.caches[segment]
            if len(cache.owners) and not self.is_title:
                docs = distinct(cache.slot_docs.take(docs), len(cache.nodes))
            if len(docs) > len(typed := exact.get(segment, docs[:0])):
                yield docs[~among(docs, typed)], segment

    def as_written(self, entry: Entry, written: str) -> list[tuple[Ints, int]]:
        """Return the (documents, segment) of a word itself, without the strangers of its stem."""
        wanted, found = key_hash(written), []
        for segment, numbers, keys in entry.spelt:
            holders = self.caches[segment].spellings.holders
            if parts := [holders[form][0] for form in numbers[keys == wanted].tolist()]:
                found.append((np.unique(np.concatenate(parts)) if parts[1:] else parts[0], segment))
        return found

    @cached_property
    def _new_forms(self) -> dict[int, list[str]]:
        forms = defaultdict(list)
        for term in sorted({term for cache in self.caches for term in cache.new_forms}):
            forms[self.thesaurus.word(term)].append(term)
        return forms

    def _remembered(self, term: str, without: tuple[str, ...], bm25: BM25, shown: bool) -> Entry:
        key = term, without, bm25, shown
        if (entry := self._entries.get(key)) is None:
            if len(self._entries) >= _REMEMBERED or self._made >= _MADE:
                self._entries, self._made = {}, 0
            entry = self._entries[key] = self._look_up(*key)
        return entry

    def _look_up(self, term: str, without: tuple[str, ...], bm25: BM25, shown: bool) -> Entry:
        thesaurus, outgrown = self.thesaurus, self.collection.outgrown
        word = thesaurus.word(term) if shown else -1
        rows, exact, numbers, spelt, frequency, held = [], [], [], [], 0, False
        for segment, cache in enumerate(self.caches):
            place = cache.terms.find(term) if shown else -1
            if place >= 0:
                docs, scores = cache.term_rows[place]
                exact.append((docs, scores, segment))
                frequency += len(docs)
                if len(cache.spellings.terms):
                    spelt.append((segment, *cache.spellings.forms[place]))
            number = cache.place_of(word) if word >= 0 else -1
            if number >= 0:
                found = cache.word_rows
                first, own, standing, related, last = found.bounds[number * GRADES :][: GRADES + 1]
                bounds = [0, own - first, standing - first, related - first, last - first]
                rows.append(Row(found.ids[first:last], found.values[first:last], bounds, segment))
                held = held or own > first
            elif word < 0 and place >= 0:
                number, held = len(cache.words) + place, True
            numbers.append(number)
        if spelt and len({key for _, _, keys in spelt for key in keys.data}) < 2:
            spelt = []

        if outgrown or (word < 0 and self.model.meanings) or thesaurus.is_steered(term, without):
            relatives = thesaurus.relatives(term, without, not outgrown, word < 0)
            learnt = {row.segment: row for row in rows}
            steered = (self._steered(learnt.get(i), relatives, i) for i in range(len(self.caches)))
            rows = [row for row in steered if row]
        if bm25 != _USUAL:
            rows = [self._rescored(row, bm25) for row in rows]
            exact = [self._rescored_exact(*each, bm25) for each in exact]
        idf = self.idf(frequency)
        vocabulary, ranking = self.model.vocabulary, self.model.ranking
        stop = word >= 0 and not vocabulary.salience.item(word)
        if word < 0 or outgrown:
            weight, rarity = idf, idf * bool(frequency or word >= 0)
        else:
            rarity = vocabulary.idf.item(word)
            weight = rarity * vocabulary.burstiness.item(word) ** ranking.burstiness
        scale = (bm25.k1 + 1) / FULL
        varied = False
        for _, _, (_, own, standing, *_), _ in rows:
            varied = varied or standing > own
        if word < 0:
            rarity = rarity or idf * varied
        elif not varied:
            varied = not frequency or vocabulary.inflects(word) or word in self._new_forms
        weight, idf = scale * weight, scale * idf
        glue = stop and term in GLUE
        return Entry(
            word, held, stop, rarity, weight, rows, idf, exact, numbers, spelt, varied, glue
        )

    def _steered(self, row: Row | None, relatives: list[Relative], segment: int) -> Row | None:
        """Keep a word's own slots, and work out the others from the relatives that it has now."""
        cache, ranking = self.caches[segment], self.model.ranking
        own = row.bounds[1] if row else 0
        slots, scores = (row.slots[:own], row.impacts[:own]) if row else cache.own(-1)
        bounds = [0, *[own] * GRADES]
        if evidence := self._evidence(cache, relatives):
            places, soft, grades = soften(evidence)
            # Frequencies that come from impacts are a little high, and a block must not add a hit.
            kept = soft / (1 - soft) >= ranking.min_evidence
            if row:
                kept &= among(places, np.sort(row.slots[own : row.bounds[Grade.RELATIVE + 1]]))
            order = ((kept | (grades == Grade.STAND_IN.value)) & ~among(places, slots)).nonzero()[0]
            order = order[grades[order].argsort(kind="stable")]
            places, grades = places[order], grades[order]
            scale = coverage(grades, ranking), 1 - ranking.coverage_share
            added = impacts(soft[order], self._damping(cache, places), *scale)
            slots, scores = np.concatenate([slots, places]), np.concatenate([scores, added])
            bounds[1:] = accumulate(np.bincount(grades, minlength=GRADES)[1:].tolist(), initial=own)
            self._made += len(slots)
        return Row(slots, scores, bounds, segment) if len(slots) else None

    def _evidence(self, cache: FieldCache, relatives: list[Relative]) -> list[Evidence]:
        found, share = [], self.model.ranking.coverage_share
        if known := [relative for relative in relatives if relative.word >= 0]:
            parts, stored = zip(*[cache.own(relative.word) for relative in known], strict=True)
            slots, sizes = np.concatenate(parts), [*map(len, parts)]
            counts = frequencies(
                np.concatenate(stored), self._damping(cache, slots), share, 1 - share
            )
            counts *= np.array([relative.weight for relative in known], np.float32).repeat(sizes)
            grades = np.array([relative.grade for relative in known], np.uint8).repeat(sizes)
            found.append(Evidence(slots, counts, grades))
        for relative in relatives:
            if relative.word < 0 and (place := cache.terms.find(relative.forms[0])) >= 0:
                docs, scores = cache.term_rows[place]
                counts = frequencies(
                    scores, _USUAL.damping(cache.sizes.take(docs), self.field.length)
                )
                found.append(Evidence.of(docs, relative.weight * counts, relative.grade))
        return found

    def _damping(self, cache: FieldCache, slots: Ints, bm25: BM25 = _USUAL) -> Floats:
        return bm25.damping(cache.sizes.take(slots), self.field.passage_size)

    def _rescored(self, row: Row, bm25: BM25) -> Row:
        """Return a row as it would be with other parameters of BM25."""
        cache, ranking = self.caches[row.segment], self.model.ranking
        grades = np.arange(GRADES).repeat(np.diff(row.bounds))
        scale = coverage(grades, ranking), 1 - ranking.coverage_share
        found = frequencies(row.impacts, self._damping(cache, row.slots), *scale)
        self._made += len(found)
        return row._replace(impacts=impacts(found, self._damping(cache, row.slots, bm25), *scale))

    def _rescored_exact(
        self, docs: Ints, stored: Ints, segment: int, bm25: BM25
    ) -> tuple[Ints, Ints, int]:
        sizes, mean = self.caches[segment].sizes.take(docs), self.field.length
        found = frequencies(stored, _USUAL.damping(sizes, mean))
        return docs, impacts(found, bm25.damping(sizes, mean)), segment
