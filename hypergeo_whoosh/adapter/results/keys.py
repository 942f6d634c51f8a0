"""What a facet says of each hit, as arrays. An expanded query has too many hits to ask each one.

Fields, scores and queries are read in bulk. Any other facet answers through its own categorizer.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise, starmap
from operator import ne
from typing import Any, NamedTuple

import numpy as np
from whoosh import columns, sorting

from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.internals.columns import holds_integers
from hypergeo_whoosh.adapter.internals.map_fields import MapField
from hypergeo_whoosh.adapter.results.tables import integer_column, term_table, text_table
from hypergeo_whoosh.core.arrays import Ints, among
from hypergeo_whoosh.core.model.nodes import CATEGORY, NODE
from hypergeo_whoosh.core.ranking.hits import Hits

_TEXT_COLUMNS = columns.VarBytesColumn, columns.RefBytesColumn, columns.FixedBytesColumn
_QUERY_FACETS = sorting.QueryFacet, sorting.RangeFacet, sorting.DateRangeFacet
_FEW = 100  # With fewer hits than documents / this, reading a whole text column does not pay.


class Keys(NamedTuple):
    """`codes` compare as Whoosh's keys do, `at` gives those of some hits, and `name` labels one."""

    codes: Ints
    at: Callable[[Ints], list[Any]]
    name: Callable[[Any], Any] = lambda key: key

    @classmethod
    def plain(cls, keys: Ints, *name: Callable[[Any], Any]) -> Keys:
        return cls(keys, lambda slots: keys[slots].tolist(), *name)

    @classmethod
    def listed(cls, codes: Ints, keys: Sequence[Any], *name: Callable[[Any], Any]) -> Keys:
        return cls(codes, lambda slots: [keys[code] for code in codes[slots].tolist()], *name)

    def where(self, kept: Ints) -> Keys:
        return Keys(self.codes[kept], lambda slots: self.at(kept[slots]), self.name)

    def names(self, slots: Ints) -> list[Any]:
        return list(map(self.name, self.at(slots)))


def sort_keys(searcher: Any, facets: Any, hits: Hits) -> Keys:
    facet = sorting.MultiFacet.from_sortedby(facets)
    if found := _in_bulk(searcher, facet, hits):
        return found
    categorizer = facet.categorizer(searcher)
    return _ranked(_ask(searcher, categorizer, categorizer.key_for, hits))


def group_keys(searcher: Any, facet: Any, hits: Hits) -> tuple[Ints, Keys]:
    """Return (hit, group) pairs as two columns. Where groups overlap, a hit can be in several."""
    if found := _in_bulk(searcher, facet, hits):
        return np.arange(len(hits)), found
    if type(facet) is sorting.FieldFacet and (pairs := _overlapping(searcher, facet, hits.docs)):
        return pairs
    categorizer = facet.categorizer(searcher)
    owners = np.arange(len(hits))
    if categorizer.allow_overlap:
        lists = _ask(searcher, categorizer, lambda *at: [*categorizer.keys_for(*at)], hits)
        owners = owners.repeat([len(each) for each in lists])
        keys = [key for each in lists for key in each]
    else:
        keys = _ask(searcher, categorizer, categorizer.key_for, hits)
    slots: dict[Any, int] = {}
    codes = [slots.setdefault(name, len(slots)) for name in map(categorizer.key_to_name, keys)]
    return owners, Keys.listed(np.array(codes, int), list(slots))


def _in_bulk(searcher: Any, facet: Any, hits: Hits) -> Keys | None:
    kind = type(facet)
    if kind is sorting.MultiFacet and facet.facets:
        parts = [keys for part in facet.facets if (keys := _in_bulk(searcher, part, hits))]
        return _combined(parts) if len(parts) == len(facet.facets) else None
    if kind is sorting.ScoreFacet:
        return Keys.plain(-hits.scores)
    if getattr(facet, "allow_overlap", False):
        return None
    if kind is sorting.FieldFacet:
        return _field(searcher.snapshot, facet.fieldname, facet.reverse, hits.docs)
    if kind is sorting.StoredFieldFacet:
        values = searcher.values(facet.fieldname, hits.docs.tolist())
        with suppress(TypeError):  # Values with no order, like sets, can still be grouped.
            return None if frozenset in map(type, values) else _ranked(values)
    return _queries(searcher, facet, hits.docs) if kind in _QUERY_FACETS else None


def _ranked(keys: list[Any]) -> Keys:
    """Equal keys get equal codes. None, which Whoosh cannot compare, comes last."""
    given = [slot for slot, key in enumerate(keys) if key is not None]
    given.sort(key=keys.__getitem__)
    ordered = [keys[slot] for slot in given]
    codes = np.full(len(keys), len(keys))
    codes[given] = np.cumsum([False, *starmap(ne, pairwise(ordered))])
    return Keys(codes, lambda slots: [keys[slot] for slot in slots.tolist()])


def _combined(parts: list[Keys]) -> Keys:
    if len(parts) == 1:
        return parts[0]
    codes = np.zeros(len(parts[0].codes), int)
    for part in parts:
        ranks = np.unique(part.codes, return_inverse=True)[1]
        codes = np.unique(codes * len(ranks) + ranks, return_inverse=True)[1]
    return Keys(
        codes,
        lambda slots: list(zip(*(part.at(slots) for part in parts), strict=True)),
        lambda keys: tuple(part.name(key) for part, key in zip(parts, keys, strict=True)),
    )


def _queries(searcher: Any, facet: Any, docs: Ints) -> Keys:
    """A hit belongs to the first query that it matches."""
    names = [*facet.querydict, getattr(facet, "other", None)]
    chosen = np.full(len(docs), len(names) - 1)
    for slot, q in reversed(list(enumerate(facet.querydict.values()))):
        chosen[among(docs, searcher.search(q, limit=1).collector.docs)] = slot
    ordered = list(dict.fromkeys(names))
    with suppress(TypeError):  # Names that cannot be compared can still be grouped.
        ordered = sorted(ordered, key=lambda name: (name is None, name))
    return Keys.listed(np.array([ordered.index(name) for name in names])[chosen], ordered)


def _field(snapshot: Snapshot, name: str, reverse: bool, docs: Ints) -> Keys | None:
    field, sign = snapshot.schema[name], -1 if reverse else 1
    column = field.column_type
    if not len(docs):
        return Keys.plain(docs)
    if isinstance(field, MapField):
        nodes = np.full(len(docs), -1)
        if snapshot.model:
            collection = snapshot.collection
            nodes = (collection.nodes if name == NODE else collection.categories).take(docs)
        return Keys.plain(sign * (nodes + 1), field.from_column_value)

    if not (column and snapshot.reader.has_column(name)):
        table = term_table(snapshot, name)

        def term(key: int) -> Any:
            slot = len(table.values) - key if reverse else key
            return field.from_bytes(table.values[slot]) if slot < len(table.values) else None

        slots = table.highest.take(docs)
        return Keys.plain(len(table.values) - slots if reverse else slots, term)

    if holds_integers(column):
        numbers = integer_column(snapshot, name).take(docs)

        def number(key: int) -> Any:
            with suppress(OverflowError):  # What stands for a missing date is no date.
                return field.from_column_value(key)

        def keys(slots: Ints) -> list[int]:
            return [sign * value for value in numbers[slots].tolist()]

        return Keys(~numbers if reverse else numbers, keys, lambda key: number(sign * key))

    if type(column) in _TEXT_COLUMNS and (reverse or len(docs) * _FEW >= snapshot.size):
        table = text_table(snapshot, name)
        slots = table.highest.take(docs)
        if reverse:
            return Keys.plain(-slots, lambda key: field.from_column_value(table.values[-key]))
        return Keys.listed(slots, table.values, field.from_column_value)
    return None


def _overlapping(searcher: Any, facet: Any, docs: Ints) -> tuple[Ints, Keys] | None:
    snapshot, name = searcher.snapshot, facet.fieldname
    field = snapshot.schema[name]
    if isinstance(field, MapField) and name == CATEGORY and snapshot.model:
        categories, count = snapshot.model.categories, len(snapshot.model.word_map.lattice)
        owners, words, _ = snapshot.collection.contents(docs)
        mapped = words < len(categories)
        pairs = np.unique(owners[mapped] * count + categories[words[mapped]])
        return pairs // count, Keys.plain(pairs % count, str)
    if isinstance(field, MapField):
        keys = _field(snapshot, name, False, docs) if name == NODE else None
        return keys and (np.arange(len(docs)), keys)
    listed = field.vector or (field.column_type and field.column_type.stores_lists())
    if listed or not facet.allow_overlap or not len(docs):
        return None
    table = term_table(snapshot, name)
    slots = np.full(snapshot.size, -1, np.int32)
    slots[docs] = np.arange(len(docs))
    owners = slots.take(table.docs)
    kept, bare = owners >= 0, (table.highest.take(docs) > len(table.values)).nonzero()[0]
    codes = np.concatenate([table.slots[kept], np.full(len(bare), -1)])
    keys = Keys.plain(codes, lambda i: field.from_bytes(table.values[i]) if i >= 0 else None)
    return np.concatenate([owners[kept], bare]), keys


class _Cursor:
    """All that a categorizer may ask of the matcher: the current document and its score."""

    current: tuple[int, float]

    def id(self) -> int:
        return self.current[0]

    def score(self) -> float:
        return self.current[1]


def _ask(searcher: Any, categorizer: Any, method: Any, hits: Hits) -> list[Any]:
    answers: list[Any] = []
    cursor = _Cursor()
    for leaf, (subsearcher, _) in zip(searcher.snapshot.leaves, searcher.leaf_searchers()):  # noqa: B905
        if docs := leaf.local(hits.docs).tolist():
            categorizer.set_searcher(subsearcher, leaf.start)
            scores = hits.scores[len(answers) : len(answers) + len(docs)].tolist()
            for cursor.current in zip(docs, scores, strict=True):
                answers.append(method(cursor, cursor.current[0]))
    return answers
