"""The fields `dm_node` and `wcm`, served from a segment's placement as if they were indexed."""

import copy
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from whoosh import columns, fields, formats
from whoosh.matching import ListMatcher
from whoosh.reading import TermInfo, TermNotFound

from hypergeo_whoosh.adapter.index.segments import Leaf
from hypergeo_whoosh.core.arrays import Ints
from hypergeo_whoosh.core.model.cache import Placement
from hypergeo_whoosh.core.model.model import Model
from hypergeo_whoosh.core.ranking.hits import distinct

NODE, CATEGORY = "dm_node", "wcm"


class MapField(fields.KEYWORD):
    """Its terms are node numbers as text. It is only ever in a searcher's copy of the schema."""

    def __init__(self, several: bool) -> None:
        super().__init__()
        self.format = formats.Existence()
        self.column_type = columns.Column()
        self.column_type.reversible = True
        self.column_type.stores_lists = lambda: several

    def from_column_value(self, key: int) -> str | None:
        return str(abs(key) - 1) if key else None


_FIELDS = {NODE: MapField(several=False), CATEGORY: MapField(several=True)}


def with_map_fields(schema: fields.Schema) -> fields.Schema:
    """Return a copy with the two fields. Real ones of their names, as in an export, are kept."""
    extended = copy.copy(schema)
    extended._fields = _FIELDS | schema._fields
    return extended


def on_the_maps(leaf: object) -> bool:
    """Tell whether a leaf of a query names one of the two fields."""
    return getattr(leaf, "fieldname", None) in _FIELDS


class Nodes:
    """Where the documents of a segment lie. Those of an unplaced one lie nowhere."""

    def __init__(self, leaf: Leaf, model: Model | None, placement: Placement | None) -> None:
        self.leaf, self.model, self.placement = leaf, model, placement

    def docs(self, fieldname: str, text: str | bytes) -> Ints:
        """Return the sorted documents on a node or with a word of a category, deleted ones too."""
        model, placement = self.model, self.placement
        if not (model and placement and text.isascii() and text.isdigit() and len(text) < 10):
            return np.zeros(0, int)
        if fieldname == NODE:
            first, last = placement.member_starts.take([int(text), int(text) + 1], mode="clip")
            return placement.members[first:last]
        found = [np.zeros(0, int)]
        for field, index in zip(model.fields, placement.fields, strict=True):
            docs = self.leaf.passages(field.name, model.settings).docs
            rows = (index[word] for word in (model.categories == int(text)).nonzero()[0].tolist())
            found += [docs[passages[impacts > 0]] for passages, impacts in filter(None, rows)]
        return distinct(np.concatenate(found), self.leaf.size)

    def terms(self, fieldname: str) -> list[bytes]:
        if not (self.model and self.placement):
            return []
        if fieldname == NODE:
            nodes = np.diff(self.placement.member_starts).nonzero()[0]
        else:
            used = np.zeros(self.model.projector.width, bool)
            for field in self.placement.fields:
                used[field.contents.ids] = True
            nodes = np.unique(self.model.categories[used[: len(self.model.categories)]])
        return sorted(b"%d" % node for node in nodes.tolist())

    def main(self, fieldname: str) -> Ints:
        """Return each document's node, or its weightiest category; -1 for none."""
        if not self.placement:
            return np.full(self.leaf.size, -1)
        return self.placement.nodes if fieldname == NODE else self.placement.categories

    def categories(self, doc: int) -> list[int]:
        if not (self.model and self.placement):
            return []
        words = np.concatenate([field.contents[doc][0] for field in self.placement.fields])
        return sorted(
            set(self.model.categories[words[words < len(self.model.categories)]].tolist())
        )


class MapColumn(columns.ColumnReader):
    """Sorts by number. A document has several categories, and sorts by its weightiest."""

    def __init__(self, nodes: Nodes, fieldname: str, reverse: bool) -> None:
        self._nodes, self._fieldname, self._doccount = nodes, fieldname, nodes.leaf.size
        self._main, self._sign = nodes.main(fieldname).data, -1 if reverse else 1

    def __getitem__(self, doc: int) -> Any:
        if self._fieldname == CATEGORY:
            return [str(node) for node in self._nodes.categories(doc)]
        return None if self._main[doc] < 0 else str(self._main[doc])

    def sort_key(self, doc: int, reverse: bool = False) -> int:
        return self._sign * (self._main[doc] + 1)


class MapTerms:
    """Stands in front of a segment's terms reader, and answers for the two fields."""

    nodes: Callable[[], Nodes]

    def __init__(self, stock: Any, schema: fields.Schema) -> None:
        self._stock = stock
        self._ours = {name for name in _FIELDS if isinstance(schema[name], MapField)}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stock, name)

    def __contains__(self, term: tuple[str, bytes]) -> bool:
        return len(self.nodes().docs(*term)) > 0 if term[0] in self._ours else term in self._stock

    def terms_from(self, fieldname: str, prefix: bytes) -> Iterator[tuple[str, bytes]]:
        if fieldname not in self._ours:
            return self._stock.terms_from(fieldname, prefix)
        return ((fieldname, text) for text in self.nodes().terms(fieldname) if text >= prefix)

    def items_from(self, fieldname: str, prefix: bytes) -> Iterator[Any]:
        if fieldname not in self._ours:
            return self._stock.items_from(fieldname, prefix)
        return ((term, self.term_info(*term)) for term in self.terms_from(fieldname, prefix))

    def term_info(self, fieldname: str, text: bytes) -> TermInfo:
        if fieldname not in self._ours:
            return self._stock.term_info(fieldname, text)
        docs = self.nodes().docs(fieldname, text)
        if not len(docs):
            raise TermNotFound(f"{fieldname}:{text!r}")
        return TermInfo(len(docs), len(docs), 1, 1, 1, int(docs[0]), int(docs[-1]))

    def doc_frequency(self, fieldname: str, text: bytes) -> int:
        if fieldname not in self._ours:
            return self._stock.doc_frequency(fieldname, text)
        return len(self.nodes().docs(fieldname, text))

    def frequency(self, fieldname: str, text: bytes) -> float:
        if fieldname not in self._ours:
            return self._stock.frequency(fieldname, text)
        return self.doc_frequency(fieldname, text)

    def matcher(self, fieldname: str, text: bytes, form: Any, scorer: Any = None) -> Any:
        if fieldname not in self._ours:
            return self._stock.matcher(fieldname, text, form, scorer=scorer)
        info, docs = self.term_info(fieldname, text), self.nodes().docs(fieldname, text).tolist()
        return ListMatcher(docs, format=form, scorer=scorer, term=(fieldname, text), terminfo=info)
