"""Give an encoder an index's words and documents, but none that it has seen before."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import cache

import numpy as np
from whoosh.fields import Schema

from hypergeo_whoosh.adapter.index.encoder import Encoder
from hypergeo_whoosh.adapter.index.fields import is_stemmed, sole_term
from hypergeo_whoosh.adapter.index.segments import Leaf
from hypergeo_whoosh.adapter.teaching.texts import FieldTexts, Wording, view_texts
from hypergeo_whoosh.core.arrays import Matrix
from hypergeo_whoosh.core.learning.teaching import Teacher
from hypergeo_whoosh.core.model.meanings import Encodings, Meanings
from hypergeo_whoosh.core.model.model import TextField, views_of
from hypergeo_whoosh.core.model.placing import digests
from hypergeo_whoosh.core.text import english
from hypergeo_whoosh.core.text.corpus import Part, Tally
from hypergeo_whoosh.core.text.vocabulary import key_of
from hypergeo_whoosh.errors import ModelError

_COMMON = 300  # Terms. If most of these are on the English list, the index is in English.
_GENERAL = 20_000  # Words taken from a tokenizer, at most.


class Tutor:
    """`learnt` and `known` are what the same encoder gave before. Without it, they must do."""

    def __init__(
        self,
        encoder: Encoder | None,
        learnt: Meanings | None,
        known: Iterable[Encodings],
        schema: Schema,
        report: Callable[[str], None],
    ) -> None:
        self.encoder, self.learnt, self.known = encoder, learnt, [*known]
        self._schema, self._report = schema, report
        self._wording = cache(lambda name: Wording(schema[name], self._words))
        if encoder:
            self._name, self._probe = encoder.name, encoder.probe
        elif learnt:
            self._name, self._probe = learnt.encoder, learnt.probe

    def has_work(self, leaf: Leaf, stored: Encodings | None) -> bool:
        """Tell whether a segment, whose cache has `stored`, may have documents to encode."""
        if not (self.encoder and self.learnt):
            return False
        with suppress(ModelError):
            return not (stored and stored.encoded[leaf.live()].all())
        return True

    def encode(
        self, leaf: Leaf, tallies: Sequence[Tally], fields: Sequence[TextField]
    ) -> Encodings:
        """Encode a segment's new documents, and add the segment to `known`."""
        views = views_of(fields)
        found = Encodings.recall(digests(tallies), len(views), len(self._probe), self.known)
        if self.encoder:
            docs = (leaf.live() & ~found.encoded).nonzero()[0]
            names = [field.name for field in fields]
            texts = list(map(FieldTexts, names, tallies, map(self._wording, names), strict=True))
            vectors = self.encoder.encode_all(
                [*view_texts(leaf, texts, views, docs)], "texts", self._report
            )
            found.vectors[docs] = vectors.reshape(len(docs), *found.vectors.shape[1:])
            found.encoded[docs] = True
        self.known.append(found)
        return found

    def teacher(
        self,
        leaves: Sequence[Leaf],
        parts: Sequence[Part],
        names: Sequence[str],
        stop: Collection[str],
    ) -> Teacher:
        uses = [Counter[str]() for _ in names]
        for part in parts:
            for counts, tally in zip(uses, part.tallies, strict=True):
                counts.update(dict(zip(tally.terms, tally.occurrences.tolist(), strict=True)))
        counts, name = max(zip(uses, names, strict=True), key=lambda pair: pair[0].total())
        general, proper = self._general(name, counts, stop)
        written, wording = _written(parts), self._wording(name)

        def encode_parts(fields: Sequence[TextField]) -> list[Encodings]:
            pairs = zip(leaves, parts, strict=True)
            return [self.encode(leaf, part.tallies, fields) for leaf, part in pairs]

        return Teacher(
            self._name,
            self._probe,
            general,
            proper,
            lambda term: written.get(term) or wording.spell(term),
            self._encode_words,
            encode_parts,
        )

    def _words(self) -> list[str]:
        return english.words() + (self.encoder.words() if self.encoder else [])

    def _general(
        self, name: str, counts: Counter[str], stop: Collection[str]
    ) -> tuple[dict[str, str], set[str]]:
        """Return everyday words of a field's language by their keys, and the terms of names."""
        field = self._schema[name]
        listed = Wording(field, english.words).listed
        common = [term for term, _ in counts.most_common(_COMMON) if term.isalpha()]
        if 2 * sum(term in listed for term in common) > len(common):
            names = {term for term, word in listed.items() if not word.islower()}
        else:
            names, listed = set(), self._spelt_like(name, counts) or listed
        general: dict[str, str] = {}
        stemmed = is_stemmed(field)
        for term, word in listed.items():
            if term not in names and term not in stop:
                general.setdefault(key_of(term, stemmed), word)
        return general, names

    def _spelt_like(self, name: str, counts: Counter[str]) -> dict[str, str]:
        """Of a tokenizer's words in all its languages, choose those spelt as the index's are."""
        field, words = self._schema[name], []
        if self.encoder:
            usual = Counter(run for term in counts for run in _runs(term))
            words = [word for word in self.encoder.words() if len(word) > 3]
            terms = (sole_term(field, word.lower()) or "" for word in words)
            scores = [np.mean(np.log([usual[run] + 0.01 for run in _runs(term)])) for term in terms]
            words = [words[row] for row in np.sort(np.argsort(scores)[-_GENERAL:]).tolist()]
        elif self.learnt:
            table = self.learnt.words
            words = [table.written[row] for row in table.general_rows.tolist()]
        return Wording(field, words.copy).listed

    def _encode_words(self, words: list[str]) -> Matrix:
        vectors = np.zeros((len(words), len(self._probe)), np.int8)
        if self.learnt:
            rows = np.array([*map(self.learnt.words.written.find, words)])
            vectors[rows >= 0] = self.learnt.words.vectors[rows[rows >= 0]]
        if self.encoder:
            new = (~vectors.any(axis=1)).nonzero()[0]
            texts = [words[row] for row in new.tolist()]
            vectors[new] = self.encoder.encode_all(texts, "words", self._report)
        return vectors


def _runs(term: str) -> list[str]:
    """Return each three letters in a row, counting the start of the term as one."""
    return [f" {term}"[start : start + 3] for start in range(max(1, len(term) - 1))]


def _written(parts: Sequence[Part]) -> dict[str, str]:
    """Return the way in which most stored texts write each term."""
    counts = Counter[tuple[str, str]]()
    for tally in (tally for part in parts for tally in part.tallies):
        spellings = tally.spellings
        columns = spellings.terms.tolist(), np.diff(spellings.holders.starts).tolist()
        for form, (term, documents) in enumerate(zip(*columns, strict=True)):
            counts[tally.terms[term], spellings.written[form]] += documents
    return dict(sorted(counts, key=lambda pair: (counts[pair], pair)))
