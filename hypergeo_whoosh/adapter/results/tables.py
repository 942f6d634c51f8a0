"""A field's values for all documents, read once for each segment and kept between searches."""

from typing import Any

from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.core.arrays import Ints


def stored_values(snapshot: Snapshot, name: str, docs: Ints) -> list[Any]:
    """Return a stored field of some sorted documents. Each is unpacked when it is first a hit."""
    values: list[Any] = []
    for leaf in snapshot.leaves:
        known: dict[int, Any] = leaf.segment.remember(("stored values", name), dict)
        local = leaf.local(docs).tolist()
        for doc in local:
            if doc not in known:
                known[doc] = leaf.reader.stored_fields(doc).get(name)
        values += map(known.__getitem__, local)
    return values
