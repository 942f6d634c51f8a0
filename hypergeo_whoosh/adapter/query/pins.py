"""Which words of a query have a phrase pinned to them, or make up a phrase that has pins."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from whoosh import query

from hypergeo_whoosh.adapter.index.fields import Analysis
from hypergeo_whoosh.adapter.index.phrases import tokens_of
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.query.phrasebook import Phrasebook, Unit
from hypergeo_whoosh.adapter.query.tree import Root, Word, asked_for, roots_in
from hypergeo_whoosh.core.model.impacts import BM25
from hypergeo_whoosh.core.ranking.dictionary import Entry
from hypergeo_whoosh.core.ranking.phrases import Phrase, with_phrases
from hypergeo_whoosh.core.ranking.scoring import Sought
from hypergeo_whoosh.core.ranking.thesaurus import RELATIVE_SHARE

_FREE_PIECE = re.compile(r"(\S+)")
# What stands between quotes is one piece. A word may have a boost, or wildcards round it.
_PARSED_PIECE = re.compile(r'\*?("[^"]*"|[^\s()^*]+)\*?(?:\^[\d.]+)?')
_PLAIN = re.compile(r"[\w'’&-]+")
_OPERATORS = {"OR", "NOT", "ANDNOT", "ANDMAYBE", "REQUIRE"}


class Pin(NamedTuple):
    """Each of `phrases` stands in for each of `words`, which were `typed` together."""

    typed: str
    fieldname: str
    words: list[Word]
    phrases: list[Phrase]


class PhraseTerm(query.Term):
    """A term of a phrase, which counts only in the sorted `docs` that have the whole phrase."""

    def __init__(self, fieldname: str, text: str, boost: float, phrase: Phrase) -> None:
        super().__init__(fieldname, text, boost)
        self.term, self.docs = query.Term(fieldname, text, boost), phrase.docs


def pins_in(snapshot: Snapshot, q: query.Query) -> list[Pin]:
    if not (snapshot.steering.pinned and snapshot.dictionaries):
        return []
    book, found = Phrasebook(snapshot), list[Pin]()
    for root in roots_in(q):
        if book.candidates(root.typed):
            found += _pins(snapshot, book, root)
    return found


def phrases_by_word(snapshot: Snapshot, q: query.Query) -> dict[int, tuple[Phrase, ...]]:
    """Return the phrases that stand in for each word of a query, by the word's `id`."""
    found: dict[int, tuple[Phrase, ...]] = {}
    for pin in pins_in(snapshot, q):
        for word in pin.words:
            found[id(word)] = tuple(dict.fromkeys([*found.get(id(word), ()), *pin.phrases]))
    return found


def steered_words(snapshot: Snapshot, q: query.Query) -> set[str]:
    """Return the words, as typed, that have a pin or are part of a phrase that has."""
    if not snapshot.steering.pinned:
        return set()
    found = {word.source for pin in pins_in(snapshot, q) for word in pin.words}
    for word in asked_for(q):
        thesaurus = isinstance(word, Word) and snapshot.thesauri.get(word.fieldname)
        if thesaurus and thesaurus.pins(word.text):
            found.add(word.source)
    return found


def standing_in(
    snapshot: Snapshot, word: Sought, phrases: tuple[Phrase, ...], bm25: BM25
) -> Sought:
    """Return a word with some phrases among its stand-ins."""

    def extend() -> tuple[Entry, Entry]:
        # The old entry is kept too, so that its id stays its own.
        return word.entry, with_phrases(word, phrases, bm25)

    key = id(word.entry), word.strength, phrases
    return word._replace(entry=Phrasebook(snapshot).remember(key, extend)[1])


def phrase_terms(word: Word, phrases: tuple[Phrase, ...]) -> list[PhraseTerm]:
    """Under a weighting that only Whoosh can score, a phrase scores as its rarest word."""
    boost = RELATIVE_SHARE * word.boost * word.options.strength
    return [
        PhraseTerm(word.fieldname, term, boost * phrase.weight, phrase)
        for phrase in phrases
        for term in phrase.rarest
    ]


def _pins(snapshot: Snapshot, book: Phrasebook, root: Root) -> Iterator[Pin]:
    words = defaultdict(list)
    for word in asked_for(root):
        if isinstance(word, Word) and word.options.strength:
            words[word.fieldname, word.text].append(word)
    for run in _runs(snapshot, root, [word for same in words.values() for word in same]):
        pieces = [piece[1] for piece in run]
        for name, pinned, units, _ in book.places(" ".join(pieces)):
            found = []
            for term, piece in sorted(_terms(snapshot.analyses[name], units, pieces)):
                same = words.get((name, term), [])
                # A word that is typed twice may be in the tree only once.
                start, end = run[piece].span()
                found += [w for w in same if start <= (w.startchar or 0) < end] or same
            if found:
                typed = " ".join(pieces[units[0].piece : units[-1].piece + 1])
                keys = snapshot.thesauri[name].keys
                unwanted = [keys([each]) for each in found[0].options.without]
                phrases = book.phrases(name, pinned)
                kept = [p for p in phrases if not unwanted or keys([p.text]) not in unwanted]
                yield Pin(typed, name, found, kept)


def _runs(snapshot: Snapshot, root: Root, words: list[Word]) -> Iterator[list[re.Match[str]]]:
    """Cut the typed text at operators, and at all that is not expanded, such as quotes."""
    if root.free:
        yield list(_FREE_PIECE.finditer(root.typed))
        return
    sources, run = {word.source.casefold() for word in words}, []
    names = snapshot.thesauri.keys() & {word.fieldname for word in words}
    fields = [snapshot.schema[name] for name in names]
    for piece in _PARSED_PIECE.finditer(root.typed):
        text = piece[1]
        if text == "AND":
            continue
        if text not in _OPERATORS and (text.casefold() in sources or _is_dropped(fields, text)):
            run.append(piece)
        elif run:
            yield run
            run = []
    yield run


def _is_dropped(fields: list[Any], piece: str) -> bool:
    """Tell a stop word, which the parser leaves out, from syntax."""
    terms = (field.process_text(piece, mode="query", removestops=True) for field in fields)
    return bool(_PLAIN.fullmatch(piece)) and not all(map(list, terms))


def _terms(analysis: Analysis, units: list[Unit], pieces: list[str]) -> set[tuple[str, int]]:
    """Return the terms of some words with their pieces. "flat-screen" may have one as a whole."""
    terms = {(unit.term, unit.piece) for unit in units}
    for number in {unit.piece for unit in units}:
        parts = {token[1] for token in tokens_of(analysis.field, pieces[number])}
        if all((part, number) in terms for part in parts):
            terms.update((term, number) for term in analysis[pieces[number]])
    return terms
