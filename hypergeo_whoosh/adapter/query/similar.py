"""Answer `MoreLikeThis`: through the document map if possible, else by shared words."""

import math
from collections import Counter
from collections.abc import Callable
from itertools import chain, islice, repeat

import numpy as np
from whoosh import query

from hypergeo_whoosh.adapter.index.fields import analyze, check_fields
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.internals.postings import read_field, read_terms
from hypergeo_whoosh.adapter.query.tree import Seeds
from hypergeo_whoosh.core.arrays import Floats, Ints
from hypergeo_whoosh.core.model.sketches import Probe, sketch
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.ranking.hits import Hits, Ranked
from hypergeo_whoosh.core.ranking.routing import most_similar
from hypergeo_whoosh.core.text.passages import emphasis
from hypergeo_whoosh.errors import HypergeoError

_KEY_TERMS = 25  # As in Lucene; Whoosh's five miss the topic.
_SMALL_SEGMENT = 5000
_NARROW = (
    " among those that the filter and mask allow. If the user may see the seed all the same, "
    "pass any_seed=True."
)


def through_the_map(snapshot: Snapshot, q: Seeds, visible: Allowed, wanted: Allowed) -> Hits | None:
    """Return the most similar of the `wanted` documents, or None if the map cannot tell.

    The seeds and their words must be `visible`, or the answer would tell what a hidden one says.
    """
    for docnum in q.excluded:
        checked = not q.any_seed and (q.docnums or docnum in q.unlike)
        check_docnum(snapshot, docnum, visible if checked else snapshot.live)
    names, thesauri = q.fields or snapshot.fields, snapshot.thesauri
    if snapshot.outgrown or not (thesauri and thesauri.keys() >= set(names)):
        return None
    probe = _probe(snapshot, q, names, visible)
    if not np.count_nonzero(probe.vector):
        return None
    return most_similar(snapshot.collection, probe, wanted, q.excluded, q.top)


def by_words(
    snapshot: Snapshot, q: Seeds, allowed: Allowed, evaluate: Callable[[query.Query], Hits]
) -> Hits:
    """Return the documents that best match the seeds' key terms."""
    names = q.fields or snapshot.fields
    check_fields(names, snapshot.schema)
    terms = [term for name in names for term in _key_terms(snapshot, q, name)]
    terms.sort(key=lambda term: -term.boost)
    # A term that only hidden documents have must not take the place of another.
    shown = (term for term in terms if allowed.everything or allowed.any(evaluate(term).docs))
    hits = evaluate(query.Or(list(islice(shown, _KEY_TERMS))))
    return Ranked(*allowed.without(np.array([*q.excluded], int)).top(hits, q.top))


def check_docnum(snapshot: Snapshot, docnum: int, allowed: Allowed) -> None:
    if not (0 <= docnum < snapshot.size and (allowed.everything or allowed(np.array([docnum]))[0])):
        raise HypergeoError(
            f"There is no document {docnum}"
            + (". Take its number from this searcher." if allowed is snapshot.live else _NARROW)
        )


def text_contents(
    snapshot: Snapshot, text: str, allowed: Allowed, fields: list[int] | None = None
) -> tuple[Ints, Floats]:
    """Return a text's (words, weights), as if it were indexed in the longest of some fields.

    A word that no allowed document has counts as one that the model never saw.
    """
    model = snapshot.trained
    field = model.longest(fields)
    slots: dict[str, int] = {}
    tokens = analyze(snapshot.schema[field.name], text, "index")
    slot_of_token = np.array([slots.setdefault(token, len(slots)) for token in tokens], int)
    words = model.vocabulary.find_all([*slots], field.stemmed)
    known = (words >= 0).nonzero()[0]
    words[known[~snapshot.collection.shown(words[known], allowed)]] = -1
    numbers, inverse = np.unique(model.projector.number([*slots], words), return_inverse=True)
    counts = np.bincount(inverse[slot_of_token], emphasis(np.arange(len(tokens)), model.cutting))
    return numbers, model.projector.weigh(numbers, counts).astype(np.float32)


def seed_words(snapshot: Snapshot, q: Seeds, allowed: Allowed) -> Ints:
    words = snapshot.collection.contents(np.array(q.docnums, int))[1]
    return np.append(words, text_contents(snapshot, q.text or "", allowed)[0])


def _probe(snapshot: Snapshot, q: Seeds, names: tuple[str, ...], visible: Allowed) -> Probe:
    """Return what to look for. Each seed has an equal say."""
    collection, whole = snapshot.collection, len(names) == len(snapshot.thesauri)
    if whole and len(q.docnums) == 1 and q.text is None and not q.unlike:
        return collection.probe(q.docnums[0])
    model, fields = collection.model, [snapshot.thesauri[name].field for name in names]

    def of_words(words: Ints, weights: Floats) -> Probe:
        vectors = model.projector.vector(words, weights)[None]
        return Probe.of(sketch(vectors, np.zeros(len(words), int), words, weights), 0)

    def of_document(doc: int) -> Probe:
        return (
            collection.probe(doc)
            if whole
            else of_words(*collection.contents(np.array([doc]), fields)[1:])
        )

    texts = [] if q.text is None else [of_words(*text_contents(snapshot, q.text, visible, fields))]
    against = model.ranking.unlike_weight * (len(q.docnums) + len(texts)) / max(1, len(q.unlike))
    liked = zip(repeat(1.0), chain(texts, map(of_document, q.docnums)))
    return Probe.blend(chain(liked, zip(repeat(-against), map(of_document, q.unlike))))


def _key_terms(snapshot: Snapshot, q: Seeds, fieldname: str) -> list[query.Term]:
    counts = Counter[str](analyze(snapshot.schema[fieldname], q.text or "", "index"))
    counts.update(_terms_of(snapshot, q.docnums, fieldname))
    counts.subtract(_terms_of(snapshot, q.unlike, fieldname))
    terms = []
    for term, count in counts.most_common(2000):
        frequency = snapshot.reader.doc_frequency(fieldname, term)
        if count > 0 and frequency > bool(q.docnums):  # Some other document has it.
            boost = math.log1p(count) * math.log(1 + snapshot.size / frequency)
            terms.append(query.Term(fieldname, term, boost=boost))
    return terms


def _terms_of(snapshot: Snapshot, docnums: tuple[int, ...], fieldname: str) -> Counter[str]:
    """Count some documents' terms: in their stored text, or else by going through the postings."""
    counts, unstored = Counter[str](), []
    for docnum in docnums:
        if isinstance(stored := snapshot.reader.stored_fields(docnum).get(fieldname), str):
            counts.update(analyze(snapshot.schema[fieldname], stored, "index"))
        else:
            unstored.append(docnum)
    docs = np.unique(np.array(unstored, int))
    for leaf in snapshot.leaves:
        if not len(within := leaf.local(docs)):
            continue
        if (dictionary := snapshot.dictionaries.get(fieldname)) and leaf.size > _SMALL_SEGMENT:
            # Going through all postings would take seconds, and the cache knows which matter.
            cache = dictionary.caches[snapshot.leaves.index(leaf)]
            entries = np.isin(cache.term_rows.ids, within).nonzero()[0]
            places = np.unique(cache.term_rows.starts.searchsorted(entries, "right") - 1)
            terms = [cache.terms[place] for place in places.tolist()]
            chunks = [read_terms(leaf.reader, fieldname, terms, within=within)]
        else:
            chunks = list(read_field(leaf.reader, fieldname, within=within))
        for postings in chunks:
            owners = np.arange(len(postings.terms)).repeat(np.diff(postings.starts))
            for owner, weight in zip(owners.tolist(), postings.weights.tolist(), strict=True):
                counts[postings.terms[owner]] += math.ceil(weight)
    return counts
