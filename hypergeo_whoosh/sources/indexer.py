"""Brings an index in line with its sources, in one commit.

The index itself is the record of which documents came from which file. The stamps file beside it
only spares us from reading unchanged files, and losing it costs nothing but time.
"""

import json
import os
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from pathlib import Path, PurePath
from typing import Any

from whoosh.index import LockError

from hypergeo_whoosh.errors import HypergeoError
from hypergeo_whoosh.sources.documents import Document, ReadOptions, Setback, Skip
from hypergeo_whoosh.sources.files import File, StrPath, absolute_paths, find_files, path_text
from hypergeo_whoosh.sources.reading import read_files
from hypergeo_whoosh.sources.schema import open_or_create
from hypergeo_whoosh.sources.writer import Writer, segment_sizes

Progress = Callable[[int, int, int], None]  # Files read, files to read, documents read.

# For every path in the index: the file's stamp when it was last read, then what was skipped in it.
_Stamps = dict[str, list[Any]]
_UNREAD = [""]


@dataclass(frozen=True)
class IndexReport:
    """What a run did, counted in documents."""

    added: int
    changed: int
    removed: int
    unchanged: int  # Those from other sources too.
    skipped: tuple[Skip, ...]

    @property
    def total(self) -> int:
        return self.added + self.changed + self.unchanged


def index_sources(
    index_dir: StrPath,
    sources: StrPath | Iterable[StrPath],
    options: ReadOptions | None = None,
    *,
    language: str | None = None,
    indexname: str = "MAIN",
    prune: bool = False,
    progress: Progress | None = None,
) -> IndexReport:
    """Create or update the index of some files and folders. It does not train.

    `language` defaults to the index's own, or English for a new one. `prune` also removes the
    documents of sources that are not named.
    """
    options = options or ReadOptions()
    directory, roots = Path(index_dir).resolve(), absolute_paths(sources)
    if directory in roots and directory.is_dir():
        raise HypergeoError(f"{index_dir} is a source. Give the index a directory of its own.")
    ix = open_or_create(directory, indexname, language)
    try:
        writer = Writer(ix)
    except LockError:
        raise HypergeoError(f"Another program is writing to {index_dir}. Try later.") from None
    stamps_file = directory / f"hypergeo-{indexname}.sources"
    try:
        with ix.reader() as reader:
            run = _Run(writer, reader, _load_stamps(stamps_file, reader), options)
            run.scan(roots, directory, prune)
            run.read(progress)
            report = run.report()
        if report.added or report.changed or report.removed:
            writer.commit()
    finally:
        if not writer.is_closed:
            writer.abandon()
    # If another writer has got in already, the stamps would vouch for an index they never saw.
    if ix.latest_generation() <= writer.generation:
        with ix.reader() as reader, stamps_file.open("w") as file:
            json.dump([segment_sizes(reader), run.stamps], file)
    return report


class _Run:
    """Compares files with the index as `reader` sees it, and gives `writer` the differences."""

    def __init__(self, writer: Any, reader: Any, stamps: _Stamps, options: ReadOptions) -> None:
        self.writer, self.reader = writer, reader
        self.stamps, self.options = stamps, options
        self._settings = zlib.crc32(repr(replace(options, exclude=())).encode())
        self._to_read: list[File] = []
        self._doubtful: set[int] = set()  # Documents that go, unless we meet them again.
        self._claimed: dict[str, str] = {}  # The ids met in this run, and their files.
        self._counts: Counter[str] = Counter()
        self._skipped: list[Skip] = []

    def scan(self, roots: list[Path], avoid: Path, prune: bool) -> None:
        """Work out which files need reading and which have gone."""
        kept = set()
        for entry in find_files(roots, self.options.exclude, avoid):
            if isinstance(entry, Skip):
                self._skipped.append(entry)
                continue
            stamp, *skips = self.stamps.get(entry.path, _UNREAD)
            if stamp == self._stamp(entry):
                kept.add(entry.path)
                self._skipped += [Skip(entry.path, *details) for details in skips]
            else:
                self._to_read.append(entry)
        named = set(map(path_text, roots))
        unreadable = {skip.path for skip in self._skipped if skip.failed}
        for path in self.stamps.keys() - kept:
            lineage = {path, *map(str, PurePath(path).parents)}
            if (prune or lineage & named) and not lineage & unreadable:
                self._doubtful.update(self._documents("path", path))
                del self.stamps[path]

    def read(self, progress: Progress | None) -> None:
        for done, (file, items) in enumerate(read_files(self._to_read, self.options)):
            skips = []
            for item in items:
                if skip := item if isinstance(item, Skip) else self._put(item):
                    skips.append(skip)
                    if skip.failed:  # What we knew of the file is better than nothing.
                        self._doubtful.difference_update(self._documents("path", file.path))
                if progress:
                    progress(done, len(self._to_read), len(self._claimed))
            self._skipped += skips
            record = [self._stamp(file), *(astuple(skip)[1:] for skip in skips)]
            retry = any(isinstance(skip, Setback) for skip in skips)
            self.stamps[file.path] = _UNREAD if retry else record
        if progress:
            progress(len(self._to_read), len(self._to_read), len(self._claimed))
        for docnum in self._doubtful:
            self.writer.delete_document(docnum)

    def report(self) -> IndexReport:
        changed, removed = self._counts["changed"], len(self._doubtful)
        unchanged = self.reader.doc_count() - changed - removed
        return IndexReport(self._counts["added"], changed, removed, unchanged, tuple(self._skipped))

    def _stamp(self, file: File) -> str:
        return f"{file.stamp} {self._settings}"

    def _put(self, document: Document) -> Skip | None:
        key, path = document["id"], document["path"]
        if key in self._claimed:
            return Setback(path, f"duplicate id {key!r}, first seen in {self._claimed[key]}")
        docnum = next(iter(self._documents("id", key)), None)
        old = None if docnum is None else self.reader.stored_fields(docnum)
        if old and docnum not in self._doubtful:
            holder = old.get("path", "another program")
            moved = old | {"path": path} == document and not os.path.lexists(holder)
            if not moved:
                return Setback(path, f"duplicate id {key!r}, already indexed from {holder}")
            self.stamps[holder] = _UNREAD
        self._claimed[key] = path
        if docnum is not None:
            self._doubtful.discard(docnum)
            if old == document:
                return None
            self.writer.delete_document(docnum)
        self.writer.add(document)
        self._counts["changed" if old else "added"] += 1
        return None

    def _documents(self, fieldname: str, text: str) -> list[int]:
        """Return the documents that had this term when the run began."""
        if not self.reader.doc_count_all() or (fieldname, text) not in self.reader:
            return []
        return list(self.reader.postings(fieldname, text).all_ids())


def _load_stamps(path: Path, reader: Any) -> _Stamps:
    """Return the stamps: blank ones if they are damaged or the index has changed without them."""
    with suppress(OSError, ValueError, TypeError):
        state, stamps = json.loads(path.read_bytes())
        if state == segment_sizes(reader):
            return dict(stamps)
    return dict.fromkeys(reader.field_terms("path"), _UNREAD)
