"""Searches that go through the document map: similar documents, and feedback for free text."""

from collections.abc import Set

import numpy as np

from hypergeo_whoosh.core.arrays import Floats, Ints, largest, unit
from hypergeo_whoosh.core.learning.papers.retrieval import winning_documents
from hypergeo_whoosh.core.model.sketches import ONE, Probe
from hypergeo_whoosh.core.ranking.collection import Collection
from hypergeo_whoosh.core.ranking.hits import Allowed, Hits, Ranking, distinct

_SELECTIVE = 2000  # A filter that leaves fewer documents than this needs no map.
_TO_UNIT = np.float32(1 / ONE)


def route(
    collection: Collection, vector: Floats, allowed: Allowed, nodes: int, wanted: int
) -> Ints:
    """Return the allowed documents of the best `nodes`, or of as many as hold `wanted` of them."""
    if allowed.mask is not None:
        left = int(np.count_nonzero(allowed.mask))
        if left <= max(wanted, _SELECTIVE):
            docs = allowed.mask.nonzero()[0]
            return docs[allowed(docs)]
        # The neighbours that a filter leaves lie further away.
        nodes = round(nodes / (left / allowed.size))
    response = collection.model.document_map.response(vector)
    while True:
        docs = collection.members(largest(response, nodes))
        if not allowed.everything:
            docs = docs[allowed(docs)]
        if len(docs) >= wanted or nodes >= len(response):
            return docs
        nodes = 2 * nodes + 1


def most_similar(
    collection: Collection, probe: Probe, allowed: Allowed, excluded: Set[int], count: int
) -> Hits:
    """Return the documents most like a probe, scored from 0 to 1.

    They are chosen by topic, and ordered by topic and shared key words.
    """
    settings = collection.model.settings
    kept = max(settings.reranked, 2 * count) + len(excluded)
    vector = probe.vector * _TO_UNIT
    if settings.retrieval == "ranked":
        wanted = max(settings.routed_documents, 2 * kept)
        docs = route(collection, vector, allowed, settings.routed_nodes, wanted)
    else:
        docs = winning_documents(collection, vector, allowed)
    topics = collection.vectors(docs).dot(vector)
    chosen = largest(topics, kept)
    if len(docs) > kept and topics.item(chosen[0]) > settings.same_topic * ONE:
        chosen = (topics > settings.same_topic * ONE).nonzero()[0]
    docs = docs.take(chosen)

    share = settings.lexical_share
    shares = np.array([share / ONE**2 / 2, (1 - share) / ONE / 2])
    scores = shares.dot((collection.overlaps(docs, probe), topics.take(chosen))) + 0.5
    order = np.lexsort((docs, -scores))[: count + len(excluded)].tolist()
    order = np.array([slot for slot in order if docs.item(slot) not in excluded][:count], np.intp)
    return Ranking(docs.take(order), scores.take(order))


def with_feedback(collection: Collection, hits: Hits, allowed: Allowed) -> Hits:
    """Raise the documents on the topic of the best allowed hits, whatever words they use."""
    settings = collection.model.settings
    docs, scores = allowed.top(hits, settings.candidates)
    if not (len(docs) and collection.complete and settings.feedback_weight):
        return hits
    leaders = slice(settings.feedback_documents)
    trust = np.exp(settings.feedback_sharpness * (scores[leaders] / scores[0] - 1))
    topic = unit(trust.astype(np.float32) @ collection.vectors(docs[leaders]))

    nearby = route(collection, topic, allowed, settings.feedback_nodes, 0)
    docs = distinct(np.concatenate([docs, nearby]), collection.size)
    cosines = collection.cosines(docs, topic)
    kept = cosines > np.where(hits.has(docs), 0, settings.min_topic_cosine)
    gains = Hits(docs[kept], cosines[kept] * (settings.feedback_weight * scores[0]))
    return hits.plus(gains, collection.size)
