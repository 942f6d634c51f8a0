"""The words that the offline file can search, each with the ranking that the library gives it.

The page has no analyzer and no scoring formula. It is given every spelling that leads to a word,
and the word's hits with their scores.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np
from whoosh import query
from whoosh.lang.stopwords import stoplists

from hypergeo_whoosh.explorer.cards import as_text
from hypergeo_whoosh.explorer.site import Visit

RELATED_HITS = 20  # A document without the word is kept if it is among this many best.
_OWN_RANKING = 3  # Uses of a spelling, from which it may be ranked apart from its word.
_LONGEST_WORD = 60
_PROBE = "hotels running nationale"  # Every stemmer shortens one of these.
# What visitors may add to a word. Each guess is kept only if the analyzer agrees.
_INFLECTIONS = ("", "s", "es", "e", "ed", "ing", "y", "ies", "ied", "en", "er", "n")
# Where no text is stored, the words that a stem was cut from have to be guessed too.
_DERIVATIONS = """
    a ability able al alism ality alize ance ancy ant ate ated ating ation ational ative ator em
    ement ence enced encies ency ent ented ered ering ern ful fulness i ibility ible ic ical icate
    icated ication icity ility ion ional ioned ioning ism ities ity ive iveness ivity ization ize
    ized izer izing le ly ment ness o ous ousness ung ungen
""".split()  # noqa: SIM905


@dataclass(frozen=True)
class Entry:
    """`spellings` has the usual one first. `docs` is best first; `holds` tells which have it."""

    spellings: list[str]
    docs: np.ndarray
    scores: np.ndarray
    holds: np.ndarray

    def ranks_like(self, other: Entry) -> bool:
        """Tell whether the best hit is the same, and at most one of the best ten is not."""
        ours, theirs = self.docs[:10].tolist(), other.docs[:10].tolist()
        return ours[:1] == theirs[:1] and len({*ours} - {*theirs}) <= 1


class WordList:
    def __init__(self, visit: Visit, allowed: Any) -> None:
        self._visit, self._searcher, self._allowed = visit, visit.searcher, allowed
        self._fields = {name: self._searcher.schema[name] for name in self._searcher.fields}
        self._body = self._searcher.schema[visit.atlas.text_field]

    def stop_words(self, spellings: set[str]) -> list[str]:
        """Return the common words that the index or the model leaves out, which say nothing."""
        return [
            word
            for word in sorted(set().union(*stoplists.values()))
            if not _terms(self._body, word)
            or (word in spellings and self._visit.atlas.category_of(word) is None)
        ]

    def families(self, fewest: int) -> Iterator[list[Entry]]:
        """Yield the entries of each word that at least `fewest` allowed documents have."""
        uses = self._spellings()
        words: dict[str, list[str]] = defaultdict(list)
        for spelling, _ in uses.most_common():
            words[self._visit.atlas.key_of(spelling)].append(spelling)
        for key, spellings in words.items():
            if not key or len(holders := self._holders(spellings, fewest)) < fewest:
                continue
            # The library prefers a word as it was typed: "universe" is not ranked as "university".
            entries = [self._ranked(spellings[0], holders)]
            for spelling in (each for each in spellings[1:] if uses[each] >= _OWN_RANKING):
                entry = self._ranked(spelling, holders)
                if alike := next(filter(entry.ranks_like, entries), None):
                    alike.spellings.append(spelling)
                else:
                    entries.append(entry)
            rare = [each for each in spellings[1:] if uses[each] < _OWN_RANKING]
            guesses = (guess for guess in self._guesses(spellings) if guess not in uses)
            for spelling in *rare, *(g for g in guesses if self._visit.atlas.key_of(g) == key):
                nearest = max(entries, key=lambda e: len(shared_start([e.spellings[0], spelling])))
                nearest.spellings.append(spelling)
            yield entries

    def _spellings(self) -> Counter[str]:
        """Count the ways in which the documents write their words, or else might."""
        chunks, found = Counter[str](), Counter[str]()
        for stored in map(self._searcher.stored_fields, self._visit.atlas.docnums.tolist()):
            for name in self._fields:
                chunks.update(as_text(stored.get(name)).split())
        for chunk, count in chunks.items():
            for token in self._body.analyzer(chunk, positions=True, chars=True, mode="index"):
                found[_lower(chunk[token.startchar : token.endchar])] += count
        if unstored := [name for name, field in self._fields.items() if not field.stored]:
            for word in self._visit.atlas.words():
                found[_lower(word.text)] += word.documents
            for name in unstored:
                found.update(self._from_terms(name))
        return Counter({text: n for text, n in found.items() if 0 < len(text) <= _LONGEST_WORD})

    def _from_terms(self, name: str) -> Iterator[str]:
        field, reader = self._fields[name], self._searcher.reader()
        stemmed = _terms(field, _PROBE) != tuple(_PROBE.split())
        for term, info in ((text.decode(), info) for text, info in reader.iter_field(name)):
            if not stemmed:
                yield from [term] * min(info.doc_frequency(), _OWN_RANKING)
            elif info.doc_frequency() > 1:
                for guess in _with_endings(term, (*_INFLECTIONS, *_DERIVATIONS)):
                    if _terms(field, guess) == (term,):
                        longer = (guess + ending for ending in ("", "s", "ly"))
                        yield from (each for each in longer if _terms(field, each) == (term,))

    def _guesses(self, spellings: list[str]) -> Iterable[str]:
        shortest = min(spellings, key=len)
        unaccented = (
            "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))
            for text in spellings
            if not text.isascii()
        )
        inflected = _with_endings(shortest, _INFLECTIONS) if shortest.isalpha() else ()
        return dict.fromkeys([*unaccented, *inflected])

    def _holders(self, spellings: list[str], fewest: int) -> list[int]:
        ways = {
            tuple((name, term) for term in _terms(field, spelling))
            for name, field in self._fields.items()
            for spelling in spellings
        } - {()}
        frequency = self._searcher.doc_frequency
        if sum(min(frequency(*term) for term in way) for way in ways) < fewest:
            return []
        q = query.Or([query.And([query.Term(*term) for term in way]) for way in ways])
        return list(self._searcher.search(q.normalize(), limit=1, filter=self._allowed).docs())

    def _ranked(self, spelling: str, holders: list[int]) -> Entry:
        results = self._searcher.search_text(spelling, None, self._allowed)
        docs, scores = np.array([*results.items()]).reshape(-1, 2).T
        holds = np.isin(docs, holders)
        kept = holds | (np.arange(len(docs)) < RELATED_HITS)
        return Entry([spelling], docs[kept].astype(np.int32), scores[kept], holds[kept])


def shared_start(texts: Iterable[str]) -> str:
    columns = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return "".join(letters[0] for letters in columns)


def _terms(field: Any, text: str) -> tuple[str, ...]:
    return tuple(token.text for token in field.analyzer(text, mode="index"))


def _lower(text: str) -> str:
    return unicodedata.normalize("NFC", text.lower())


def _with_endings(word: str, endings: Iterable[str]) -> Iterable[str]:
    """An ending may replace the last letter, as in "ferries", or double it, as in "stopped"."""
    stems = [word, word[:-1]] if word[-1] in "eiys" and len(word) > 3 else [word]
    doubled = (word + word[-1] + ending for ending in ("ed", "ing"))
    return dict.fromkeys([*(stem + ending for stem in stems for ending in endings), *doubled])
