"""One name, written in several ways: "wifi", "wi-fi" and "wi fi", or "max_size" and "max size"."""

import re

from hypergeo_whoosh.adapter.spelling.wordbook import Wordbook
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.ranking.alternatives import side_by_side
from hypergeo_whoosh.core.text.stopwords import ENGLISH
from hypergeo_whoosh.core.text.wordlist import LONGEST

_HYPHENATED = re.compile(r"[^\W\d_]+(?:[-‐‑][^\W\d_]+)+")
_HYPHEN = re.compile("[-‐‑]")
_SIGNS = ".,;:!?()[]\"'“”‘’"
# The stop words that end compounds. With any other, a joint is chance: "the me", "tax is".
_PARTICLES = frozenset({"up", "in", "out", "off", "down", "over", "back"})


def bare(piece: str) -> str:
    return piece.strip(_SIGNS)


def joined(book: Wordbook, allowed: Allowed, first: str, second: str = "") -> str | None:
    """Return the one word that documents write for two pieces of text, or for a hyphenated one."""
    if second:
        first, second = first.lstrip(_SIGNS).lower(), second.rstrip(_SIGNS).lower()
        whole = first + second
        if not (whole.isalpha() and _are_halves(first, second)):
            return None
    elif _HYPHENATED.fullmatch(first := bare(first).lower()):
        whole = _HYPHEN.sub("", first)
    else:
        return None
    return whole if whole not in ENGLISH and book.writes(whole, allowed) else None


def halves(book: Wordbook, allowed: Allowed, piece: str) -> tuple[str, str] | None:
    """Return the two words, side by side in some document, that a piece of text runs together."""
    whole = _HYPHEN.sub("", bare(piece).lower())
    if not whole.isalpha() or len(whole) > LONGEST or whole in ENGLISH:
        return None
    for cut in range(2, len(whole) - 1):
        first, second = whole[:cut], whole[cut:]
        if (
            _are_halves(first, second)
            and book.writes(first, allowed)
            and book.writes(second, allowed)
            and _are_adjacent(book, allowed, first, second)
        ):
            return first, second
    return None


def parts(book: Wordbook, allowed: Allowed, piece: str) -> list[str]:
    """Return the known words and names that an unknown name with "." or "_" is made of."""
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
