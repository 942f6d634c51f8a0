"""The terms that a query looks for, and which of them some documents have."""

from array import array
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from whoosh import query

from hypergeo_whoosh.adapter.index.map_fields import MapField
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.internals.postings import read_terms
from hypergeo_whoosh.adapter.query.queries import MoreLikeThis, Word, asked_for
from hypergeo_whoosh.adapter.query.similar import seed_words
from hypergeo_whoosh.core.arrays import Ints
from hypergeo_whoosh.core.ranking.thesaurus import Relative, Thesaurus

Term = tuple[str, bytes]

_KEY_WORDS = 25  # Of a seed. With more, most of a similar document would be highlighted.
_FEW = 100  # Up to this many documents, their own words tell where to look for a term.


def relatives_of(snapshot: Snapshot, word: Word) -> list[Relative]:
    thesaurus = snapshot.thesauri.get(word.fieldname) if word.options.strength else None
    return thesaurus.relatives(word.text, word.options.without) if thesaurus else []


def sought(
    snapshot: Snapshot, leaf: query.Query, key_words: int = _KEY_WORDS
) -> Iterator[tuple[Term, float | None]]:
    """Yield the terms of one leaf of a query. Those that were not typed have a weight."""
    if isinstance(leaf, MoreLikeThis):
        if snapshot.model and snapshot.collection.complete:
            vocabulary = snapshot.model.vocabulary
            words, counts = np.unique(seed_words(snapshot, leaf), return_counts=True)
            # Only a word that recurs in the index can be shared, and the rarest say the most.
            words, counts = words[words < vocabulary.mapped], counts[words < vocabulary.mapped]
            order = (-counts * vocabulary.salience[words]).argsort(kind="stable")[:key_words]
            for word in words[order].tolist():
                for name in snapshot.thesauri.keys() & (leaf.fields or snapshot.fields):
                    yield from (((name, form.encode()), 1.0) for form in vocabulary.forms(word))
    elif type(leaf) is Word and leaf.options.strength and leaf.fieldname in snapshot.thesauri:
        name, thesaurus = leaf.fieldname, snapshot.thesauri[leaf.fieldname]
        new = _new_forms(snapshot, thesaurus)
        own = thesaurus.vocabulary.find(leaf.text, thesaurus.stemmed)[0]
        for form in dict.fromkeys(thesaurus.forms(leaf.text) + new.get(own, [])):
            yield (name, form.encode(errors="replace")), None
        for relative in relatives_of(snapshot, leaf):
            for form in relative.forms + new.get(relative.word, []):
                yield (name, form.encode()), relative.weight
    else:
        plain = leaf.as_term() if type(leaf) is Word else leaf
        for name, text in plain.expanded_terms(snapshot.reader, phrases=True):
            if name in snapshot.schema and snapshot.schema[name].indexed:
                with suppress(ValueError):
                    yield (name, snapshot.schema[name].to_bytes(text)), None


def typed_and_related(snapshot: Snapshot, q: query.Query) -> tuple[list[Term], list[Term]]:
    pairs = [pair for leaf in asked_for(q) for pair in sought(snapshot, leaf)]
    typed = {term for term, weight in pairs if weight is None}
    return sorted(typed), sorted({term for term, _ in pairs} - typed)


def occurrences(snapshot: Snapshot, term: Term, leaves: Iterable[int]) -> Iterator[Ints]:
    """Yield, for some segments, the sorted documents with a term; deleted ones and repeats too."""
    name, text = term
    _, key = _cached_as(snapshot, term)
    for index in leaves:
        leaf = snapshot.leaves[index]
        if key >= 0 and (placed := snapshot.collection.placements[index]):
            field = snapshot.thesauri[name].field
            if row := placed.fields[field][key]:
                pool = snapshot.pools[field]
                yield pool.docs(row[0].compress(row[1] > 0).astype(np.intp) + pool.starts[index])
        elif isinstance(snapshot.schema[name], MapField):
            yield snapshot.nodes(index).docs(name, text) + leaf.start
        else:
            yield read_terms(leaf.reader, name, [text]).docs + leaf.start


def holders(snapshot: Snapshot, terms: Iterable[Term], docs: Ints) -> dict[Term, list[int]]:
    """Return which of some sorted documents have each term, for the terms that any has."""
    starts = [leaf.start for leaf in snapshot.leaves]
    cached = {term: _cached_as(snapshot, term) for term in terms}
    listed = _listed(snapshot, cached, docs)
    wanted, found = np.zeros(snapshot.size, bool), {}
    wanted[docs] = True
    everywhere = np.diff(docs.searchsorted([*starts, snapshot.size])).nonzero()[0].tolist()
    for term, (word, key) in cached.items():
        having = listed.get((term[0], word))
        if having is None or (having and key != word):
            leaves = sorted({bisect(starts, doc) - 1 for doc in having}) if having else everywhere
            anywhere = np.concatenate([docs[:0], *occurrences(snapshot, term, leaves)])
            having = list(dict.fromkeys(anywhere[wanted[anywhere]].tolist()))
        if having:
            found[term] = having
    return found


def record_matches(results: Any, snapshot: Snapshot) -> None:
    """Do what `terms=True` asks: typed terms for all hits, and relatives for those returned."""
    typed, related = typed_and_related(snapshot, results.q)
    returned = np.sort(np.array([doc for _, doc in results.top_n], int))
    found = holders(snapshot, typed, results.collector.docs) | holders(snapshot, related, returned)
    docterms = defaultdict(list)
    for term, docs in found.items():
        for doc in docs:
            docterms[doc].append(term)
    results.termdocs = {term: array("I", docs) for term, docs in found.items()}
    results.docterms = dict(docterms)


def _new_forms(snapshot: Snapshot, thesaurus: Thesaurus) -> dict[int, list[str]]:
    """Return, by word, the inflections that have been indexed since training."""

    def build() -> dict[int, list[str]]:
        forms = defaultdict(list)
        placed = (placement.fields[thesaurus.field] for placement, _ in snapshot.collection.placed)
        for term in sorted({term for index in placed for term in index.new_forms}):
            forms[thesaurus.vocabulary.find(term, thesaurus.stemmed)[0]].append(term)
        return forms

    if not snapshot.readable:
        return {}
    return snapshot.shared.latest(f"new forms {thesaurus.field}", snapshot.collection, build)


def _cached_as(snapshot: Snapshot, term: Term) -> tuple[int, int]:
    """Return a term's word, and the key of the impacts that tell of it alone; else -1 each."""
    if not (thesaurus := snapshot.thesauri.get(term[0])):
        return -1, -1
    vocabulary, text = thesaurus.vocabulary, term[1].decode(errors="replace")
    word, form = vocabulary.find(text, thesaurus.stemmed)
    if form >= 0:
        return word, len(vocabulary) + form
    alone = vocabulary.terms.find(text) >= 0 and word not in _new_forms(snapshot, thesaurus)
    return word, word if alone else -1


def _listed(
    snapshot: Snapshot, cached: dict[Term, tuple[int, int]], docs: Ints
) -> dict[tuple[str, int], list[int]]:
    """Return which of a few documents have each (field, word), where their contents can tell."""
    if len(docs) > _FEW or not (snapshot.model and snapshot.collection.complete):
        return {}
    salience = snapshot.model.vocabulary.salience  # Contents leave out the stop words.
    listed: dict[tuple[str, int], list[int]] = {
        (name, word): [] for (name, _), (word, _) in cached.items() if word >= 0 and salience[word]
    }
    for name in {name for name, _ in listed}:
        owners, words, _ = snapshot.collection.contents(docs, [snapshot.thesauri[name].field])
        wanted = np.zeros(snapshot.model.projector.width, bool)
        wanted[[word for field, word in listed if field == name]] = True
        kept = wanted.take(words).nonzero()[0]
        for doc, word in zip(docs[owners[kept]].tolist(), words[kept].tolist(), strict=True):
            listed[name, word].append(doc)
    return listed
