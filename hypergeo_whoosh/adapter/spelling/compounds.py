"""One name, written in several ways: "wifi", "wi-fi" and "wi fi", or "max_size" and "max size"."""

import re

from hypergeo_whoosh.adapter.spelling.wordbook import Wordbook
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.ranking.alternatives import side_by_side
from hypergeo_whoosh.core.text.stopwords import ENGLISH
from hypergeo_whoosh.core.text.wordlist import LONGEST

_HYPHEN = re.compile("[-‐‑]")
_SIGNS = ".,;:!?()[]\"'“”‘’"
# The stop words that end compounds. With any other, a joint is chance: "the me", "tax is".
_PARTICLES = frozenset({"up", "in", "out", "off", "down", "over", "back"})


def bare(piece: str) -> str:
    return piece.strip(_SIGNS)


def writings(
    book: Wordbook, allowed: Allowed, first: str, second: str = ""
) -> list[tuple[str, ...]]:
    """Return the one word, or two side by side, that documents write for one or two pieces."""
    if second:
        first, second = first.lstrip(_SIGNS).lower(), second.rstrip(_SIGNS).lower()
        whole, is_apart = first + second, True
        if not _are_halves(first, second):
            return []
    else:
        whole = bare(first).lower()
        if is_apart := not whole.isalpha():
            whole = _HYPHEN.sub("", whole)
    if not whole.isalpha() or len(whole) > LONGEST or whole in ENGLISH:
        return []
    found: list[tuple[str, ...]] = [(whole,)] if is_apart and book.writes(whole, allowed) else []
    for cut in () if second else book.cuts(whole):
        head, tail = whole[:cut], whole[cut:]
        if (
            len(tail) > 1
            and _are_halves(head, tail)
            and book.writes(tail, allowed)
            and book.writes(head, allowed)
            and _are_adjacent(book, allowed, head, tail)
        ):
            return [*found, (head, tail)]
    return found


def parts(book: Wordbook, allowed: Allowed, piece: str) -> list[str]:
    """Return the known words and names that an unknown name with "." or "_" is made of."""
    if "." not in piece and "_" not in piece:
        return []
    found = []
    for name in bare(piece).split("."):
        found += name.split("_") if book.lacks(name, allowed) else [name]
    found = [part for part in found if part]
    # "1.2.7" is not "7.1.2", and "order_18" is not any order with an 18 in it.
    is_code = any(part[0].isdigit() for part in found)
    return [] if is_code or len(found) < 2 or any(book.lacks(p, allowed) for p in found) else found


def _are_halves(first: str, second: str) -> bool:
    return first not in ENGLISH and (second not in ENGLISH or second in _PARTICLES)


def _are_adjacent(book: Wordbook, allowed: Allowed, first: str, second: str) -> bool:
    for name, dictionary in book.dictionaries.items():
        analysis, starts = book.analyses[name], dictionary.collection.starts
        if len(terms := analysis[first] + analysis[second]) == 2:
            found = side_by_side(dictionary, [dictionary.entry(term, allowed) for term in terms])
            if any(allowed.any(docs, None, starts[segment]) for docs, _, segment in found):
                return True
    return False
