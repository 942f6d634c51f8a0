"""The texts that stand for a document: stored ones, or else ones rebuilt from the index."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property

from whoosh import fields

from hypergeo_whoosh.adapter.index.fields import sole_term
from hypergeo_whoosh.adapter.index.segments import Leaf
from hypergeo_whoosh.adapter.spelling.readable import typable
from hypergeo_whoosh.core.arrays import Ints, Sparse, best
from hypergeo_whoosh.core.text.corpus import Tally

# An opening says what a document is about, and encoding takes time for each word.
_WORDS, _CHARACTERS = 100, 1500
_TERMS = 64  # As much text, without its stop words.


class Wording:
    """Turns a field's terms back into words, by a list of words in order of preference."""

    def __init__(self, field: fields.FieldType, words: Callable[[], list[str]]) -> None:
        self._field, self._words = field, words
        self.spell = cache(self._spell)

    @cached_property
    def listed(self) -> dict[str, str]:
        """The first word of the list for each term."""
        listed: dict[str, str] = {}
        for word in self._words():
            if term := sole_term(self._field, word.lower()):
                listed.setdefault(term, word)
        return listed

    def _spell(self, term: str) -> str:
        return self.listed.get(term, "").lower() or typable(self._field, term)


class FieldTexts:
    """One field of one segment."""

    def __init__(self, name: str, tally: Tally, wording: Wording) -> None:
        self.name, self._tally, self._wording = name, tally, wording

    def opening(self, doc: int, stored: object) -> str:
        if isinstance(stored, str) and stored:
            return stored[: 10 * _CHARACTERS]
        terms = self._tally.terms
        return " ".join(self._wording.spell(terms[term]) for term in self._terms(doc).tolist())

    def _terms(self, doc: int) -> Ints:
        """Return a document's first terms or, without positions, those that it uses most."""
        text = self._tally.text
        terms = text.terms[text.starts[doc] : text.starts[doc + 1]]
        if self._tally.passages.positional:
            return terms[terms >= 0][:_TERMS]
        span = slice(*self._by_document.indptr[doc : doc + 2])
        return self._by_document.indices[span][best(self._by_document.data[span], _TERMS)]

    @cached_property
    def _by_document(self) -> Sparse:
        return self._tally.plain.T.tocsr()


def view_texts(
    leaf: Leaf, texts: Sequence[FieldTexts], views: Sequence[Sequence[int]], docs: Ints
) -> Iterator[str]:
    """Yield each document's text for each view. A view lists the fields that it joins."""
    for doc in docs.tolist():
        stored = leaf.reader.stored_fields(doc)
        openings = [field.opening(doc, stored.get(field.name)) for field in texts]
        for view in views:
            words = " ".join(openings[field] for field in view).split(maxsplit=_WORDS)
            yield " ".join(words[:_WORDS])[:_CHARACTERS]
