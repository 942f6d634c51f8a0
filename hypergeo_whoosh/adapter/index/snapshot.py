"""One reader's documents together with the model that was current when it opened."""

from collections.abc import Callable
from functools import cached_property, partial
from threading import Lock
from typing import Any

import numpy as np
from whoosh.reading import IndexReader

from hypergeo_whoosh.adapter.index.fields import analyze, prose_fields
from hypergeo_whoosh.adapter.index.map_fields import Nodes
from hypergeo_whoosh.adapter.index.segments import Leaf, Segment
from hypergeo_whoosh.adapter.internals.postings import is_readable
from hypergeo_whoosh.core.model.model import Model
from hypergeo_whoosh.core.ranking.collection import Collection
from hypergeo_whoosh.core.ranking.hits import Allowed
from hypergeo_whoosh.core.ranking.pooling import Pool
from hypergeo_whoosh.core.ranking.steering import Steering
from hypergeo_whoosh.core.ranking.thesaurus import Thesaurus
from hypergeo_whoosh.errors import ModelError

# A search may place this many terms itself, in well under a second. `update` places the rest.
PLACED_IN_SEARCH = 300_000


class Shared:
    """A loaded model, and what its snapshots have in common."""

    def __init__(self, model_id: str | None = None, model: Model | None = None) -> None:
        self.model_id, self.model = model_id, model
        self.lock = Lock()
        self.segments: list[Segment] = []  # Keeps those of the latest reader alive.
        self._latest: dict[str, tuple[Any, Any]] = {}

    def latest(self, name: str, key: object, compute: Callable[[], Any]) -> Any:
        """Return what was last computed under `name`, unless `key` has changed since."""
        known = self._latest.get(name)
        if known is None or known[0] != key:
            known = self._latest[name] = key, compute()
        return known[1]


class Snapshot:
    """`model` is None if there is none to use. Everything costly is worked out on first use."""

    def __init__(
        self,
        reader: IndexReader,
        leaves: list[Leaf],
        shared: Shared,
        steering: Steering,
        fields: tuple[str, ...] | None,
        warn: Callable[[str], None],
    ) -> None:
        self.reader, self.schema, self.leaves = reader, reader.schema, leaves
        self.shared, self.model = shared, shared.model
        self.size = sum(leaf.size for leaf in leaves)
        self.steering, self._fields, self._warn = steering, fields, warn
        self.stored = tuple(leaf.segment.stored for leaf in leaves)
        self.readable = all(is_readable(leaf.reader) for leaf in leaves)

    @property
    def trained(self) -> Model:
        if self.model is None:
            raise ModelError("There is no usable model yet. Train one: hypergeo train INDEX_DIR")
        return self.model

    @cached_property
    def fields(self) -> tuple[str, ...]:
        """The text fields to search."""
        return self._fields or tuple(self.thesauri) or prose_fields(self.reader)

    @cached_property
    def field_weights(self) -> dict[str, float]:
        """What each field counts for in free text. A title mostly repeats words of its text."""
        if self.model is None:
            return dict.fromkeys(self.fields, 1.0)
        sizes = dict.fromkeys(self.fields, 0.0)
        sizes |= {f.name: f.passage_size for f in self.model.fields if f.name in sizes}
        longest, least = max(sizes.values()), self.model.settings.short_field_weight
        return {name: max(least, size / longest) if size else 1.0 for name, size in sizes.items()}

    @cached_property
    def thesauri(self) -> dict[str, Thesaurus]:
        def build() -> dict[str, Thesaurus]:
            names = [field.name for field in self.model.fields] if self.model else []
            return {
                name: Thesaurus(self.trained, i, self.steering, partial(analyze, self.schema[name]))
                for i, name in enumerate(names)
            }

        return self.shared.latest("thesauri", self.steering, build)

    @cached_property
    def live(self) -> Allowed:
        if not any(leaf.reader.has_deletions() for leaf in self.leaves):
            return Allowed(self.size)
        return Allowed(self.size, np.concatenate([leaf.live() for leaf in self.leaves]))

    @cached_property
    def collection(self) -> Collection:
        model = self.trained
        self._place_small_segments(model)
        placements = [leaf.segment.placement for leaf in self.leaves]
        sizes = [leaf.size for leaf in self.leaves]
        key = [id(placement) for placement in placements], sizes
        return self.shared.latest("collection", key, partial(Collection, model, placements, sizes))

    @cached_property
    def pools(self) -> list[Pool]:
        def build() -> list[Pool]:
            model = self.trained
            return [
                Pool([leaf.passages(field.name, model.settings) for leaf in self.leaves], field)
                for field in model.fields
            ]

        return self.shared.latest("pools", [leaf.segment.key for leaf in self.leaves], build)

    def nodes(self, index: int) -> Nodes:
        """Return the added fields of the segment at `index`."""
        placement = self.collection.placements[index] if self.model else None
        return Nodes(self.leaves[index], self.model, placement)

    def leaf_of(self, docnum: int) -> Leaf:
        return next(leaf for leaf in self.leaves if docnum < leaf.start + leaf.size)

    def _place_small_segments(self, model: Model) -> None:
        waiting = [leaf for leaf in self.leaves if leaf.segment.placement is None]
        names, budget = [field.name for field in model.fields], PLACED_IN_SEARCH
        for leaf in sorted(waiting, key=lambda leaf: leaf.terms_in(names)):
            budget -= leaf.terms_in(names)
            if budget < 0:
                self._warn(
                    "Some documents are not on the maps yet. They are found, but more slowly, and "
                    "have no wcm or dm_node. Call update(), or run: hypergeo update INDEX_DIR"
                )
                return
            with self.shared.lock:
                leaf.segment.placement = leaf.segment.placement or leaf.place(model)
