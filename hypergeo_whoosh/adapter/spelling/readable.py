"""Show terms as words that can be read and typed back, taken only from allowed documents."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import Any

from hypergeo_whoosh.adapter.index.fields import analyze
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.spelling.wordbook import Shelf, Wordbook
from hypergeo_whoosh.core.labels.usage import bare, commonest_form, mentions
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.text import endings

_WITNESSES = 3  # Stored texts that are read for a term whose written forms no cache lists.


class Speller:
    def __init__(self, snapshot: Snapshot, allowed: Allowed) -> None:
        self.snapshot, self.allowed, self.book = snapshot, allowed, Wordbook.of(snapshot)
        # With nothing hidden, all searchers of a commit spell alike.
        self._known = self.book.spelt if allowed.everything else {}

    def __call__(self, forms: Iterable[str]) -> str | None:
        """Spell a word given by its terms, or return None if no allowed document has it."""
        key = tuple(forms)
        if key not in self._known:
            self._known[key] = next(filter(None, map(self._spell, key)), None)
        return self._known[key]

    def written(self, term: str) -> Counter[str]:
        """Count the allowed documents that write a stem in each way, where the caches can tell."""
        counts = Counter[str]()
        for shelf, place in self._places(term):
            for form in shelf.cache.spellings.forms[place][0].tolist() if shelf.is_spelt else ():
                if count := shelf.count(form, self.allowed):
                    counts[shelf.words.lexicon[form]] += count
        return counts

    def without_text(self, name: str, term: str, doc: int) -> str:
        """Spell a term that a document has from the field's spelling list, or else by rule."""
        field, reader = self.snapshot.schema[name], self.snapshot.leaf_of(doc).reader
        guess = typable(field, term)
        # The list does not say which documents its words come from, so all must be allowed.
        if not field.separate_spelling() or not self.allowed.everything:
            return guess
        listed = field.spelling_fieldname(name)
        if (listed, guess) in reader:
            return guess
        for prefix in prefixes_of(term):
            words = [word.decode() for word in islice(reader.expand_prefix(listed, prefix), 200)]
            if word := _first_typing(field, term, sorted(words, key=len)):
                return word
        return guess

    def _places(self, term: str) -> list[tuple[Shelf, int]]:
        places = ((shelf, shelf.cache.terms.find(term)) for shelf in self.book.shelves)
        return [(shelf, place) for shelf, place in places if place >= 0]

    def _spell(self, term: str) -> str | None:
        if counts := self.written(term):
            return min(counts, key=lambda form: (-counts[form], len(form), form))
        fallback, snapshot = None, self.snapshot
        for shelf, place in self._places(term):
            field = snapshot.schema[shelf.name]
            if docs := [*islice(self._holders(shelf, place), _WITNESSES)]:
                if not shelf.dictionary.field.stemmed and shelf.analysis["café"] == ("café",):
                    return term  # Nothing of the word was lost.
                fallback = fallback or (shelf.name, term, docs[0])
                stored = map(snapshot.reader.stored_fields, docs if field.stored else ())
                if word := as_written(field, term, (each.get(shelf.name) for each in stored)):
                    return word
        return fallback and self.without_text(*fallback)

    def _holders(self, shelf: Shelf, place: int) -> Iterator[int]:
        """Yield the allowed documents with a term. A slow filter is asked about few at a time."""
        docs = shelf.cache.term_rows[place][0].astype(int) + shelf.start
        step = _WITNESSES if self.allowed.tests else len(docs) + 1
        for some in (docs[at : at + step] for at in range(0, len(docs), step)):
            yield from some[self.allowed(some)][:_WITNESSES].tolist()


def as_written(field: Any, term: str, texts: Iterable[Any]) -> str | None:
    """Return the way in which some texts most often write a term, if they do."""
    pairs = [(text, bare(text)) for text in texts if isinstance(text, str)]
    typing = cache(lambda word: _first_typing(field, term, [word]))
    if word := commonest_form(mentions(prefixes_of(term), pairs, lambda word: bool(typing(word)))):
        return typing(word)
    # It is written with signs or other letters than it has: "high-speed", "Straße".
    chunks = dict.fromkeys(chunk for text, _ in pairs for chunk in text.split())
    likely = (chunk for chunk in chunks if term[:1] in chunk.lower() and not chunk.isalnum())
    for text in map(" ".join, (likely, chunks)):
        tokens = field.analyzer(text, positions=True, chars=True, mode="index")
        words = (text[token.startchar : token.endchar] for token in tokens if token.text == term)
        if word := _first_typing(field, term, words):
            return word
    return None


def typable(field: Any, term: str) -> str:
    """Return a text that the field turns into this term: stemming a stem can change it."""
    english = analyze(field, "directories") == ["directori"]
    return _first_typing(field, term, endings.likeliest(term, english)) or term


def prefixes_of(term: str) -> list[str]:
    """Most stems begin as their words do."""
    return list(dict.fromkeys([term.removesuffix("i") or term, term[: max(2, len(term) - 2)]]))


def _first_typing(field: Any, term: str, words: Iterable[str]) -> str | None:
    """An analyzer that also gives a word's parts gives the whole first."""
    spellings = (spelling for word in words for spelling in dict.fromkeys([word.lower(), word]))
    return next((each for each in spellings if analyze(field, each)[:1] == [term]), None)
