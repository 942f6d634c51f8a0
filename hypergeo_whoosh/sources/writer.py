"""Whoosh's writer, made faster and leaner. The index that it writes is the same."""

import heapq
import marshal
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import batched, groupby
from operator import itemgetter
from tempfile import TemporaryFile
from typing import Any

from whoosh import fields, formats
from whoosh.writing import SegmentWriter

from hypergeo_whoosh.sources.documents import Document
from hypergeo_whoosh.sources.schema import column_text, new_field

_POSTINGS_IN_MEMORY = 200_000  # About 30 MB; the rest wait on disk.
_TERMS_A_BATCH = 200  # How many are written to disk, and read back, at once.

type _Term = tuple[str, bytes, list[Any]]  # Field, term, [docnum, weight, value, docnum, ...].


class Writer(SegmentWriter):
    def __init__(self, ix: Any) -> None:
        super().__init__(ix)
        self._ix = ix
        self.pool = _TermPool(self.storage.folder)
        self.fieldwriter.add_postings = self._write_terms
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

    def _write_terms(
        self, schema: fields.Schema, per_document: Any, terms: Iterator[_Term]
    ) -> None:
        """Write the postings term by term, where Whoosh would examine each posting on its own."""
        writer = self.fieldwriter
        for name, field_terms in groupby(terms, key=itemgetter(0)):
            lengths = [0] * self.docnum
            if schema[name].scorable:
                lengths = [per_document.doc_field_length(n, name) for n in range(self.docnum)]
            writer.start_field(name, schema[name])
            for term, parts in groupby(field_terms, key=itemgetter(1)):
                writer.start_term(term)
                for _, _, flat in parts:
                    for docnum, weight, value in batched(flat, 3, strict=True):
                        writer.add(docnum, weight, value or b"", lengths[docnum])
                writer.finish_term()
            writer.finish_field()

    def abandon(self) -> None:
        """Release the index, and remove the files that Whoosh would leave until the next commit."""
        try:
            self.cancel()
        except Exception:  # A commit that broke off leaves the writer half closed.
            self.pool.cleanup()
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


class _TermPool:
    """Stands in for Whoosh's pool of postings, and sorts and spills whole terms."""

    def __init__(self, folder: str) -> None:
        self._terms: dict[tuple[str, bytes], list[Any]] = defaultdict(list)
        self._count = 0
        self._file = TemporaryFile(dir=folder)  # noqa: SIM115 (`cleanup` closes it)
        self._spills: list[list[tuple[int, int]]] = []  # The offset and size of each one's batches.

    def add(self, posting: tuple[Any, ...]) -> None:
        self._terms[posting[:2]] += posting[2:]
        self._count += 1
        if self._count >= _POSTINGS_IN_MEMORY:
            batches = map(marshal.dumps, batched(self._take(), _TERMS_A_BATCH, strict=False))
            self._spills.append([(self._file.tell(), self._file.write(data)) for data in batches])

    def iter_postings(self) -> Iterator[_Term]:
        """Yield the terms in order. One that is in several spills comes once for each."""
        return heapq.merge(*map(self._read, self._spills), self._take())

    def cleanup(self) -> None:
        self._file.close()

    def _take(self) -> list[_Term]:
        terms = sorted((*key, flat) for key, flat in self._terms.items())
        self._terms.clear()
        self._count = 0
        return terms

    def _read(self, spill: list[tuple[int, int]]) -> Iterator[_Term]:
        for offset, size in spill:
            self._file.seek(offset)
            yield from marshal.loads(self._file.read(size))
