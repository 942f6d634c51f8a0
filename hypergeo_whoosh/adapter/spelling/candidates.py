"""The words of the allowed documents that are a slip or two from what was typed."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

lazy from rapidfuzz.distance import OSA, Prefix

from hypergeo_whoosh.adapter.spelling.wordbook import Shelf
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.text import endings, typos
from hypergeo_whoosh.core.text.english import usage
from hypergeo_whoosh.core.text.inflections import word_key
from hypergeo_whoosh.core.text.wordlist import Wordlist

_GUESSED = 0.3  # The further cost of a form that neither documents nor English are known to have.

# Given a shelf, a word and some edits: (word, its term's number, whether the form is a guess).
type Seek = Callable[[Shelf, str, int, Allowed], Iterator[tuple[str, int, bool]]]


class Candidate(NamedTuple):
    word: str
    cost: float
    terms: list[tuple[Shelf, int]]


def candidates(
    seek: Seek, shelves: list[Shelf], typed: str, edits: int, allowed: Allowed
) -> list[Candidate]:
    found: dict[str, Candidate] = {}
    for shelf in shelves:
        for word, term, is_guess in seek(shelf, typed, edits, allowed):
            known = found.get(word)
            if known is None or (shelf.only_stems and not is_guess):
                cost = typos.cost(typed, word, edits)
                if is_guess and not usage.is_listed(word):
                    cost += _GUESSED
                known = found[word] = Candidate(word, cost, known.terms if known else [])
            known.terms.append((shelf, term))
    return [candidate for word, candidate in found.items() if word != typed]


def written(
    shelf: Shelf, typed: str, edits: int, allowed: Allowed
) -> Iterator[tuple[str, int, bool]]:
    """Seek among the words as documents write them, as far as the index can tell."""
    if shelf.only_stems:
        yield from from_stems(shelf, typed, edits, allowed)
        return
    for word, number in _near(shelf.words, typed, edits):
        if word.isalpha() and shelf.shows(number, allowed):
            yield word, shelf.term_of(number), False


def plural(
    shelf: Shelf, typed: str, edits: int, allowed: Allowed
) -> Iterator[tuple[str, int, bool]]:
    """Seek a word that documents have only in the singular: "miimums" for "minimum"."""
    if typed.endswith("s") and not shelf.only_stems:
        for word, term, _ in written(shelf, typed[:-1], edits, allowed):
            if not word.endswith(("s", "ed", "ly")) and word_key(word + "s") == word_key(word):
                yield word + "s", term, True


def from_stems(
    shelf: Shelf, typed: str, edits: int, allowed: Allowed
) -> Iterator[tuple[str, int, bool]]:
    """Seek among the words that the terms may have come from. The slip may be in the ending."""
    guesses: dict[str, None] = {}
    for head in endings.heads(typed) if shelf.dictionary.field.stemmed else [typed]:
        tail = typed[len(head) :]
        if tail in endings.KNOWN or typed.isalpha():
            for stem, _ in _near(shelf.terms, head, 1):
                guesses[stem + tail] = None
                guesses |= dict.fromkeys(endings.grown(stem))
    # A stemmer of another language has endings of its own, which it takes off all the same.
    for stem in shelf.analysis[typed][:1]:
        tail = typed[Prefix.similarity(typed, stem) :]
        guesses |= dict.fromkeys(each + tail for each, _ in _near(shelf.terms, stem, edits))
    for word in guesses:
        if OSA.distance(typed, word, score_cutoff=edits) > edits:
            continue
        for text in shelf.analysis[word][:1] if word.isalpha() == typed.isalpha() else ():
            if (term := shelf.cache.terms.find(text)) >= 0 and shelf.shows_term(term, allowed):
                yield word, term, True


def _near(words: Wordlist, typed: str, edits: int) -> Iterator[tuple[str, int]]:
    lexicon, distance = words.lexicon, OSA.distance
    for number in words.near(typed, edits):
        if distance(typed, word := lexicon[number], score_cutoff=edits) <= edits:
            yield word, number
