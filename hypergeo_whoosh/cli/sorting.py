"""`search --sort`."""

from numbers import Real
from typing import Any

from whoosh import fields

from hypergeo_whoosh.errors import HypergeoError
from hypergeo_whoosh.explorer.cards import as_text
lazy from hypergeo_whoosh import Results, Searcher
lazy from hypergeo_whoosh.analysis import fold
lazy from hypergeo_whoosh.sources import column_order


def sort_by(results: Results, name: str, reverse: bool) -> None:
    """Put all the hits in the order of a field. Ties keep their rank, and hits without it go last.

    Whoosh's own `sortedby` would put "10" before "9" in a table's column, sort a title by any one
    of its words, and drop the scores.
    """
    keys = _keys(results.searcher, name, [docnum for _, docnum in results.top_n])
    having = [item for item in results.top_n if keys.get(item[1]) is not None]
    having.sort(key=lambda item: keys[item[1]], reverse=reverse)
    results.top_n = having + [item for item in results.top_n if keys.get(item[1]) is None]


def _keys(searcher: Searcher, name: str, docnums: list[int]) -> dict[int, Any]:
    schema, reader = searcher.schema, searcher.reader()
    if name not in schema:
        raise HypergeoError(f"There is no field {name!r}. Use: {', '.join(schema.names())}.")
    field, terms = schema[name], []
    if isinstance(field, fields.KEYWORD):
        terms = [term.encode() for term in column_order(name, reader)]
    if not terms and field.stored:
        return {docnum: _key(reader.stored_fields(docnum).get(name)) for docnum in docnums}
    if isinstance(field, fields.TEXT) or not field.indexed:
        if not reader.has_column(name):
            raise HypergeoError(f"Cannot sort by {name}, which is neither stored nor sortable.")
        column = reader.column_reader(name)
        return {docnum: _key(column[docnum]) for docnum in docnums}
    ranked = enumerate(terms or field.sortable_terms(reader, name))
    return {doc: rank for rank, term in ranked for doc in reader.postings(name, term).all_ids()}


def _key(value: object) -> tuple[bool, Any] | None:
    if isinstance(value, Real):
        return False, value
    return (True, fold(text)) if (text := as_text(value).strip()) else None
