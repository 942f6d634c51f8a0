"""Find similar documents through the document map."""

from collections.abc import Set

import numpy as np

from hypergeo_whoosh.core.arrays import Floats, Ints, best, largest
from hypergeo_whoosh.core.model.sketches import ONE, Probe
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.ranking.collection import Collection
from hypergeo_whoosh.core.ranking.hits import Hits, Ranked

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
    collection: Collection, probe: Probe, allowed: Allowed, excluded: Set[int], top: int | None
) -> Hits:
    """Return the documents most like a probe, scored from 0 to 1.

    They are chosen by topic, and ordered by topic and shared key words. A `top` holds one copy of
    each text.
    """
    count = top or collection.size
    ranking = collection.model.ranking
    kept = max(ranking.reranked, 2 * count) + len(excluded)
    vector = probe.vector * _TO_UNIT
    if ranking.retrieval == "ranked":
        wanted = max(ranking.routed_documents, 2 * kept)
        docs = route(collection, vector, allowed, ranking.routed_nodes, wanted)
    else:
        docs = _winning_documents(collection, vector, allowed)
    topics = collection.vectors(docs).dot(vector)
    chosen = largest(topics, kept)
    if len(docs) > kept and topics.item(chosen[0]) > ranking.same_topic * ONE:
        chosen = (topics > ranking.same_topic * ONE).nonzero()[0]
    docs = docs.take(chosen)

    share = ranking.lexical_share
    shares = np.array([share / ONE**2 / 2, (1 - share) / ONE / 2])
    scores = shares.dot((collection.overlaps(docs, probe), topics.take(chosen))) + 0.5
    order = np.lexsort((docs, -scores))
    ranked = docs.take(order)
    texts, listed = {0}, []
    for place, doc, text in zip(
        order.tolist(), ranked.tolist(), collection.digests.take(ranked).tolist(), strict=True
    ):
        if doc not in excluded and not (top and text and text in texts):
            texts.add(text)
            listed.append(place)
            if len(listed) == count:
                break
    else:
        if top and 0 < len(listed) < len(docs) - len(excluded) and len(docs) >= kept:
            # Copies have crowded the others out, so look again without them.
            copies = np.isin(collection.digests, [*texts - {0}])
            copies[docs[listed]] = False
            return most_similar(collection, probe, allowed.without(copies), excluded, top)
    order = np.array(listed, np.intp)
    return Ranked(docs.take(order), scores.take(order))


def _winning_documents(collection: Collection, vector: Floats, allowed: Allowed) -> Ints:
    """The papers' recall: the documents of the winning node and, if set, of the nodes near it.

    A node with no allowed document cannot win.
    """
    som, ranking = collection.model.document_map, collection.model.ranking
    radius = ranking.near_radius if ranking.retrieval == "near" else 0
    for winner in best(som.response(vector), None):
        if allowed(collection.members(winner[None])).any():
            break
    distances = np.hypot(*(som.lattice.positions - som.lattice.positions[winner]).T)
    docs = collection.members((distances < radius + 1e-6).nonzero()[0])
    return docs[allowed(docs)]
