"""The terms that a query looks for, and which of them some documents have."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from whoosh import query

from hypergeo_whoosh.adapter.index.occurrences import Term, occurrences
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.query.pins import pins_in
from hypergeo_whoosh.adapter.query.similar import seed_words
from hypergeo_whoosh.adapter.query.tree import Seeds, Word, asked_for
from hypergeo_whoosh.core.arrays import Ints, among
from hypergeo_whoosh.core.ranking.allowed import Allowed

_KEY_WORDS = 25  # Of a seed. With more, most of a similar document would be highlighted.


def sought(
    snapshot: Snapshot, leaf: query.Query, allowed: Allowed, key_words: int = _KEY_WORDS
) -> Iterator[tuple[Term, float | None]]:
    """Yield the terms of one leaf of a query. Those that were not typed have a weight."""
    if isinstance(leaf, Word):
        for term, weight in leaf.sought(snapshot, allowed):
            yield (leaf.fieldname, term.encode(errors="replace")), weight
    elif not isinstance(leaf, Seeds):
        for name, text in leaf.expanded_terms(snapshot.reader, phrases=True):
            if name in snapshot.schema and snapshot.schema[name].indexed:
                with suppress(ValueError):
                    yield (name, snapshot.schema[name].to_bytes(text)), None
    elif snapshot.model:
        vocabulary = snapshot.model.vocabulary
        words, counts = np.unique(seed_words(snapshot, leaf, allowed), return_counts=True)
        # Only a word that recurs in the index can be shared, and the rarest say the most.
        words, counts = words[words < vocabulary.mapped], counts[words < vocabulary.mapped]
        order = (-counts * vocabulary.salience[words]).argsort(kind="stable")[:key_words]
        for word in words[order].tolist():
            for name in snapshot.thesauri.keys() & (leaf.fields or snapshot.fields):
                yield from (((name, form.encode()), 1.0) for form in vocabulary.forms(word))


def typed_and_related(
    snapshot: Snapshot, q: query.Query, allowed: Allowed | None = None
) -> tuple[list[Term], list[Term]]:
    allowed = allowed or snapshot.live
    pairs = [pair for leaf in asked_for(q) for pair in sought(snapshot, leaf, allowed)]
    typed = {term for term, weight in pairs if weight is None}
    related = {term for term, _ in pairs}
    for pin in pins_in(snapshot, q):
        for phrase in (phrase for phrase in pin.phrases if allowed.any(phrase.docs)):
            related.update((pin.fieldname, term.encode(errors="replace")) for term in phrase.terms)
    return sorted(typed), sorted(related - typed)


def holders(snapshot: Snapshot, terms: Iterable[Term], docs: Ints) -> dict[Term, list[int]]:
    """Return which of some sorted documents have each term, for the terms that any has."""
    leaves = [index for index, leaf in enumerate(snapshot.leaves) if len(leaf.local(docs))]
    found = {}
    for term in terms:
        anywhere = np.concatenate([docs[:0], *occurrences(snapshot, term, leaves)])
        if having := docs[among(docs, anywhere)].tolist():
            found[term] = having
    return found


def record_matches(results: Any, snapshot: Snapshot) -> None:
    """Do what `terms=True` asks: typed terms for all hits, and relatives for those returned."""
    typed, related = typed_and_related(snapshot, results.q, results.collector.allowed)
    returned = np.sort(np.array([doc for _, doc in results.top_n], int))
    found = holders(snapshot, typed, results.collector.docs) | holders(snapshot, related, returned)
    docterms = defaultdict(list)
    for term, docs in found.items():
        for doc in docs:
            docterms[doc].append(term)
    results.termdocs = {term: array("I", docs) for term, docs in found.items()}
    results.docterms = dict(docterms)
