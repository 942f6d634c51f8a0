"""Reorder the best matches by how close they are to the topic of the very best."""

import numpy as np

from hypergeo_whoosh.core.arrays import unit
from hypergeo_whoosh.core.model.sketches import ONE
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.ranking.collection import Collection
from hypergeo_whoosh.core.ranking.hits import Hits, distinct
from hypergeo_whoosh.core.ranking.routing import route


def with_feedback(collection: Collection, hits: Hits, allowed: Allowed, words: int) -> Hits:
    """Raise the documents on the topic of the best allowed hits, whatever words they use."""
    ranking = collection.model.ranking
    if words <= ranking.short_query or collection.outgrown or not ranking.feedback_weight:
        return hits
    docs, scores = allowed.top(hits, ranking.candidates)
    if len(docs) < 2:
        return hits
    leaders, best = slice(ranking.feedback_documents), scores.item(0)
    trust = np.exp(
        scores[leaders] * (ranking.feedback_sharpness / best) - ranking.feedback_sharpness
    )
    vectors = collection.vectors(docs)
    topic = unit(trust.astype(np.float32) @ vectors[leaders])
    if words >= ranking.long_query and ranking.feedback_nodes:
        nearby = route(collection, topic, allowed, ranking.feedback_nodes, 0)
        docs = distinct(np.concatenate([docs, nearby]), collection.size)
        cosines = collection.cosines(docs, topic)
        kept = cosines > np.where(hits.has(docs), 0, ranking.min_topic_cosine)
        return hits.plus(
            Hits(docs[kept], cosines[kept] * (ranking.feedback_weight * best)), collection.size
        )
    gains = np.maximum(vectors @ (topic * (ranking.feedback_weight * best / ONE)), 0)
    return hits.raised(docs, gains)
