"""An explorer's options, and its maps as one filter shows them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import Any

import numpy as np

from hypergeo_whoosh import Hypergeo, Map
from hypergeo_whoosh.explorer.cards import Cards, stored_names
from hypergeo_whoosh.explorer.memory import Memory
from hypergeo_whoosh.explorer.shadings import shading

Json = dict[str, Any]

_AUDIENCES = 64  # Sets of allowed documents whose maps are remembered.
_TOPIC_LABELS = 4
_LABELS = 3


class Site:
    def __init__(
        self,
        geo: Hypergeo,
        title: str | None,
        title_field: str | None,
        link: str | None,
        shade_by: Iterable[str] | None,
        show: Iterable[str],
    ) -> None:
        self.geo, self.title = geo, title or "Document map"
        self.cards = Cards(geo.ix.schema, title_field, link, show)
        self.shade_by = stored_names(geo.ix.schema, shade_by or ())
        self.memory_of = lru_cache(_AUDIENCES)(lambda _: Memory())

    @contextmanager
    def visit(self, filter: Any) -> Iterator[Visit]:
        with self.geo.searcher() as searcher:
            yield Visit(self, searcher, filter)


class Visit:
    """One searcher under one filter. What it returns may be shared, and must not be changed."""

    def __init__(self, site: Site, searcher: Any, filter: Any) -> None:
        self.site, self.searcher, self.filter = site, searcher, filter
        self.atlas = searcher.atlas(filter)

    @cached_property
    def memory(self) -> Memory:
        # Filters are told apart by what they allow now, so one that changes is never out of date.
        audience = None
        if self.filter is not None:
            allowed = np.zeros(self.searcher.doc_count_all(), bool)
            allowed[self.atlas.docnums] = True
            audience = blake2b(np.packbits(allowed).tobytes()).digest()
        return self.site.memory_of((self.searcher.identity, audience))

    @property
    def counts(self) -> np.ndarray:
        return self.memory.recall("counts", lambda: self.atlas.counts)

    @property
    def levels(self) -> list[np.ndarray]:
        return self.memory.recall("levels", self.atlas.regions)

    def overview(self) -> Json:
        """All that the first sight of the page needs. Only the coarsest regions have labels."""

        def compute() -> Json:
            sheet = _sheet(self.atlas.document_map, self.counts, self.levels)
            sheet["labels"] = {"regions": [self.atlas.labels(self.levels[0], _TOPIC_LABELS)]}
            return {"title": self.site.title, "shadeBy": self.site.shade_by, "map": sheet}

        return self.memory.recall("overview", compute)

    def labels(self) -> Json:
        """The labels of the document map's regions, level by level, and of its nodes."""

        def compute() -> Json:
            topics = self.overview()["map"]["labels"]["regions"]
            groupings = *self.levels[1:], np.arange(len(self.counts))
            *finer, nodes = (self.atlas.labels(groups, _LABELS) for groups in groupings)
            return {"regions": topics + finer, "nodes": nodes}

        return self.memory.recall("labels", compute)

    def word_map(self, fewest: int = 1) -> Json:
        """The word map with the words that at least `fewest` documents have."""
        atlas = self.atlas
        words = [w for w in atlas.words() if w.category is not None and w.documents >= fewest]
        categories = np.array([word.category for word in words], int)
        counts = np.bincount(categories, minlength=len(atlas.word_map.lattice))
        levels = atlas.category_regions(counts)

        def labels(groups: np.ndarray, count: int) -> list[list[str]]:
            found: list[list[str]] = [[] for _ in range(groups.max() + 1)]
            for word, group in zip(words, groups[categories].tolist(), strict=True):
                if len(found[group]) < count:
                    found[group].append(word.text)
            return found

        regions = [labels(level, _TOPIC_LABELS) for level in levels]
        named = {"regions": regions, "nodes": labels(np.arange(len(counts)), 2)}
        return _sheet(atlas.word_map, counts, levels) | {"labels": named}

    def shading(self, name: str) -> Json:
        def compute() -> Json:
            stored = map(self.searcher.stored_fields, self.atlas.docnums.tolist())
            return shading(
                [fields.get(name) for fields in stored], self.atlas.nodes, len(self.counts)
            )

        return self.memory.recall(("shading", name), compute)


def _sheet(som: Map, counts: np.ndarray, levels: list[np.ndarray]) -> Json:
    return {
        "rows": som.lattice.rows,
        "columns": som.lattice.columns,
        "hexagonal": som.lattice.hexagonal,
        "counts": counts.tolist(),
        "distances": [float(f"{gap:.3g}") for gap in som.u_matrix()],
        "levels": [level.tolist() for level in levels],
    }
