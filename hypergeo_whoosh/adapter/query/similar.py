"""Answer `MoreLikeThis`: through the document map if possible, else by shared words."""

import math
from collections import Counter
from collections.abc import Callable
from itertools import chain, repeat

import numpy as np
from whoosh import query

from hypergeo_whoosh.adapter.index.fields import analyze, check_fields
from hypergeo_whoosh.adapter.index.segments import Leaf
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.internals.postings import read_field, read_terms
from hypergeo_whoosh.adapter.query.queries import MoreLikeThis
from hypergeo_whoosh.core.arrays import Floats, Ints
from hypergeo_whoosh.core.model.sketches import Probe, sketch
from hypergeo_whoosh.core.ranking.hits import Allowed, Hits, Ranking
from hypergeo_whoosh.core.ranking.routing import most_similar
from hypergeo_whoosh.core.text.passages import emphasis
from hypergeo_whoosh.errors import HypergeoError

_KEY_TERMS = 25  # As in Lucene; Whoosh's five miss the topic.
_SMALL_SEGMENT = 5000
# The postings that a search may read to find an unplaced seed's words, and what else they cost.
_POSTINGS, _LOOK_UP, _BLOCK = 900_000, 25, 128


def through_the_map(snapshot: Snapshot, q: MoreLikeThis, allowed: Allowed) -> Hits | None:
    """Return the most similar documents, or None if the map cannot tell."""
    for docnum in q.excluded:
        check_docnum(snapshot, docnum)
    names, thesauri = q.fields or snapshot.fields, snapshot.thesauri
    if not (thesauri and thesauri.keys() >= set(names) and snapshot.collection.complete):
        return None
    probe = _probe(snapshot, q, names)
    if not np.count_nonzero(probe.vector):
        return None
    return most_similar(snapshot.collection, probe, allowed, q.excluded, q.top or snapshot.size)


def by_words(
    snapshot: Snapshot, q: MoreLikeThis, allowed: Allowed, evaluate: Callable[[query.Query], Hits]
) -> Hits:
    """Return the documents that best match the seeds' key terms."""
    names = q.fields or snapshot.fields
    check_fields(names, snapshot.schema)
    terms = [term for name in names for term in _key_terms(snapshot, q, name)]
    hits = evaluate(query.Or(sorted(terms, key=lambda term: -term.boost)[:_KEY_TERMS]))
    return Ranking(*allowed.without(np.array([*q.excluded], int)).top(hits, q.top))


def check_docnum(snapshot: Snapshot, docnum: int) -> None:
    if not 0 <= docnum < snapshot.size or snapshot.reader.is_deleted(docnum):
        raise HypergeoError(f"There is no document {docnum}. Take its number from this searcher.")


def text_contents(
    snapshot: Snapshot, text: str, fields: list[int] | None = None
) -> tuple[Ints, Floats]:
    """Return a text's (words, weights), as if it were indexed in the longest of some fields."""
    model = snapshot.trained
    field = model.longest(fields)
    slots: dict[str, int] = {}
    tokens = analyze(snapshot.schema[field.name], text, "index")
    slot_of_token = np.array([slots.setdefault(token, len(slots)) for token in tokens], int)
    words, _ = model.vocabulary.find_all([*slots], field.stemmed)
    numbers, inverse = np.unique(model.projector.number([*slots], words), return_inverse=True)
    counts = np.bincount(inverse[slot_of_token], emphasis(np.arange(len(tokens)), model.settings))
    return numbers, model.projector.weigh(numbers, counts).astype(np.float32)


def seed_words(snapshot: Snapshot, q: MoreLikeThis) -> Ints:
    words = snapshot.collection.contents(np.array(q.docnums, int))[1]
    return np.append(words, text_contents(snapshot, q.text or "")[0])


def _probe(snapshot: Snapshot, q: MoreLikeThis, names: tuple[str, ...]) -> Probe:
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

    texts = [] if q.text is None else [of_words(*text_contents(snapshot, q.text, fields))]
    against = model.settings.unlike_weight * (len(q.docnums) + len(texts)) / max(1, len(q.unlike))
    liked = zip(repeat(1.0), chain(texts, map(of_document, q.docnums)))
    return Probe.blend(chain(liked, zip(repeat(-against), map(of_document, q.unlike))))


def _key_terms(snapshot: Snapshot, q: MoreLikeThis, fieldname: str) -> list[query.Term]:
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
        if fieldname in snapshot.thesauri and leaf.size > _SMALL_SEGMENT:
            terms = _likely_terms(snapshot, leaf, within, snapshot.thesauri[fieldname].field)
            chunks = [read_terms(leaf.reader, fieldname, terms, within=within)]
        else:
            chunks = list(read_field(leaf.reader, fieldname, within=within))
        for postings in chunks:
            owners = np.arange(len(postings.terms)).repeat(np.diff(postings.starts))
            for owner, weight in zip(owners.tolist(), postings.weights.tolist(), strict=True):
                counts[postings.terms[owner]] += math.ceil(weight)
    return counts


def _likely_terms(snapshot: Snapshot, leaf: Leaf, docs: Ints, field: int) -> list[str]:
    """Going through all terms would take seconds, and the model knows those that matter."""
    model = snapshot.trained
    vocabulary = model.vocabulary
    if leaf.segment.placement:
        words = np.unique(leaf.segment.placement.fields[field].contents.take(docs)[0])
    else:
        # The commonest words come first. Each costs a look-up, and a block for each document.
        frequencies = model.profile[: vocabulary.mapped] * (leaf.size / model.documents)
        costs = _LOOK_UP + np.minimum(frequencies, _BLOCK * len(docs))
        words = np.arange(costs.cumsum().searchsorted(_POSTINGS / len(model.fields)))
    known = words[words < len(vocabulary)].tolist()
    return sorted(term for word in known for term in vocabulary.forms(word))
