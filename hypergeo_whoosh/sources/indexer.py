"""Brings an index in line with its sources, in one commit."""

import os
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from copy import replace
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from hypergeo_whoosh.errors import HypergeoError
from hypergeo_whoosh.sources.documents import Document, ReadOptions, Setback, Skip
from hypergeo_whoosh.sources.files import File, StrPath, find_files, path_text, resolve_sources
from hypergeo_whoosh.sources.losses import check_losses, documents_with, find_gone, lineage, refuse
from hypergeo_whoosh.sources.reading import read_files
from hypergeo_whoosh.sources.record import UNREAD, Record
from hypergeo_whoosh.sources.schema import locked_index
from hypergeo_whoosh.sources.writer import Writer

type Progress = Callable[[int, int, int], None]  # Files read, files to read, documents read.


@dataclass(frozen=True)
class IndexReport:
    """What a run did, counted in documents."""

    added: int
    changed: int
    removed: int
    unchanged: int  # Those from other sources too.
    skipped: tuple[Skip, ...]
    gone: tuple[str, ...] = ()  # Sources of earlier runs that have documents but no longer exist.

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
    allow_removal: bool = False,
    progress: Progress | None = None,
) -> IndexReport:
    """Create or update the index of some files and folders. It does not train.

    `language` defaults to the index's own, or English for a new one. `prune` also removes the
    documents of sources that are not named. If a source has lost most of its documents, the run
    raises an error and changes nothing, unless `allow_removal` is set.
    """
    directory, roots = Path(index_dir).resolve(), resolve_sources(sources)
    if directory in roots.values() and directory.is_dir():
        raise HypergeoError(f"{index_dir} is a source. Give the index a directory of its own.")
    record_file = directory / f"hypergeo-{indexname}.sources"
    with locked_index(directory, indexname, language) as ix:
        writer = Writer(ix)
        try:
            with ix.reader() as reader:
                record = Record.load(record_file, reader)
                run = _Run(writer, reader, record, options or ReadOptions())
                run.scan(roots, directory, prune)
                run.read(progress)
                report = run.report()
                if report.removed and not allow_removal:
                    run.check_removals(report)
            if report.added or report.changed or report.removed:
                writer.commit()
        finally:
            if not writer.is_closed:
                writer.abandon()
        with ix.reader() as reader:
            # If another program has written already, the record would vouch for what it never saw.
            if ix.latest_generation() <= writer.generation:
                record.save(record_file, reader)
    return report


class _Run:
    """Compares files with the index as `reader` sees it, and gives `writer` the differences."""

    def __init__(self, writer: Writer, reader: Any, record: Record, options: ReadOptions) -> None:
        self._writer, self._reader, self._options = writer, reader, options
        self._stamps, self._targets = record.stamps, record.targets
        self._settings = zlib.crc32(repr(replace(options, exclude=())).encode())
        self._sources: dict[str, list[str]] = {}  # Where each leads now, and where it led before.
        self._to_read: list[File] = []
        self._elsewhere: list[str] = []  # The files of sources that are not named in this run.
        self._doubtful: dict[int, str] = {}  # What goes unless we meet it again, and its file.
        self._claimed: dict[str, str] = {}  # The ids met in this run, and their files.
        self._added: Counter[str] = Counter()  # By file.
        self._changed = 0
        self._skipped: list[Skip] = []

    def scan(self, roots: dict[str, Path], avoid: Path, prune: bool) -> None:
        """Work out which files need reading and which have gone."""
        kept = set()
        for entry in find_files(list(roots.values()), self._options.exclude, avoid):
            if isinstance(entry, Skip):
                self._skipped.append(entry)
                continue
            stamp, *skips = self._stamps.get(entry.path, UNREAD)
            if stamp == self._stamp(entry):
                kept.add(entry.path)
                self._skipped += [Skip(entry.path, *details) for details in skips]
            else:
                self._to_read.append(entry)
        left_behind = self._follow_links(roots, prune)
        named, all_targets = set(self._sources), set(self._targets.values())
        unreadable = {skip.path for skip in self._skipped if skip.failed}
        for path in self._stamps.keys() - kept:
            places = set(lineage(path))
            is_superseded = places & left_behind and not places & all_targets
            if not (prune or places & named or is_superseded):
                self._elsewhere.append(path)
            elif not places & unreadable:
                self._doubtful |= dict.fromkeys(documents_with(self._reader, "path", path), path)
                del self._stamps[path]

    def _follow_links(self, roots: dict[str, Path], prune: bool) -> set[str]:
        """Note where each source leads now, and return the places that they no longer lead to."""
        before = dict(self._targets)
        if prune:
            self._targets.clear()
        left_behind = set()
        for name, root in roots.items():
            target = self._targets[name] = path_text(root)
            self._sources.setdefault(target, [target])
            if before.get(name, target) not in self._sources[target]:
                self._sources[target].append(before[name])
                left_behind.add(before[name])
        return left_behind

    def read(self, progress: Progress | None) -> None:
        for done, (file, items) in enumerate(read_files(self._to_read, self._options)):
            skips = []
            for item in items:
                if skip := item if isinstance(item, Skip) else self._put(item):
                    skips.append(skip)
                if progress:
                    progress(done, len(self._to_read), len(self._claimed))
            if any(skip.failed for skip in skips):  # What we knew of it is better than nothing.
                for docnum in documents_with(self._reader, "path", file.path):
                    self._doubtful.pop(docnum, None)
            self._skipped += skips
            retry = any(isinstance(skip, Setback) for skip in skips)
            stamp = [self._stamp(file), *(astuple(skip)[1:] for skip in skips)]
            self._stamps[file.path] = UNREAD if retry else stamp
        if progress:
            progress(len(self._to_read), len(self._to_read), len(self._claimed))
        for docnum in self._doubtful:
            self._writer.delete_document(docnum)

    def report(self) -> IndexReport:
        added, removed = self._added.total(), len(self._doubtful)
        unchanged = self._reader.doc_count() - self._changed - removed
        gone = find_gone(self._reader, self._elsewhere, self._writer.is_deleted)
        return IndexReport(added, self._changed, removed, unchanged, tuple(self._skipped), gone)

    def check_removals(self, report: IndexReport) -> None:
        changes = self._added.copy()
        changes.subtract(self._doubtful.values())
        check_losses(self._reader, changes, self._sources, self._stamps)
        # What `prune` removes may be all that is left of a source that has moved to an empty place.
        if any(self._sources.keys().isdisjoint(lineage(path)) for path in -changes):
            filled = {place for path in self._stamps for place in lineage(path)}
            for source in self._sources:
                if source not in filled or not report.total:
                    refuse(f"{source} has no documents, and {report.removed:,} would be removed")

    def _stamp(self, file: File) -> str:
        return f"{file.stamp} {self._settings}"

    def _put(self, document: Document) -> Skip | None:
        key, path = document["id"], document["path"]
        if key in self._claimed:
            return Setback(path, f"duplicate id {key!r}, first seen in {self._claimed[key]}")
        docnum = next(iter(documents_with(self._reader, "id", key)), None)
        old = None if docnum is None else self._reader.stored_fields(docnum)
        if old and docnum not in self._doubtful:
            holder = old.get("path", "another program")
            moved = old | {"path": path} == document and not os.path.lexists(holder)
            if not moved:
                return Setback(path, f"duplicate id {key!r}, already indexed from {holder}")
            self._stamps[holder] = UNREAD
        self._claimed[key] = path
        if docnum is None:
            self._added[path] += 1
        else:
            self._doubtful.pop(docnum, None)
            if old == document:
                return None
            self._writer.delete_document(docnum)
            self._changed += 1
        self._writer.add(document)
        return None
