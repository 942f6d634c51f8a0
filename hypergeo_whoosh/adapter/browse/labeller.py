"""Turn distinctive words into labels: spelt as the documents spell them, with names kept whole."""

import re
from collections import defaultdict

import numpy as np

from hypergeo_whoosh.adapter.internals.postings import read_terms
from hypergeo_whoosh.adapter.spelling.readable import Speller, as_written
from hypergeo_whoosh.analysis import fold
from hypergeo_whoosh.core.arrays import Ints
from hypergeo_whoosh.core.labels.distinctive import Sample
from hypergeo_whoosh.core.labels.names import lower_in_place, whole_name

# Scraps of one or two letters and what is left of HTML's entities tell a reader nothing.
_UNREADABLE = re.compile(r"[a-z]{1,2}|amp|quot|nbsp|apos|.*_.*|.{30,}")
_SPARE_WORDS = 6  # For those that turn out unreadable, or part of an earlier label.
_COMPANIONS = 4
_TEXTS_KEPT = 1000
_EXCERPT = 1000  # Characters.
_ROOT = 4  # Words that open with the same letters, as "Canada" and "Canadian", make one label.


class Labeller:
    """Names are looked for in `body`, the longest field: titles are full of capitals."""

    def __init__(self, spell: Speller, docs: Ints, body: str) -> None:
        self.snapshot, self._spell, self._field = spell.snapshot, spell, body
        self.vocabulary = self.snapshot.trained.vocabulary
        self.sample = Sample.of(self.snapshot.collection, docs)
        self._texts: dict[int, tuple[str, str]] = {}

    def words(self, groups: Ints, count: int) -> list[list[int]]:
        """Return each group's most distinctive words that are fit for a label."""
        ranked = self.sample.distinctive_words(groups, count + _SPARE_WORDS)
        keys = self.vocabulary.keys
        return [[w for w in row.tolist() if not _UNREADABLE.fullmatch(keys[w])] for row in ranked]

    def labels(self, words: list[int], groups: Ints, group: int, count: int) -> list[str]:
        """Return the labels that a group's `words` make, no two of which share a root."""
        labels: list[str] = []
        used: set[str] = set()
        for word in words:
            if len(labels) == count:
                break
            if self.vocabulary.keys[word][:_ROOT] not in used:
                label = self._label(word, self.sample.witnesses(word, groups, group))
                roots = {part[:_ROOT] for part in re.findall(r"\w{3,}|^\w+$", fold(label))}
                if label and roots.isdisjoint(used):
                    labels.append(label)
                    used |= roots
        return labels

    def _label(self, word: int, rows: Ints) -> str:
        field = self.snapshot.schema[self._field]
        written = None
        if field.stored:
            texts = [self._stored(doc) for doc in self.sample.docs[rows].tolist()]
            term = self.vocabulary.forms(word)[0]
            written = as_written(field, term, [_excerpt(term, *text) for text in texts])
        else:
            texts = self._rebuilt(rows) if field.supports("positions") and len(rows) > 2 else []
        text = lower_in_place(written) if written else self._spelt(word)
        return text and whole_name(text, texts, self._has_meaning)

    def _spelt(self, word: int) -> str:
        return lower_in_place(self._spell(self.vocabulary.forms(word)) or "")

    def _stored(self, doc: int) -> tuple[str, str]:
        if doc not in self._texts:
            if len(self._texts) >= _TEXTS_KEPT:
                self._texts.clear()
            text = str(self.snapshot.reader.stored_fields(doc).get(self._field) or "")
            self._texts[doc] = text, lower_in_place(text)
        return self._texts[doc]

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
        return [(text, text) for text in texts]

    def _has_meaning(self, text: str) -> bool:
        thesaurus = self.snapshot.thesauri[self._field]
        words = (self.vocabulary.find(t, thesaurus.stemmed)[0] for t in thesaurus.analyze(text))
        return len(text) > 2 and any(w >= 0 and self.vocabulary.salience[w] > 0 for w in words)


def _excerpt(term: str, text: str, lowered: str) -> str:
    """Return the part of a long text in which a term is likely to be first written."""
    start = max(0, lowered.find(" " + term[: max(3, len(term) - 1)]))
    return text[start : start + _EXCERPT].rpartition(" ")[0] if len(text) > _EXCERPT else text
