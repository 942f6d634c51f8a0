"""What to offer below a search box: the text so far, finished in ways that find something."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from hypergeo_whoosh.adapter.spelling import completing
from hypergeo_whoosh.adapter.spelling.context import WINDOW, Context
from hypergeo_whoosh.adapter.spelling.readable import Speller
from hypergeo_whoosh.adapter.spelling.respelling import cased, respelt
from hypergeo_whoosh.core.arrays import best, run_starts
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.text.inflections import word_key
from hypergeo_whoosh.core.text.stopwords import ENGLISH, FUNCTION_WORDS

_RECURRING = 2  # Unasked, a further word is offered only if this many texts, or a title, have it.


def suggestions(spell: Speller, text: str, limit: int) -> list[str]:
    """Finish the last word, and then go on with a further one. After a space, only do that."""
    book, allowed, fields = spell.book, spell.allowed, spell.snapshot.fields
    tails, pieces = completing.tails(text), text.split()
    if not pieces or not (tails or text[-1].isspace()):
        return []
    last = pieces.pop() if tails else ""
    for at in range(max(0, len(pieces) - WINDOW), len(pieces)):
        context = Context(book, allowed, pieces[:at], pieces[at + 1 :])
        pieces[at] = respelt(pieces[at], fields, context)
    if not tails:
        return [*islice(_continued(spell, pieces, limit, 1), limit)]

    context = Context(book, allowed, pieces)
    words = _finished(spell, pieces, last, limit)
    if not words and (meant := completing.respelt(last, fields, context)) != last:
        words = _finished(spell, pieces, meant, limit)
    offers = [" ".join([*pieces, word]) for word in words]
    if words and len(offers) < limit:
        offers += _continued(spell, [*pieces, words[0]], limit - len(offers), _RECURRING)
    return offers[:limit]


def _finished(spell: Speller, before: list[str], piece: str, limit: int) -> list[str]:
    """Finish a piece with words of the documents that have all the others, or else of any."""
    tails = completing.tails(piece)
    for allowed in dict.fromkeys([_with_all(spell, before), spell.allowed]):
        local = Speller(spell.snapshot, allowed)
        for tail in tails[:1] if piece.startswith("-") else tails:
            head = piece[: -len(tail)]
            context = Context(spell.book, allowed, [*before, head] if head else before)
            if words := _words(local, context, tail, limit, tail != tails[0]):
                return [head + cased(word, tail) for word in words]
    return []


def _words(spell: Speller, context: Context, tail: str, limit: int, is_part: bool) -> list[str]:
    """The last part of a name must follow the part before it in some document."""
    support = defaultdict[str, float](float)
    for fields in spell.book.alike(spell.snapshot.fields):
        for term, votes in completing.completions(tail, fields, context, 2 * limit + 10).items():
            if not is_part or any(context.is_beside(name, term, True) for name in fields):
                for word, share in _writings(spell, fields[0], term, tail.lower()):
                    if "-" in tail and "-" not in word:  # Keep the hyphens that were typed.
                        word = tail.lower() + word[len(completing.plain(tail)) :]
                    support[word] += votes * share
    return _distinct(sorted(support, key=lambda w: (w in FUNCTION_WORDS, -support[w], w)))[:limit]


def _writings(spell: Speller, name: str, term: str, prefix: str) -> list[tuple[str, float]]:
    """Return the ways to write a term that fit a prefix, each with its share of the documents."""
    counts = spell.written(term)
    if fitting := [form for form in counts if completing.begins(form, prefix)]:
        return [(form, counts[form] / counts.total()) for form in fitting]
    word = spell([term])
    if word and not completing.begins(word, prefix):
        shelves = (shelf for shelf in spell.book.within([name]) if shelf.dictionary.field.stemmed)
        guesses = chain.from_iterable(completing.guessed(shelf, prefix) for shelf in shelves)
        word = next((w for w, _ in guesses if spell.book.analyses[name][w][:1] == (term,)), None)
    return [(word, 1)] if word else []


def _continued(spell: Speller, pieces: list[str], limit: int, least: int) -> Iterator[str]:
    """Yield the text with each word that follows its last one in at least some documents."""
    allowed, snapshot = _with_all(spell, pieces[:-1]), spell.snapshot
    support, holders = Counter[tuple[str, ...]](), dict[tuple[str, ...], list[np.ndarray]]()
    for shelf in spell.book.within(snapshot.fields):
        dictionary, cache = shelf.dictionary, shelf.cache
        terms = shelf.analysis[pieces[-1]]
        first = dictionary.entry(terms[-1], allowed).numbers[shelf.segment] if terms else -1
        bounds = cache.pairs.rows.bounds
        if not 0 <= first < len(bounds) - 1:
            continue
        span = slice(bounds[first], bounds[first + 1])
        docs = cache.pairs.rows.ids[span].astype(int) + shelf.start
        kept = allowed(docs)
        docs, seconds = docs[kept], cache.pairs.seconds[span][kept]
        starts = run_starts(seconds)
        counts = np.diff(starts, append=len(seconds))
        # Many of the commonest are stop words, which are passed over.
        for at in best(counts, 4 * limit + 40).tolist():
            second, start, count = seconds.item(starts[at]), starts.item(at), counts.item(at)
            known = second < len(cache.words)
            forms = (
                tuple(dictionary.forms(cache.words.item(second)))
                if known
                else (cache.terms[second - len(cache.words)],)
            )
            support[forms] += count * (_RECURRING if dictionary.is_title else 1)
            holders.setdefault(forms, []).append(docs[start : start + count])

    typed, offered = {word_key(piece.lower()) for piece in pieces}, 0
    for forms in sorted(support, key=lambda forms: (-support[forms], forms)):
        if support[forms] < least or offered == limit:
            return
        if ENGLISH.isdisjoint(forms):
            word = Speller(snapshot, allowed.only(np.concatenate(holders[forms])))(forms)
            if word and len(word) > 1 and word not in ENGLISH and word_key(word) not in typed:
                typed.add(word_key(word))
                offered += 1
                yield " ".join([*pieces, word])


def _with_all(spell: Speller, pieces: list[str]) -> Allowed:
    """Return the allowed documents that have every piece, stop words aside."""
    allowed = spell.allowed
    for piece in pieces[-WINDOW:]:
        found, needed = [np.zeros(0, int)], False
        for dictionary, terms in spell.book.terms(piece):
            for entry in (dictionary.entry(term, spell.allowed) for term in terms):
                needed, starts = needed or not entry.stop, dictionary.collection.starts
                found += [docs.astype(int) + starts[segment] for docs, _, segment in entry.exact]
        allowed = allowed.only(np.concatenate(found)) if needed else allowed
    return allowed


def _distinct(words: list[str]) -> list[str]:
    """Keep the first of each word's inflections."""
    firsts: dict[str, str] = {}
    for word in words:
        firsts.setdefault(word_key(word), word)
    return [*firsts.values()]
