"""Where the documents of one segment lie on the two maps."""

from dataclasses import dataclass

import numpy as np

from hypergeo_whoosh.core.arrays import Ints
from hypergeo_whoosh.core.model.cache import Cache
from hypergeo_whoosh.core.model.model import Model

NODE, CATEGORY = "dm_node", "wcm"


@dataclass(frozen=True)
class Nodes:
    """The values of the fields `NODE` and `CATEGORY`. With no model, documents have none."""

    size: int
    model: Model | None = None
    cache: Cache | None = None

    def docs(self, fieldname: str, text: str | bytes) -> Ints:
        """Return the sorted documents on a node or with a word of a category, deleted ones too."""
        model, cache = self.model, self.cache
        if not (model and cache and text.isascii() and text.isdigit() and len(text) < 10):
            return np.zeros(0, int)
        if fieldname == NODE:
            first, last = cache.member_starts.take([int(text), int(text) + 1], mode="clip")
            return cache.members[first:last]
        found = np.zeros(self.size, bool)
        for word in (model.categories == int(text)).nonzero()[0].tolist():
            for field in cache.fields:
                found[cache.slot_docs[field.own(word)[0]]] = True
        return found.nonzero()[0]

    def terms(self, fieldname: str) -> list[bytes]:
        if not (self.model and self.cache):
            return []
        if fieldname == NODE:
            nodes = np.diff(self.cache.member_starts).nonzero()[0]
        else:
            used = np.zeros(self.model.projector.width, bool)
            for field in self.cache.fields:
                used[field.contents.ids] = True
            nodes = np.unique(self.model.categories[used[: len(self.model.categories)]])
        return sorted(b"%d" % node for node in nodes.tolist())

    def main(self, fieldname: str) -> Ints:
        """Return each document's node, or its weightiest category; -1 for none."""
        if not self.cache:
            return np.full(self.size, -1)
        return self.cache.nodes if fieldname == NODE else self.cache.categories

    def categories(self, doc: int) -> list[int]:
        if not (self.model and self.cache):
            return []
        words = np.concatenate([field.contents[doc][0] for field in self.cache.fields])
        categories = self.model.categories
        return sorted(set(categories[words[words < len(categories)]].tolist()))
