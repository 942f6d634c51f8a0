"""Reorder the best matches by how close they are to the topic of the very best."""

import math

import numpy as np

from hypergeo_whoosh.core.model.sketches import ONE
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.ranking.collection import Collection
from hypergeo_whoosh.core.ranking.hits import Hits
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
    sharpness = ranking.feedback_sharpness
    trust = np.exp(scores[leaders] * (sharpness / best) - sharpness, dtype=np.float32)
    vectors = collection.vectors(docs)
    topic = trust.dot(vectors[leaders])
    topic /= math.sqrt(topic.dot(topic)) + 1e-12
    cosines = vectors.dot(topic / ONE)
    if words >= ranking.long_query and ranking.feedback_nodes:
        # A long query also finds the documents that lie near its topic on the map.
        nearby = route(collection, topic, allowed, ranking.feedback_nodes, 0)
        known = hits.at(nearby)
        closeness = collection.cosines(nearby, topic)
        closeness *= (known < scores.item(-1)) & (
            (known > 0) | (closeness > ranking.min_topic_cosine)
        )
        docs, cosines = np.concatenate([docs, nearby]), np.concatenate([cosines, closeness])
    kept = (cosines > 0).nonzero()[0]
    gains = Hits(docs.take(kept), cosines.take(kept) * (ranking.feedback_weight * best))
    return hits.plus(gains, collection.size)
