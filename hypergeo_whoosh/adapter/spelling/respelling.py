"""What a word that no allowed document has was meant to be."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator

import numpy as np
lazy from rapidfuzz import process
lazy from rapidfuzz.distance import OSA

from hypergeo_whoosh.adapter.spelling.context import Context
from hypergeo_whoosh.adapter.spelling.wordbook import Shelf
from hypergeo_whoosh.core.text import endings, typos
from hypergeo_whoosh.core.text.stopwords import ENGLISH
from hypergeo_whoosh.core.text.wordlist import LONGEST

# What is joined by these signs, or has a digit, is one name or code: "KX-4410", "a@b.org".
_RUN = re.compile(r"[\w'’]+(?:(?:[.@/\\]|::|-(?=\w*\d))[\w'’]+)*")
_POSSESSIVE = re.compile(r"['’]s?$")
_ACRONYM = 5  # Up to this many capitals are an abbreviation. More are a stuck key.
_UNSPACED = "\u2e80"  # From here on a character is a syllable or a word, not a letter.
_SHARPNESS = 7.0  # Each unit of cost makes a slip e to this power times rarer.
_CONTENDING = 0.75  # A word that costs this much more than the cheapest hardly ever wins.
_GUESSED = 0.15  # The further cost of a word that is only known to have a stem of the index.

type _Found = dict[str, tuple[float, list[tuple[Shelf, int]]]]  # A word's cost and its terms.


def respelt(piece: str, fields: Collection[str], context: Context) -> str:
    """Return a text with no spaces, with its unknown words as they were most likely meant."""

    def mend(run: re.Match[str]) -> str:
        word = _POSSESSIVE.sub("", run[0].lstrip("'’"))
        if not (is_word(word) and _is_unknown(word, context)):
            return run[0]
        near = Context(
            context.book,
            context.allowed,
            [*context.before, *filter(None, [piece[: run.start()]])],
            [*filter(None, [piece[run.end() :]]), *context.after],
        )
        meant = _likeliest(word.lower(), fields, near)
        return run[0].replace(word, cased(meant, word)) if meant else run[0]

    is_flag = piece.startswith("-")
    return piece if is_flag or len(piece) > 3 * LONGEST else _RUN.sub(mend, piece)


def differences(piece: str, meant: str) -> dict[str, str]:
    """Return the words of a respelt piece that changed: {as typed: as searched}."""
    pairs = zip(_RUN.findall(piece), _RUN.findall(meant), strict=False)
    return {old: new for old, new in pairs if old != new}


def is_word(text: str) -> bool:
    """Tell a word from a number, a code, an abbreviation and a name such as "parseHeader"."""
    if not (text.isalpha() and len(text) <= LONGEST and max(text) < _UNSPACED):
        return False
    return len(text) > _ACRONYM if text.isupper() else text[1:] == text[1:].lower()


def cased(word: str, typed: str) -> str:
    """Give a word the capitals of what was typed for it."""
    if len(typed) > 1 and typed.isupper():
        return word.upper()
    return word[:1].upper() + word[1:] if typed[:1].isupper() else word


def _is_unknown(word: str, context: Context) -> bool:
    book = context.book
    return word.lower() not in ENGLISH and book.lacks(word, context.allowed)


def _likeliest(typed: str, fields: Collection[str], context: Context) -> str | None:
    shelves, budget = context.book.within(fields), typos.budget(typed)
    if not budget:
        return None
    for edits in range(1, typos.most_edits(typed) + 1):
        found = {
            word: (cost, terms)
            for word, (cost, terms) in _near(typed, edits, shelves, context).items()
            if cost <= budget or (cost <= budget + typos.BESIDE and _is_beside(terms, context))
        }
        if found:
            return _best(found, context)
    return None


def _is_beside(terms: list[tuple[Shelf, int]], context: Context) -> bool:
    return any(context.is_beside(shelf.name, shelf.cache.terms[term]) for shelf, term in terms)


def _near(typed: str, edits: int, shelves: list[Shelf], context: Context) -> _Found:
    found: _Found = {}
    for shelf in shelves:
        seek = _grown if shelf.only_stems else _listed
        for word, number in seek(shelf, typed, edits):
            if word.isalpha() and shelf.shows(number, context.allowed):
                cost = typos.cost(typed, word, edits) + _GUESSED * shelf.only_stems
                known, terms = found.get(word, (cost, []))
                found[word] = min(cost, known), [*terms, (shelf, shelf.term_of(number))]
    found.pop(typed, None)
    return found


def _listed(shelf: Shelf, typed: str, edits: int) -> Iterator[tuple[str, int]]:
    lexicon = shelf.words.lexicon
    if not shelf.is_spelt:  # Its terms may have lost their accents.
        typed = next(iter(shelf.analysis[typed]), typed)
    for number in shelf.words.near(typed, edits):
        if OSA.distance(typed, word := lexicon[number], score_cutoff=edits) <= edits:
            yield word, number


def _grown(shelf: Shelf, typed: str, edits: int) -> Iterator[tuple[str, int]]:
    """Yield the words near `typed` whose stems a shelf has. The slip may be in either part."""
    lexicon, guesses = shelf.terms.lexicon, {}
    for head in endings.heads(typed):
        tail = typed[len(head) :]
        for number in shelf.terms.near(head, 1):
            if OSA.distance(head, stem := lexicon[number], score_cutoff=1) <= 1:
                guesses[stem + tail] = None
                if head == stem or not tail:
                    guesses |= dict.fromkeys(endings.grown(stem))
    close = process.extract(typed, [*guesses], scorer=OSA.distance, score_cutoff=edits, limit=None)
    for word, *_ in close:
        if (number := shelf.find(word)) >= 0:
            yield word, number


def _best(found: _Found, context: Context) -> str:
    cheapest = min(cost for cost, _ in found.values())
    # Words with the same terms find the same documents, so only the cheapest of them competes.
    rivals: dict[tuple[str, ...], str] = {}
    for word in sorted(found, key=lambda word: (found[word][0], word)):
        cost, ((shelf, _), *_) = found[word]
        if cost <= cheapest + _CONTENDING:
            rivals.setdefault(shelf.analysis[word], word)
    if len(rivals) == 1:
        return rivals.popitem()[1]

    support = dict.fromkeys(rivals.values(), 0.0)
    shelved, named = defaultdict(list), set()
    for word in support:
        for shelf, term in found[word][1]:
            shelved[shelf].append((word, term))
            named.add((word, shelf.name, shelf.cache.terms[term]))
    for shelf, pairs in shelved.items():
        words, terms = zip(*pairs, strict=True)
        for word, votes in zip(words, context.support(shelf, np.array(terms)), strict=True):
            support[word] += votes
    for word, name, text in sorted(named):
        support[word] += context.adjacent(name, text)
    return max(support, key=lambda word: math.log(support[word]) - _SHARPNESS * found[word][0])
