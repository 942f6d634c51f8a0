"""Read stored documents straight from Whoosh's column of compressed pickles."""

from collections.abc import Callable
from pickle import loads
from typing import Any

from isal.isal_zlib import decompress  # Twice as fast as zlib, and most of the work.
from whoosh.codec.whoosh3 import STORED_COLUMN
from whoosh.reading import ReaderClosed, SegmentReader


def document_reader(leaf: SegmentReader) -> Callable[[int], dict[str, Any]]:
    """Return a quicker `leaf.stored_fields`. Making it reads the offsets of all documents."""
    if not leaf._perdoc.has_column("_stored"):
        return lambda _: {}
    column = leaf._perdoc.column_reader("_stored", STORED_COLUMN)._child
    get, base, offsets, lengths = (
        column._dbfile.get,
        column._basepos,
        column._offsets,
        column._lengths,
    )
    schema = leaf.schema
    names = frozenset(schema.names())

    def stored_fields(docnum: int) -> dict[str, Any]:
        if leaf.is_closed:
            raise ReaderClosed
        if docnum < 0:
            raise IndexError(f"There is no document {docnum}.")
        length = lengths[docnum]
        fields = loads(decompress(get(base + offsets[docnum], length))) if length else {}
        if names.issuperset(fields):
            return fields
        # A field may have been removed from the schema, or be named by a pattern in it.
        return {name: value for name, value in fields.items() if name in schema}

    return stored_fields
