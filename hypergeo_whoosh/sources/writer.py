"""Whoosh's writer, made faster and leaner. The index that it writes is the same."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import repeat
from typing import Any

from whoosh import fields, formats
from whoosh.filedb.filestore import FileStorage
from whoosh.writing import PostingPool, SegmentWriter

from hypergeo_whoosh.sources.documents import Document
from hypergeo_whoosh.sources.schema import column_text, new_field

_POSTINGS_IN_MEMORY = 200_000  # About 30 MB; the rest wait on disk.


class Writer(SegmentWriter):
    def __init__(self, ix: Any) -> None:
        super().__init__(ix)
        self._ix = ix
        self.pool = _TermPool(_Spills(self.temp_storage().folder), self.newsegment)
        self._prose = [field for field in self.schema if isinstance(field, fields.TEXT)]
        for field in self._prose:
            field.index = partial(_postings, field)

    def add(self, document: Document) -> None:
        """Add a document, and a field for each column that is new to the index."""
        values = dict(document)
        for name, value in document.items():
            if name not in self.schema:
                self.schema.add(name, new_field(name))  # `add_field` refuses after a document.
            if isinstance(self.schema[name], fields.KEYWORD):
                values |= {name: column_text(value), f"_stored_{name}": value}
        self.add_document(**values)

    def commit(self) -> None:
        for field in self._prose:
            del field.index  # The commit pickles the schema, which must not hold our shortcut.
        super().commit()

    def per_document_reader(self) -> Any:
        """A commit asks this reader for a field's length at every posting, so read each once."""
        reader = super().per_document_reader()
        read, docnums = reader.doc_field_length, range(self.docnum)
        lengths = cache(lambda name: [read(docnum, name) for docnum in docnums])
        reader.doc_field_length = lambda docnum, name: lengths(name)[docnum]
        return reader

    def abandon(self) -> None:
        """Release the index, and remove the files that Whoosh would leave until the next commit."""
        try:
            self.cancel()
        except Exception:  # A commit that broke off leaves the writer half closed.
            self.writelock.release()
        with self._ix.reader() as reader:
            committed = self.newsegment.segment_id() in segment_sizes(reader)
        if not committed:
            for name in self.newsegment.list_files(self.storage):
                self.storage.delete_file(name)


def segment_sizes(reader: Any) -> dict[str, int]:
    """Return the number of documents in each segment, which tells one commit from another."""
    leaves = (leaf for leaf, _ in reader.leaf_readers() if leaf.doc_count_all())
    return {leaf.segment().segment_id(): leaf.doc_count() for leaf in leaves}


def _postings(field: fields.TEXT, text: str) -> Iterator[tuple[bytes, int, int, bytes]]:
    """Yield what `field.index` does, without making a token of each word."""
    for term, positions in field.analyzer.positions(text).items():
        count = len(positions)
        payload = _one_position(positions[0]) if count == 1 else field.format.encode(positions)
        yield term.encode(), count, count, payload


@lru_cache(10_000)
def _one_position(position: int) -> bytes:
    """Most words occur once in a text, so most postings can share their bytes."""
    return formats.Positions().encode([position])


class _TermPool(PostingPool):
    """Sorts and spills whole terms, where Whoosh's pool handles each posting on its own."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        # For each (field, term): docnum, weight, value, docnum, weight, value...
        self._terms: dict[tuple[str, bytes], list[Any]] = defaultdict(list)

    def add(self, item: tuple[Any, ...]) -> None:
        self._terms[item[:2]] += item[2:]
        self.currentsize += 1
        if self.currentsize >= _POSTINGS_IN_MEMORY:
            self._gather()
            self.save()

    def iter_postings(self) -> Iterator[tuple[Any, ...]]:
        self._gather()
        for (fieldname, term), flat in self.items():
            yield from zip(repeat(fieldname), repeat(term), flat[::3], flat[1::3], flat[2::3])

    def _gather(self) -> None:
        self.current = list(self._terms.items())
        self._terms.clear()


class _Spills(FileStorage):
    def delete_file(self, name: str) -> None:
        with suppress(FileNotFoundError):  # An interrupted commit has removed the whole folder.
            super().delete_file(name)
