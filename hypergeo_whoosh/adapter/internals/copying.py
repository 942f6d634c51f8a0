"""Copies each segment byte for byte, and adds fields to the copy.

Whoosh's `add_reader` would decode and write everything again. That is slow, and it drops stored
values of glob fields, loses spelling lists and shifts scores. Here the new postings go at the end
of the old ones, whose offsets therefore hold, and only the term index is written again.
"""

import copy
import shutil
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import takewhile
from typing import Any

from whoosh.codec.whoosh3 import W3Codec, W3TermInfo
from whoosh.fields import ID, KEYWORD, Schema
from whoosh.filedb.filetables import OrderedHashReader, OrderedHashWriter
from whoosh.index import TOC
from whoosh.system import pack_uint, pack_ushort

from hypergeo_whoosh.adapter.internals.map_fields import with_map_fields
from hypergeo_whoosh.core.model.nodes import CATEGORY, NODE
from hypergeo_whoosh.errors import HypergeoError

type _Terms = Iterator[tuple[bytes, bytes]]  # A term, and where its postings are.


def copy_index(reader: Any, source: Schema, storage: Any, indexname: str) -> None:
    """Copy what our reader has open to `storage`, with the two added fields as real ones."""
    added = {NODE: ID(sortable=True), CATEGORY: KEYWORD()}
    if taken := [field for field in added if field in source]:
        raise HypergeoError(
            f"The index already has a field {taken[0]!r}. Export from an index without one."
        )
    # An index with no segments has one reader, of nothing.
    leaves = [leaf for leaf, _ in reader.leaf_readers() if leaf.doc_count_all()]
    segments = [_copy_segment(leaf, storage, added) for leaf in leaves]
    # The table of contents comes last, so a copy that is cut short is not an index.
    TOC(with_map_fields(source, added), segments, 1).write(storage, indexname)


def _copy_segment(leaf: Any, storage: Any, added: Mapping[str, Any]) -> Any:
    """Copy `leaf`'s segment to `storage`, with the `added` fields as `leaf` serves them."""
    source, segment = leaf.storage(), copy.deepcopy(leaf.segment())
    if not isinstance(leaf.codec(), W3Codec):
        raise HypergeoError("Only an index in Whoosh's default codec can be exported.")
    terms, postings, packed = map(
        segment.make_filename, (W3Codec.TERMS_EXT, W3Codec.POSTS_EXT, segment.COMPOUND_EXT)
    )
    for name in set(segment.list_files(source)) - {terms, postings, packed}:
        _copy_file(source, storage, name).close()
    with (
        closing(_copy_file(source, storage, postings)) as postfile,
        closing(OrderedHashReader(source.open_file(terms), source.file_length(terms))) as old,
        closing(OrderedHashWriter(storage.create_file(terms))) as new,
    ):
        # Whoosh merges terms wrongly unless the fields are numbered in order of name.
        names = sorted({*old.extras["fieldmap"], *added})
        new.extras["fieldmap"] = {name: number for number, name in enumerate(names)}
        for number, name in enumerate(names):
            if name in added:
                entries = _write_postings(leaf, name, added[name], postfile)
            else:
                entries = _old_terms(old, name)
            for term, info in entries:
                new.add(pack_ushort(number) + term, info)
    for name, field in added.items():
        if field.column_type:
            _write_column(leaf, name, field, storage)
    segment.create_compound_file(storage)
    return segment


def _copy_file(source: Any, storage: Any, name: str) -> Any:
    """Return the copy, still open at its end."""
    target = storage.create_file(name)
    with closing(source.open_file(name)) as file:
        shutil.copyfileobj(file, target)
    return target


def _old_terms(table: OrderedHashReader, name: str) -> _Terms:
    prefix = pack_ushort(table.extras["fieldmap"][name])
    entries = takewhile(lambda entry: entry[0].startswith(prefix), table.items_from(prefix))
    return ((key.removeprefix(prefix), info) for key, info in entries)


def _members(leaf: Any, name: str) -> Iterator[tuple[bytes, list[int]]]:
    """Yield each node that has live documents, with their numbers."""
    for term in sorted(leaf.lexicon(name)):
        if docnums := list(map(int, leaf.postings(name, term).all_ids())):
            yield term, docnums


def _write_postings(leaf: Any, name: str, field: Any, postfile: Any) -> _Terms:
    writer = leaf.codec().postings_writer(postfile)
    once = pack_uint(1) if field.format.posting_size else b""  # A keyword has a frequency.
    for term, docnums in _members(leaf, name):
        writer.start_postings(field.format, W3TermInfo())
        for docnum in docnums:
            writer.add_posting(docnum, 1.0, once, 0)
        yield term, writer.finish_postings().to_bytes()


def _write_column(leaf: Any, name: str, field: Any, storage: Any) -> None:
    values = {docnum: term for term, docnums in _members(leaf, name) for docnum in docnums}
    with closing(storage.create_file(W3Codec.column_filename(leaf.segment(), name))) as file:
        writer = field.column_type.writer(file)
        # Every row is written: Whoosh can garble a large column that it has to fill at the end.
        for docnum in range(leaf.doc_count_all()):
            writer.add(docnum, values.get(docnum, b""))
        writer.finish(leaf.doc_count_all())
