"""Let the words of a query also find what is written together, apart, or by its parts."""

from collections import defaultdict
from collections.abc import Collection
from itertools import pairwise
from typing import Any

from whoosh import query

from hypergeo_whoosh.adapter.query.tree import Word, altered
from hypergeo_whoosh.adapter.spelling import compounds
from hypergeo_whoosh.adapter.spelling.wordbook import Wordbook
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.ranking.alternatives import Alternative

_SHARE = 0.9  # What "wi fi" scores in a search for "wifi", and the other way round.
# Cutting a word in two is slow. One that documents have is cut only where that is likely to matter:
_LONG, _FEW = 10, 3  # if it has up to this many letters, in a query of up to this many pieces.

type Writings = dict[str, list[tuple[str, ...]]]  # For each piece: one word, or two side by side.


def other_writings(
    book: Wordbook,
    allowed: Allowed,
    pieces: list[str],
    sources: Collection[str],
    unknown: Collection[str],
) -> Writings:
    """Find how else the allowed documents write the `sources`, alone or with a neighbour.

    `pieces` is the whole text, or nothing if neighbours are not to be joined.
    """
    found: Writings = defaultdict(list)
    for text in *pairwise(pieces), *sources:
        if text in book.alone:
            continue
        is_known = isinstance(text, str) and text not in unknown and "-" not in text
        if is_known and (len(text) > _LONG or len(pieces) > _FEW):
            continue
        pair = (text,) if isinstance(text, str) else text
        # Asking of all documents first gives an answer that holds under any filter.
        if not (writings := compounds.writings(book, book.anyone, *pair)):
            book.alone.add(text)
        elif all(piece in sources or book.drops(piece) for piece in pair):
            writings = writings if allowed.everything else compounds.writings(book, allowed, *pair)
            for piece in pair if writings else ():
                found[piece] += writings
    return found


def with_writings(book: Wordbook, writings: Writings, q: Any) -> query.Query:
    if type(q) is not Word or q.source not in writings or q.fieldname not in book.dictionaries:
        return q
    analysis, found = book.analyses[q.fieldname], []
    for words in writings[q.source]:
        terms = tuple(term for word in words for term in analysis[word][:1])
        # Of "wi-fi" a query may have the parts already, and then only its whole needs them.
        is_new = q.text not in terms and len(terms) == len(words)
        if is_new and (len(terms) == 1 or analysis.field.supports("positions")):
            found.append(Alternative(terms, _SHARE))
    return altered(q, alternatives=tuple(found)) if found else q


def by_parts(book: Wordbook, parts: dict[str, list[str]], q: Any) -> query.Query:
    """Let all the parts of an unknown name stand for it."""
    if type(q) is not Word or not parts.get(q.source) or q.fieldname not in book.dictionaries:
        return q
    analysis = book.analyses[q.fieldname]
    words = [altered(q, source=p, text=term) for p in parts[q.source] for term in analysis[p][:1]]
    return query.And(words) if words[1:] and analysis[q.source][:1] == (q.text,) else q
