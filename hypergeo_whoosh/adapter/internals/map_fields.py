"""The fields `dm_node` and `wcm`, served from a segment's cache as if they were indexed."""

import copy
from collections.abc import Callable, Iterator
from typing import Any

from whoosh import columns, fields, formats
from whoosh.matching import ListMatcher
from whoosh.reading import TermInfo, TermNotFound

from hypergeo_whoosh.core.model.nodes import CATEGORY, NODE, Nodes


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


def with_map_fields(schema: fields.Schema, added: dict[str, Any] = _FIELDS) -> fields.Schema:
    """Return a copy with the two fields. Real ones of their names, as in an export, are kept."""
    if _FIELDS.keys() <= schema._fields.keys():
        return schema
    extended = copy.copy(schema)  # Whoosh's `copy` drops glob fields, and fails on spelling fields.
    extended._fields = added | schema._fields
    return extended


def on_the_maps(leaf: object) -> bool:
    """Tell whether a leaf of a query names one of the two fields."""
    return getattr(leaf, "fieldname", None) in _FIELDS


class MapColumn(columns.ColumnReader):
    """Sorts by number. A document has several categories, and sorts by its weightiest."""

    def __init__(self, nodes: Nodes, fieldname: str, reverse: bool) -> None:
        self._nodes, self._fieldname, self._doccount = nodes, fieldname, nodes.size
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
