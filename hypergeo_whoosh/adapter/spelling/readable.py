"""Show terms as words that can be read and typed back, taken only from allowed documents."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from hypergeo_whoosh.adapter.index.fields import analyze
from hypergeo_whoosh.adapter.index.occurrences import occurrences
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.core.labels.names import lower_in_place
from hypergeo_whoosh.core.ranking.allowed import Allowed

_WITNESSES = 5  # Documents that may be asked how they write a word, until two agree.
_LONG = 5000  # Characters. A longer text is slow to read, and needs no second opinion.
_MENTIONS = 40
_WORD = re.compile(r"\w+")
_ENDINGS = "", "e", "s", "es", "ed", "ing", "ion", "al", "er", "en", "a", "o"
# English words seldom end like this, so a stem that does has lost an "e": "lodg", "templ".
_CLIPPED = re.compile(
    r"(?:v|[dr]g|.[^aeiou]ag|[^aeioulrwy]l|[^i]c|[^su]s|.[aeo]us|[^tz]z|[^aeo]u|.[st]ur|...[^aeo]at)$"
)


class Speller:
    def __init__(self, snapshot: Snapshot, allowed: Allowed) -> None:
        self.snapshot, self.allowed = snapshot, allowed
        self._known: dict[tuple[str, ...], str | None] = {}
        if allowed is snapshot.live:  # With no filter, all searchers of a commit spell alike.
            commit = [(leaf.segment.key, leaf.reader.doc_count()) for leaf in snapshot.leaves]
            self._known = snapshot.shared.latest("spellings", commit, dict)

    def __call__(self, forms: Iterable[str]) -> str | None:
        """Spell a word given by its terms, or return None if no allowed document has it."""
        key = tuple(forms)
        if key not in self._known:
            self._known[key] = self._spell(key)
        return self._known[key]

    def without_text(self, name: str, term: str, doc: int) -> str:
        """Spell a term that a document has from the field's spelling list, or else by rule."""
        field, reader = self.snapshot.schema[name], self.snapshot.leaf_of(doc).reader
        guess = typable(field, term)
        # The list does not say which documents its words come from, so all must be allowed.
        filtered = self.allowed is not self.snapshot.live
        if not field.separate_spelling() or filtered or reader.has_deletions():
            return guess
        listed = field.spelling_fieldname(name)
        if (listed, guess) in reader:
            return guess
        for prefix in prefixes_of(term):
            words = [word.decode() for word in islice(reader.expand_prefix(listed, prefix), 200)]
            if word := _first_typing(field, term, sorted(words, key=len)):
                return word
        return guess

    def _spell(self, forms: tuple[str, ...]) -> str | None:
        snapshot, fallback = self.snapshot, None
        for term in forms:
            for name, thesaurus in snapshot.thesauri.items():
                field, votes = snapshot.schema[name], Counter[str]()
                for doc in islice(self._holders(name, term), _WITNESSES if field.stored else 1):
                    fallback = fallback or (name, term, doc)
                    if not (field.stored or thesaurus.stemmed):
                        return term
                    text = snapshot.reader.stored_fields(doc).get(name) if field.stored else None
                    if word := as_written(field, term, [text]):
                        votes[word] += 1
                        if word == term or votes[word] > 1 or len(text or "") > _LONG:
                            return word
                if votes:
                    return min(votes, key=len)
        return fallback and self.without_text(*fallback)

    def _holders(self, name: str, term: str) -> Iterator[int]:
        """Yield allowed documents with a term: some from all over a segment, then the others."""
        leaves = range(len(self.snapshot.leaves))
        for docs in occurrences(self.snapshot, (name, term.encode()), leaves):
            step = len(docs) // _WITNESSES + 1
            if not self.allowed.tests:
                docs = docs[self.allowed(docs)]
                yield from dict.fromkeys(docs[:: len(docs) // _WITNESSES + 1].tolist())
                continue
            for start in range(step):  # A slow filter is asked about few documents at a time.
                some = docs[start::step]
                yield from dict.fromkeys(some[self.allowed(some)].tolist())


def as_written(field: Any, term: str, texts: Iterable[Any]) -> str | None:
    """Return the way in which some texts most often write a term, if they do."""
    for mentions in _mentions(field, term, [text for text in texts if isinstance(text, str)]):
        counts = Counter(word.lower() for word in mentions)
        words = sorted(set(mentions), key=lambda word: (-counts[word.lower()], len(word), word))
        if word := _first_typing(field, term, words):
            return word
    return None


def typable(field: Any, term: str) -> str:
    """Return a text that the field turns into this term: stemming a stem can change it."""
    guesses = [term + ending for ending in _ENDINGS]
    likely = term[:-1] + "y" if term.endswith("i") else term + "e" * bool(_CLIPPED.search(term))
    if likely != term and analyze(field, "directories") == ["directori"]:  # It stems English.
        guesses.insert(0, likely)
    return _first_typing(field, term, guesses) or term


def _first_typing(field: Any, term: str, words: Iterable[str]) -> str | None:
    spellings = (spelling for word in words for spelling in dict.fromkeys([word.lower(), word]))
    return next((spelling for spelling in spellings if analyze(field, spelling) == [term]), None)


def prefixes_of(term: str) -> list[str]:
    """Most stems begin as their words do."""
    return list(dict.fromkeys([term.removesuffix("i") or term, term[: max(2, len(term) - 2)]]))


def _mentions(field: Any, term: str, texts: list[str]) -> Iterator[list[str]]:
    """Yield lists of words that may be the term, the cheapest to find first."""
    prefixes = [lower_in_place(prefix) for prefix in prefixes_of(term)]
    for attempt, prefix in enumerate([prefixes[0], *prefixes]):
        searched = map(lower_in_place, texts) if attempt else texts  # Lowering a book is slow.
        found = (islice(word_starts(prefix, text), _MENTIONS) for text in searched)
        starts = zip(texts, found, strict=True)
        yield [word[0] for text, each in starts for s in each if (word := _WORD.match(text, s))]
    chunks = dict.fromkeys(chunk for text in texts for chunk in text.split())
    likely = (chunk for chunk in chunks if prefixes[-1] in chunk.lower() or not chunk.isascii())
    for text in map(" ".join, (likely, chunks)):
        tokens = field.analyzer(text, positions=True, chars=True, mode="index")
        yield [text[token.startchar : token.endchar] for token in tokens if token.text == term]


def word_starts(prefix: str, text: str) -> Iterator[int]:
    start = -1
    while (start := text.find(prefix, start + 1)) >= 0:
        if not text[start - 1 : start].isalnum():
            yield start
