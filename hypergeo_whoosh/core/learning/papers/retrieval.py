"""The papers' recall: words stand for their whole category, and a text finds whole nodes."""

import numpy as np

from hypergeo_whoosh.core.arrays import Floats, Ints, Rows, best, selection
from hypergeo_whoosh.core.ranking.collection import Collection
from hypergeo_whoosh.core.ranking.hits import Allowed


def category_relatives(categories: Ints) -> Rows:
    """Relate each word, at full weight, to every other word on its node (Hypergeo, §3)."""
    members = selection(categories, categories.max() + 1)
    together = (members @ members.T).tocsr()
    together.setdiag(0)
    together.eliminate_zeros()
    together.sort_indices()
    return Rows.of(together, np.float32)


def winning_documents(collection: Collection, vector: Floats, allowed: Allowed) -> Ints:
    """Return the allowed documents of a vector's winning node and, if set, of the nodes near it.

    A node with no allowed document cannot win.
    """
    som, settings = collection.model.document_map, collection.model.settings
    radius = settings.near_radius if settings.retrieval == "near" else 0
    for winner in best(som.response(vector), None):
        if allowed(collection.members(winner[None])).any():
            break
    distances = np.hypot(*(som.lattice.positions - som.lattice.positions[winner]).T)
    docs = collection.members((distances < radius + 1e-6).nonzero()[0])
    return docs[allowed(docs)]
