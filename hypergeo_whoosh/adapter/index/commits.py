"""The documents of one commit, as one reader has them open."""

from functools import cached_property

import numpy as np
from whoosh.reading import IndexReader

from hypergeo_whoosh.adapter.index.segments import Leaf
from hypergeo_whoosh.adapter.internals.map_fields import with_map_fields
from hypergeo_whoosh.adapter.internals.postings import is_readable
from hypergeo_whoosh.core.ranking.allowed import Allowed


class Commit:
    """`readable` is false if a writer's buffer, which only Whoosh can read, is among its leaves."""

    def __init__(self, reader: IndexReader, leaves: list[Leaf]) -> None:
        self.reader, self.leaves, self.schema = reader, leaves, with_map_fields(reader.schema)
        self.size = sum(leaf.size for leaf in leaves)
        self.readable = all(is_readable(leaf.reader) for leaf in leaves)

    @cached_property
    def live(self) -> Allowed:
        if not any(leaf.reader.has_deletions() for leaf in self.leaves):
            return Allowed(self.size)
        return Allowed(self.size, np.concatenate([leaf.live() for leaf in self.leaves]))

    def leaf_of(self, docnum: int) -> Leaf:
        return next(leaf for leaf in self.leaves if docnum < leaf.start + leaf.size)
