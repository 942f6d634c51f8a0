"""Turn distinctive words into labels: spelt as the documents spell them, with names kept whole."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from itertools import chain, islice

import numpy as np

from hypergeo_whoosh.adapter.internals.postings import read_terms
from hypergeo_whoosh.adapter.spelling.readable import Speller, as_written, prefixes_of
from hypergeo_whoosh.analysis import fold
from hypergeo_whoosh.core.arrays import Ints
from hypergeo_whoosh.core.labels import usage
from hypergeo_whoosh.core.labels.distinctive import Sample
from hypergeo_whoosh.core.labels.names import lower_in_place, whole_name

# Scraps of one or two letters, codes and what is left of HTML's entities tell a reader nothing.
_UNREADABLE = re.compile(r"[a-z]{1,2}|amp|quot|nbsp|apos|.*[_\d].*|.{30,}")
_SPARE_WORDS = 20  # For those that turn out unreadable, boilerplate or part of an earlier label.
_COMPANIONS = 4
_TEXTS_KEPT = 1000
_READ = 50_000  # Characters of a text.
_OPENING = 300  # Characters.
# The documents that are asked how they write a label: many if there are few labels to write.
_WITNESSES, _FEWEST_WITNESSES, _MOST_WITNESSES = 640, 8, 40
_ROOT = 4  # Words that open with the same letters, as "Canada" and "Canadian", make one label.


class Labeller:
    """Names are looked for in `body`, the longest field: titles are full of capitals."""

    def __init__(self, spell: Speller, docs: Ints, body: str) -> None:
        self.snapshot, self._spell, self._field = spell.snapshot, spell, body
        self.vocabulary = self.snapshot.trained.vocabulary
        self._text = lru_cache(_TEXTS_KEPT)(self._read_text)
        self._words_in = cache(self._analyse)
        self.sample = Sample.of(self.snapshot.collection, docs, self._openings)

    def words(self, groups: Ints, count: int) -> list[list[int]]:
        """Return the words from which each group's `count` labels can be made, the best first."""
        return self.sample.distinctive_words(groups, count + _SPARE_WORDS)

    def all_labels(self, groups: Ints, count: int) -> list[list[str]]:
        """Return every group's labels. No two groups have the same first one, where possible."""
        found, names = [], set[str]()
        for group, words in enumerate(self.words(groups, count)):
            found.append(self.labels(words, groups, group, count, names))
            names.update(map(fold, found[-1][:1]))
        return found

    def labels(
        self, words: list[int], groups: Ints, group: int, count: int, taken: Collection[str] = ()
    ) -> list[str]:
        """Return the labels that a group's `words` make. The first is not among those `taken`."""
        candidates = self._candidates(words, groups, group)
        # A poor name is better than none.
        labels = list(islice(candidates, count)) or list(
            filter(None, map(self._spelt, words[:count]))
        )
        for label in chain(labels, candidates):
            if fold(label) not in taken:
                return [label, *(other for other in labels if other != label)][:count]
        return labels

    def _candidates(self, words: list[int], groups: Ints, group: int) -> Iterator[str]:
        """Yield labels, no two of which share a root."""
        used: set[str] = set()
        witnesses = np.clip(_WITNESSES // (groups.max() + 1), _FEWEST_WITNESSES, _MOST_WITNESSES)
        for word in words:
            key = self.vocabulary.keys[word]
            if key[:_ROOT] not in used and not _UNREADABLE.fullmatch(key):
                label = self._label(word, self.sample.witnesses(word, groups, group, witnesses))
                roots = {part[:_ROOT] for part in re.findall(r"\w{3,}|^\w+$", fold(label))}
                if label and roots.isdisjoint(used):
                    used |= roots
                    yield label

    def _label(self, word: int, rows: Ints) -> str:
        field = self.snapshot.schema[self._field]
        if field.stored:
            texts = [self._text(doc) for doc in self.sample.docs[rows].tolist()]
            terms = self.vocabulary.forms(word)
            prefixes = (prefix for term in terms for prefix in prefixes_of(term))
            found = usage.mentions(prefixes, texts, lambda form: self._words_in(form) == [word])
            if usage.is_boilerplate(found, texts):
                return ""
            text = lower_in_place(usage.commonest_form(found) or self._found_slowly(terms[0], rows))
        else:
            texts = self._rebuilt(rows) if field.supports("positions") and len(rows) > 2 else []
            text = self._spelt(word)
        return text and whole_name(text, texts, self._has_meaning, self._may_show)

    def _found_slowly(self, term: str, rows: Ints) -> str:
        """Look for a term that is only in titles, or whose letters the analyzer has changed."""
        stored = [
            self.snapshot.reader.stored_fields(doc) for doc in self.sample.docs[rows[:2]].tolist()
        ]
        forms = (
            as_written(self.snapshot.schema[name], term, [each.get(name) for each in stored])
            for name in self.snapshot.thesauri
        )
        return next(filter(None, forms), "")

    def _spelt(self, word: int) -> str:
        return lower_in_place(self._spell(self.vocabulary.forms(word)) or "")

    def _read_text(self, doc: int) -> tuple[str, str]:
        text = str(self.snapshot.reader.stored_fields(doc).get(self._field) or "")[:_READ]
        return text, usage.bare(text)

    def _openings(self, docs: Ints) -> list[set[int]]:
        if not self.snapshot.schema[self._field].stored:
            return [set() for _ in docs]
        texts = [
            " ".join(str(stored.get(name) or "")[:_OPENING] for name in self.snapshot.thesauri)
            for stored in map(self.snapshot.reader.stored_fields, docs.tolist())
        ]
        return [set(chain(*map(self._words_in, own))) - {-1} for own in usage.own_words(texts)]

    def _analyse(self, text: str) -> list[int]:
        """Return the numbers of a text's words, with -1 for one that training never saw."""
        thesaurus = self.snapshot.thesauri[self._field]
        return [self.vocabulary.find(t, thesaurus.stemmed) for t in thesaurus.analyze(text)]

    def _rebuilt(self, rows: Ints) -> list[tuple[str, str]]:
        """With no stored text, write the documents' shared words out from their positions."""
        words = self.sample.companions(rows, _COMPANIONS).tolist()
        if len(words) < 2:
            return []
        spelling = {self.vocabulary.forms(word)[0]: self._spelt(word) for word in words}
        docs = np.sort(self.sample.docs[rows])
        places: dict[int, dict[int, str]] = defaultdict(dict)
        for leaf in self.snapshot.leaves:
            if len(within := leaf.local(docs)):
                found = read_terms(
                    leaf.reader, self._field, spelling, positions=True, within=within
                )
                terms = np.repeat(found.terms, np.diff(found.starts)).repeat(found.counts)
                owners = found.docs.repeat(found.counts) + leaf.start
                for doc, place, term in zip(owners, found.positions.tolist(), terms, strict=True):
                    places[doc][place] = spelling[term]
        texts = (
            "".join((" " if place - 1 in text else ". ") + text[place] for place in sorted(text))
            for text in places.values()
        )
        return [(text, usage.bare(text)) for text in texts]

    def _has_meaning(self, text: str) -> bool:
        words = self._words_in(text)
        return len(text) > 2 and any(w >= 0 and self.vocabulary.salience[w] > 0 for w in words)

    def _may_show(self, text: str) -> bool:
        """A name must not bring in a word that is too rare for a label."""
        words = np.array(self._words_in(text), int)
        shown = self.sample.is_shared(words) | (self.vocabulary.salience[words] == 0)
        return bool(np.all(shown & (words >= 0)))
