"""What an unfinished word may become."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

import numpy as np

from hypergeo_whoosh.adapter.spelling import respelling
from hypergeo_whoosh.adapter.spelling.context import Context
from hypergeo_whoosh.adapter.spelling.wordbook import Shelf
from hypergeo_whoosh.analysis import fold
from hypergeo_whoosh.core.arrays import best
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.text import endings, typos

MOST = 50  # Completions of one word that are searched for.
_COMPARED = 3  # The likeliest so far, which are also looked for beside the word before.
_TAIL = re.compile(r"(?:^--?)?(?:\w++[-.'’])*\w++$")
_SIGNS = re.compile("[-'’]")
_LONGEST = 200
_SHORTEST = 5  # Letters that an unfinished word needs to be respelt.


def tails(text: str) -> list[str]:
    """Return what may be unfinished at a text's end: a whole name, and then its last parts."""
    if not text or text[-1].isspace() or len(piece := text.rsplit(None, 1)[-1]) > _LONGEST:
        return []
    if piece.isalnum():
        return [piece]
    if not (tail := _TAIL.search(piece)):
        return []
    last = tail[0].rpartition("-")[2]
    part = last.rpartition(".")[2]
    return [*filter(None, dict.fromkeys([tail[0], last, part, part.rpartition("_")[2]]))]


def completions(
    prefix: str, fields: Collection[str], context: Context, limit: int = MOST
) -> dict[str, float]:
    """Return the terms of the words with a prefix, with their support, the likeliest first.

    The fields must have one analyzer.
    """
    allowed, prefix = context.allowed, prefix.lower()
    found = [
        (shelf, terms)
        for shelf in context.book.within(fields)
        if (terms := terms_beginning(shelf, prefix, allowed))
    ]
    if all(len(terms) == 1 for _, terms in found):
        texts = {shelf.cache.terms[terms[0]] for shelf, terms in found}
        if len(texts) < 2 and any(shelf.shows_term(terms[0], allowed) for shelf, terms in found):
            return dict.fromkeys(texts, 1.0)

    support: dict[str, float] = defaultdict(float)
    for shelf, terms in found:
        votes, lexicon = context.support(shelf, terms), shelf.cache.terms
        for at in (
            range(len(terms)) if len(terms) <= limit else best(np.array(votes), limit).tolist()
        ):
            if votes[at]:
                support[lexicon[terms[at]]] += votes[at]
    if context.before:
        for term in _ranked(support)[:_COMPARED]:
            support[term] += sum(context.adjacent(name, term) for name in fields)
    return {term: support[term] for term in _ranked(support)[:limit]}


def begins_a_word(prefix: str, fields: Collection[str], context: Context) -> bool:
    allowed = context.allowed
    shelves, prefix = context.book.within(fields), prefix.lower()
    if allowed.everything and any(shelf.words.begins(prefix) for shelf in shelves):
        return True
    return any(
        shelf.shows_term(term, allowed)
        for shelf in shelves
        for term in terms_beginning(shelf, prefix, allowed)
    )


def respelt(piece: str, fields: Collection[str], context: Context) -> str:
    """Mend a slip in a piece that begins no word. It may be a whole word, or only a beginning."""
    meant = respelling.respelt(piece, fields, context)
    if meant == piece and respelling.is_word(piece) and len(piece) >= _SHORTEST:
        for text in typos.slips(piece.lower()):
            if begins_a_word(text, fields, context):
                return respelling.cased(text, piece)
    return meant


def begins(word: str, prefix: str) -> bool:
    """Tell whether a word has a lower-case prefix, accents and hyphens aside."""
    return word.startswith(prefix) or plain(word).startswith(plain(prefix))


def plain(text: str) -> str:
    """Return a text as some analyzers index it. Only a flag keeps its hyphens."""
    return text if text.startswith("-") else _SIGNS.sub("", fold(text))


def terms_beginning(shelf: Shelf, prefix: str, allowed: Allowed) -> list[int]:
    """Return the terms with a prefix, and those of the allowed words that have it."""
    terms = shelf.terms.beginning(prefix)
    if not (terms or (prefix.isascii() and prefix.isalnum())):
        terms = shelf.terms.beginning(plain(prefix))
    return [*terms, *(term for term in outgrown(shelf, prefix, allowed) if term not in terms)]


def outgrown(shelf: Shelf, prefix: str, allowed: Allowed) -> list[int]:
    """Return the stems of the words with a prefix, which may be longer than they are."""
    # The written forms are of letters alone, so they lack names such as "max_connections".
    if shelf.only_stems or (shelf.is_spelt and not prefix.isalpha()):
        return sorted({term for _, term in guessed(shelf, prefix)})
    if not (shelf.is_spelt and (words := shelf.words.beginning(prefix))):
        return []
    terms = shelf.cache.spellings.terms[words.start : words.stop].tolist()
    if allowed.everything:
        return sorted(set(terms))
    # Whether a document may be seen need not be asked where the stem has the prefix anyway.
    anyway = shelf.terms.beginning(prefix)
    pairs = zip(words, terms, strict=True)
    return sorted({term for word, term in pairs if term in anyway or shelf.shows(word, allowed)})


def guessed(shelf: Shelf, prefix: str) -> Iterator[tuple[str, int]]:
    """Yield the words with a prefix that a shorter stem may have come from, with that stem."""
    analysis = shelf.analysis
    for head in dict.fromkeys([*endings.heads(prefix), *analysis[prefix][:1]]):
        if (term := shelf.cache.terms.find(head)) >= 0:
            words = (word for word in [*endings.grown(head), prefix] if word.startswith(prefix))
            if word := next((word for word in words if analysis[word][:1] == (head,)), None):
                yield word, term


def _ranked(support: dict[str, float]) -> list[str]:
    return sorted(support, key=lambda term: (-support[term], term))
