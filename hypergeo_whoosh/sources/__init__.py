"""From files and folders to documents, and from documents to a Whoosh index."""

lazy from hypergeo_whoosh.decoding import decode
lazy from hypergeo_whoosh.sources.columns import find_columns
lazy from hypergeo_whoosh.sources.delimited import read_columns
lazy from hypergeo_whoosh.sources.documents import Document, ReadOptions, Skip
lazy from hypergeo_whoosh.sources.indexer import IndexReport, index_sources
lazy from hypergeo_whoosh.sources.places import OUTLINE_FIELD, Place, locate
lazy from hypergeo_whoosh.sources.ranges import column_order, column_range
lazy from hypergeo_whoosh.sources.reading import read_sources, read_text
lazy from hypergeo_whoosh.sources.schema import documents_of_file

__all__ = [
    "OUTLINE_FIELD",
    "Document",
    "IndexReport",
    "Place",
    "ReadOptions",
    "Skip",
    "column_order",
    "column_range",
    "decode",
    "documents_of_file",
    "find_columns",
    "index_sources",
    "locate",
    "read_columns",
    "read_sources",
    "read_text",
]
