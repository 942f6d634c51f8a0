"""An explorer's options, and its maps as one filter shows them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import Any

import numpy as np

from hypergeo_whoosh import Hypergeo, Map, Searcher, Word
from hypergeo_whoosh.errors import HypergeoError
from hypergeo_whoosh.explorer.cards import Cards, Stored, as_text, stored_names
from hypergeo_whoosh.explorer.memory import Memory
from hypergeo_whoosh.explorer.shadings import shading

type Json = dict[str, Any]

_AUDIENCES = 64  # Sets of allowed documents whose maps are remembered.
_TOPIC_LABELS = 4
_LABELS = 3


class MissingError(HypergeoError):
    """What was asked for does not exist, or the filter hides it: the two look the same."""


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

    def __init__(self, site: Site, searcher: Searcher, filter: Any) -> None:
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

    @cached_property
    def version(self) -> Json:
        """Names for the maps and for the commit, which every process of a site agrees on."""

        def compute() -> Json:
            reader, maps = self.searcher.reader(), (self.atlas.document_map, self.atlas.word_map)
            segments = [leaf.segment() for leaf, _ in reader.leaf_readers()]
            commit = reader.generation(), [each.segment_id() for each in segments if each]
            model = [blake2b(som.codebook.tobytes()).digest() for som in maps]
            return {"model": digest(model, 4), "index": digest(commit, 4)}

        return self.site.memory_of((self.searcher.identity, None)).recall("version", compute)

    def text(self, stored: Stored) -> str:
        """Return the text that a visitor may read: that of the longest field, if it is stored."""
        name = self.atlas.text_field
        return as_text(stored.get(name)) if name != self.site.cards.title_field else ""

    @property
    def counts(self) -> np.ndarray:
        return self.memory.recall("counts", lambda: self.atlas.counts)

    @property
    def levels(self) -> list[np.ndarray]:
        return self.memory.recall("levels", self.atlas.regions)

    def overview(self) -> Json:
        """All that the first sight of the page needs. Only the coarsest regions have labels."""
        sheet = self._sheet() | {"labels": {"regions": [self.labels(0)]}}
        options = {"title": self.site.title, "shadeBy": self.site.shade_by}
        return options | {"version": self.version, "map": sheet}

    def document_map(self) -> Json:
        *regions, nodes = map(self.labels, range(len(self.levels) + 1))
        return self._sheet() | {"labels": {"regions": regions, "nodes": nodes}}

    def labels(self, level: int) -> list[list[str]]:
        """Return the labels of a level's regions. After the last level come the nodes."""

        def compute() -> list[list[str]]:
            groups = [*self.levels, np.arange(len(self.counts))][level]
            return self.atlas.labels(groups, _LABELS if level else _TOPIC_LABELS)

        return self.memory.recall(("labels", level), compute)

    def _sheet(self) -> Json:
        som = self.atlas.document_map
        return self.memory.recall("sheet", lambda: _sheet(som, self.counts, self.levels))

    def word_map(self) -> Json:
        return self.memory.recall("word map", lambda: self.word_map_of(self.atlas.words()))

    def word_map_of(self, words: list[Word]) -> Json:
        """Return the word map with only some words on it."""
        atlas, words = self.atlas, [word for word in words if word.category is not None]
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


def digest(value: object, size: int = 6) -> str:
    return blake2b(ascii(value).encode(), digest_size=size).hexdigest()


def _sheet(som: Map, counts: np.ndarray, levels: list[np.ndarray]) -> Json:
    return {
        "rows": som.lattice.rows,
        "columns": som.lattice.columns,
        "hexagonal": som.lattice.hexagonal,
        "counts": counts.tolist(),
        "distances": [float(f"{gap:.3g}") for gap in som.u_matrix()],
        "levels": [level.tolist() for level in levels],
    }
