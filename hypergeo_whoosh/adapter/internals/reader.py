"""Whoosh's reader, opened without copying the index and with the two added fields."""

import copy
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

from whoosh.codec.whoosh3 import STORED_COLUMN
from whoosh.filedb.filestore import OverlayStorage
from whoosh.filedb.structfile import BufferFile
from whoosh.index import TOC, FileIndex
from whoosh.reading import EmptyReader, IndexReader, MultiReader, SegmentReader

from hypergeo_whoosh.adapter.internals.map_fields import (
    MapColumn,
    MapField,
    MapTerms,
    with_map_fields,
)

_LARGE = 1 << 18


def open_reader(ix: FileIndex) -> IndexReader:
    """Open the latest commit. Give each leaf its `remember` and `maps.nodes` before use."""
    opener = copy.copy(ix)
    opener._reader = _readers  # Whoosh's `reader` retries if a commit removes what it is opening.
    return opener.reader()


def commit_files(ix: FileIndex) -> tuple[str, ...]:
    """Return the paths of the latest commit's table of contents and the next one's, if on disk."""
    if not (folder := getattr(ix.storage, "folder", None)):
        return ()
    latest = ix.latest_generation()
    return tuple(
        str(Path(folder, TOC._filename(ix.indexname, n)).absolute()) for n in (latest, latest + 1)
    )


class MapReader(SegmentReader):
    remember: Callable[[str, Callable[[], Any]], Any]  # Its segment's, shared between searchers.

    def __init__(self, storage: Any, schema: Any, segment: Any, generation: int) -> None:
        loose = segment
        if segment.is_compound():
            files = segment.open_compound_file(storage)
            files.open_file = _without_copies(files)
            storage, loose = OverlayStorage(files, storage), copy.copy(segment)
            loose.compound = False
        super().__init__(storage, schema, loose, generation=generation)
        self._segment = segment
        self.maps: MapTerms = MapTerms(self._terms, schema)
        self._terms: Any = self.maps

    def close(self) -> None:
        super().close()
        if self._segment.is_compound():
            del self._storage.a.open_file  # It refers to its owner, which would keep that mapped.

    def stored_fields(self, docnum: int) -> dict[str, Any]:
        documents = self._perdoc
        if not (self.is_closed or "_stored" in documents._readers) and documents.has_column(
            "_stored"
        ):
            # Whoosh works out every document's offset anew for each searcher's first hit.
            column = copy.copy(self.remember("stored", self._stored_column))
            if "_stored" not in documents._colfiles:
                documents._colfiles["_stored"] = documents._get_column_file("_stored")
            column._dbfile = documents._colfiles["_stored"][0]
            documents._readers["_stored"] = STORED_COLUMN.Reader(column)
        return super().stored_fields(docnum)

    def _stored_column(self) -> Any:
        column = self._perdoc.column_reader("_stored", STORED_COLUMN)._child
        column._dbfile = None
        return column

    def has_column(self, fieldname: str) -> bool:
        return isinstance(self.schema[fieldname], MapField) or super().has_column(fieldname)

    def column_reader(
        self, fieldname: str, column: Any = None, reverse: bool = False, translate: bool = True
    ) -> Any:
        if isinstance(self.schema[fieldname], MapField):
            return MapColumn(self.maps.nodes(), fieldname, reverse)
        return super().column_reader(fieldname, column, reverse, translate)


def _readers(storage: Any, schema: Any, segments: Any, generation: int, reuse: Any = None) -> Any:
    schema = with_map_fields(schema)
    leaves = [MapReader(storage, schema, segment, generation) for segment in segments]
    if not leaves:
        empty = EmptyReader(schema)
        empty.generation = lambda: generation
        return empty
    return leaves[0] if len(leaves) == 1 else MultiReader(leaves, generation=generation)


def _without_copies(files: Any) -> Callable[..., Any]:
    """Whoosh copies each part of a mapped compound file into memory, which takes seconds a GB."""
    stock = files.open_file

    def open_file(name: str, *args: Any, **kwargs: Any) -> Any:
        offset, length = files.range(name)
        if length < _LARGE or not files._source:
            return stock(name, *args, **kwargs)
        file = BufferFile(b"", name=name)
        file._buf = memoryview(files._source)[offset : offset + length]
        file.file = io.BufferedReader(_Window(file._buf))
        return file

    return open_file


class _Window(io.RawIOBase):
    """A file over some mapped bytes."""

    def __init__(self, data: memoryview) -> None:
        self._data, self._position = data, 0

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = offset + (0, self._position, len(self._data))[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        chunk = self._data[self._position : self._position + len(buffer)]
        buffer[: len(chunk)] = chunk
        self._position += len(chunk)
        return len(chunk)
