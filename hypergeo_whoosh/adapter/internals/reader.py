"""Whoosh's reader, opened without copying the index and with the two added fields."""

import copy
import io
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from whoosh.filedb.filestore import OverlayStorage
from whoosh.filedb.structfile import BufferFile
from whoosh.index import TOC, FileIndex
from whoosh.reading import EmptyReader, IndexReader, MultiReader, ReaderClosed, SegmentReader

from hypergeo_whoosh.adapter.internals.map_fields import (
    MapColumn,
    MapField,
    MapTerms,
    with_map_fields,
)
from hypergeo_whoosh.adapter.internals.stored import document_reader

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
        self.__dict__.pop("_documents", None)  # It refers to this reader.
        super().close()
        if self._segment.is_compound():
            del self._storage.a.open_file  # It refers to its owner, which would keep that mapped.

    def stored_fields(self, docnum: int) -> dict[str, Any]:
        if self.is_closed:
            raise ReaderClosed
        return self._documents(docnum)

    @cached_property
    def _documents(self) -> Callable[[int], dict[str, Any]]:
        return document_reader(self)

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
