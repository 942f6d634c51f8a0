"""Find the documents in which the words of a pinned phrase stand together."""

from collections.abc import Iterator
from functools import partial, reduce
from typing import Any

import numpy as np

from hypergeo_whoosh.adapter.index.segments import Leaf
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.internals.postings import read_terms
from hypergeo_whoosh.analysis import HypergeoAnalyzer
from hypergeo_whoosh.core.arrays import Ints, among
from hypergeo_whoosh.core.model.cache import FieldCache
from hypergeo_whoosh.core.ranking.phrases import Pattern, Phrase

type Token = tuple[int, str, int | None, int | None]  # Its position, term, start and end.


def tokens_of(field: Any, text: str) -> list[Token]:
    """Return a text's terms, one for each position, as in a phrase between quotes."""
    # Asked for positions too, our own analyzer gives the overlapping terms of free text.
    positions = not isinstance(field.analyzer, HypergeoAnalyzer)
    tokens: dict[int, Token] = {}
    for token in field.analyzer(text, mode="query", chars=True, positions=positions):
        position = getattr(token, "pos", len(tokens))
        span = getattr(token, "startchar", None), getattr(token, "endchar", None)
        tokens.setdefault(position, (position, token.text, *span))
    return sorted(tokens.values())


def joined_term(snapshot: Snapshot, name: str, piece: str) -> str | None:
    """Return the term that a word of several parts also has as a whole: "wifi" for "wi-fi"."""
    parts = [term for _, term, _, _ in tokens_of(snapshot.schema[name], piece)]
    terms = snapshot.analyses[name][piece]
    return terms[0] if parts[1:] and terms and terms[0] not in parts else None


def phrases_of(
    snapshot: Snapshot, name: str, text: str, weight: float, typed: list[Phrase] | None
) -> Iterator[Phrase]:
    """Yield a phrase in each of the ways in which a field has all its words."""
    dictionary = snapshot.dictionaries[name]

    def forms(term: str) -> tuple[str, ...]:
        word = dictionary.thesaurus.word(term)
        return tuple(dictionary.forms(word)) if word >= 0 else (term,)

    def frequency(terms: tuple[str, ...]) -> int:
        return sum(len(cache.docs(term)) for cache in dictionary.caches for term in terms)

    for reading in _readings(snapshot, name, text):
        pattern = tuple((position - reading[0][0], forms(term)) for position, term in reading)
        rarest = min((terms for _, terms in pattern), key=frequency)
        if not frequency(rarest):
            continue
        pairs = zip(snapshot.leaves, dictionary.caches, strict=True)
        counts = [_counts(leaf, cache, name, pattern) for leaf, cache in pairs]
        pieces = zip(counts, snapshot.leaves, strict=True)
        docs = np.concatenate([np.zeros(0, np.intp), *(d + leaf.start for (d, _), leaf in pieces)])
        yield Phrase(text, weight, typed, pattern, rarest, counts, docs)


def _readings(snapshot: Snapshot, name: str, text: str) -> Iterator[list[tuple[int, str]]]:
    field = snapshot.schema[name]
    if tokens := tokens_of(field, text):
        yield [token[:2] for token in tokens]
    joined = {piece: joined_term(snapshot, name, piece) for piece in text.split()}
    if any(joined.values()):
        terms: list[str] = []
        for piece in text.split():
            whole = joined[piece]
            terms += [whole] if whole else [token[1] for token in tokens_of(field, piece)]
        yield list(enumerate(terms))


def _counts(leaf: Leaf, cache: FieldCache, name: str, pattern: Pattern) -> tuple[Ints, Ints]:
    """A field that has no positions can only tell which documents have all the words."""
    holders = (np.unique(np.concatenate([*map(cache.docs, terms)])) for _, terms in pattern)
    docs = reduce(lambda kept, more: kept[among(kept, more)], holders).astype(np.intp)
    if not (len(docs) and leaf.reader.schema[name].supports("positions")):
        return docs, np.ones(len(docs), int)
    return leaf.segment.remember((name, pattern), partial(_together, leaf, name, pattern, docs))


def _together(leaf: Leaf, name: str, pattern: Pattern, docs: Ints) -> tuple[Ints, Ints]:
    ends = []
    for offset, terms in pattern:
        found = read_terms(leaf.reader, name, terms, positions=True, within=docs)
        # Where the phrase would end, with the document in the upper half.
        implied = (found.docs.astype(np.int64) << 32).repeat(found.counts)
        ends.append(np.unique(implied + found.positions + (pattern[-1][0] - offset)))
    return np.unique(reduce(np.intersect1d, ends) >> 32, return_counts=True)
