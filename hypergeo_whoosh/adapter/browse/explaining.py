"""Show what expansion does: a word's relatives, and why a document matched."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from whoosh import query

from hypergeo_whoosh.adapter.index.fields import analyze
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.query.phrasebook import Phrasebook
from hypergeo_whoosh.adapter.query.pins import Pin, pins_in
from hypergeo_whoosh.adapter.query.similar import check_docnum
from hypergeo_whoosh.adapter.query.terms import holders, sought
from hypergeo_whoosh.adapter.query.tree import Seeds, Word, asked_for
from hypergeo_whoosh.adapter.spelling.readable import Speller, as_written, typable
from hypergeo_whoosh.core.ranking.dictionary import Dictionary
from hypergeo_whoosh.core.ranking.phrases import Phrase
from hypergeo_whoosh.core.ranking.thesaurus import Relative

Related = list[tuple[str, float]]

_SEED_WORDS, _SHARED_WORDS = 100, 10  # Looked for in a similar document, and shown.


@dataclass(frozen=True)
class Match:
    """A document has `found` for the word `typed`: itself (weight 1) or a relative."""

    typed: str
    found: str
    fieldname: str
    weight: float

    def __str__(self) -> str:
        same = self.typed == self.found
        return self.typed if same else f"{self.typed} → {self.found} ({self.weight:.2f})"


def related(spell: Speller, text: str) -> Related:
    """Return the relatives of a text's words. One that the filter hides has only its pins."""
    found: dict[str, float] = {}
    for dictionary in spell.snapshot.dictionaries.values():
        for term in dictionary.thesaurus.analyze(text):
            for word, weight in _readable(spell, dictionary.relatives(term, spell.allowed)):
                found[word] = max(weight, found.get(word, 0))
    found |= _pinned(spell, text, whole=False)
    return sorted(_others(spell.snapshot, text, found), key=lambda pair: -pair[1])


def expansions(spell: Speller, q: query.Query) -> dict[str, Related]:
    found: dict[str, dict[str, float]] = {}
    for word in asked_for(q):
        if isinstance(word, Word) and word.fieldname in spell.snapshot.schema:
            each = found.setdefault(_typed(spell.snapshot, word), {})
            if word.options.strength and (known := spell.snapshot.dictionaries.get(word.fieldname)):
                relatives = known.relatives(word.text, spell.allowed, word.options.without)
                each.update(_readable(spell, relatives))
    for pin in pins_in(spell.snapshot, q):
        found.setdefault(_typed_pin(spell.snapshot, pin), {}).update(_shown(spell, pin.phrases))
    return {typed: _others(spell.snapshot, typed, each) for typed, each in found.items()}


def synonyms(spell: Speller, spellings: bool) -> Iterator[tuple[str, Related]]:
    snapshot = spell.snapshot
    name = snapshot.trained.longest().name
    dictionary = snapshot.dictionaries[name]
    for forms, pinned in _headwords(dictionary, snapshot.steering.pinned):
        relatives = dictionary.relatives(forms[0], spell.allowed) if forms else []
        found = dict(_readable(spell, relatives))
        if pinned:
            found |= _pinned(spell, pinned[0], whole=True)
        if found and (first := spell(forms) or next(iter(pinned), None)):
            others = [*_spellings(spell, forms), *pinned] if spellings else []
            for word in dict.fromkeys([first, *others]):
                yield word, sorted(found.items(), key=lambda pair: -pair[1])


def _headwords(
    dictionary: Dictionary, pinned: Iterable[str]
) -> Iterable[tuple[list[str], list[str]]]:
    """Return the terms of each word that may have relatives, and how the owner's pins write it.

    A phrase has no terms of its own.
    """
    thesaurus, vocabulary = dictionary.thesaurus, dictionary.model.vocabulary
    words: dict[object, tuple[list[str], list[str]]] = {
        vocabulary.keys[word]: (dictionary.forms(word), []) for word in range(vocabulary.mapped)
    }
    for text in pinned:
        if term := thesaurus.plain_term(text):
            forms = dictionary.forms(word) if (word := thesaurus.word(term)) >= 0 else [term]
            words.setdefault(thesaurus.key(term), (forms, []))[1].append(text)
        else:
            words.setdefault((text.casefold(),), ([], []))[1].append(text)
    return words.values()


def explain(spell: Speller, q: query.Query, docnum: int) -> list[Match]:
    snapshot = spell.snapshot
    check_docnum(snapshot, docnum, snapshot.live)
    if not spell.allowed(np.array([docnum]))[0]:
        return []
    stored = snapshot.reader.stored_fields(docnum)
    leaves = [
        (
            leaf,
            [
                pair
                for pair in sought(snapshot, leaf, spell.allowed, _SEED_WORDS)
                if pair[0][0] in snapshot.fields
            ],
        )
        for leaf in asked_for(q)
    ]
    terms = {term for _, pairs in leaves for term, _ in pairs}
    present = holders(snapshot, terms, np.array([docnum]))
    matches = []
    for leaf, pairs in leaves:
        pairs = [pair for pair in pairs if pair[0] in present]
        typed = _typed(snapshot, leaf) if pairs and isinstance(leaf, Word) else None
        for (name, text), weight in pairs[: _SHARED_WORDS if isinstance(leaf, Seeds) else None]:
            field, term = snapshot.schema[name], text.decode()
            found = as_written(field, term, [stored.get(name)])
            if not found and typed and analyze(field, typed) == [term]:
                found = typed
            found = found or spell.without_text(name, term, docnum)
            matches.append(Match(typed or found, found, name, round(weight or 1.0, 3)))
    matches += [
        Match(_typed_pin(snapshot, pin), phrase.text, pin.fieldname, round(phrase.weight, 3))
        for pin in pins_in(snapshot, q)
        for phrase in pin.phrases
        if docnum in phrase.docs
    ]
    return list(dict.fromkeys(matches))


def _pinned(spell: Speller, text: str, whole: bool) -> dict[str, float]:
    """Return what the phrasebook pins to any part of a text, or only to the `whole` of it."""
    if not (spell.snapshot.steering.pinned and spell.snapshot.dictionaries):
        return {}
    book = Phrasebook(spell.snapshot)
    return {
        other: weight
        for place in book.places(text)
        if place.whole or not whole
        for other, weight in _shown(spell, book.phrases(place.fieldname, place.pinned))
    }


def _shown(spell: Speller, phrases: list[Phrase]) -> Related:
    return [(each.text, round(each.weight, 3)) for each in phrases if spell.allowed.any(each.docs)]


def _typed_pin(snapshot: Snapshot, pin: Pin) -> str:
    single = len({word.text for word in pin.words}) == 1 and " " not in pin.typed
    return _typed(snapshot, pin.words[0]) if single else pin.typed.lower()


def _spellings(spell: Speller, forms: list[str]) -> Iterator[str]:
    """Yield the ways in which allowed documents write some terms."""
    for term in forms:
        if word := spell([term]):
            yield word
        for dictionary in spell.snapshot.dictionaries.values():
            for cache, leaf in zip(dictionary.caches, spell.snapshot.leaves, strict=True):
                known = cache.spellings
                if len(known.terms) and (place := cache.terms.find(term)) >= 0:
                    for form in known.forms[place][0].tolist():
                        if spell.allowed.any(known.holders[form][0], None, leaf.start):
                            yield known.written[form]


def _readable(spell: Speller, relatives: Iterable[Relative]) -> Related:
    pairs = ((spell(relative.forms), round(relative.weight, 3)) for relative in relatives)
    return [(word, weight) for word, weight in pairs if word]


def _others(snapshot: Snapshot, text: str, relatives: dict[str, float]) -> Related:
    """Beside a field that is not stemmed, a word's own stem can be learnt as its relative."""
    thesauri = {thesaurus.stemmed: thesaurus for thesaurus in snapshot.thesauri.values()}
    if len(thesauri) < 2:
        return list(relatives.items())
    own = thesauri[False].keys([text])
    return [pair for pair in relatives.items() if own.isdisjoint(thesauri[False].keys(pair[:1]))]


def _typed(snapshot: Snapshot, word: Word) -> str:
    field = snapshot.schema[word.fieldname]
    return as_written(field, word.text, [word.source]) or typable(field, word.text)
