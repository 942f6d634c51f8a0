"""Open readers, kept between searchers for as long as no file has changed."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from whoosh.index import FileIndex
from whoosh.reading import IndexReader, ReaderClosed

from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.internals.reader import commit_files, open_reader
from hypergeo_whoosh.core.model.nodes import Nodes
from hypergeo_whoosh.errors import ModelError
from hypergeo_whoosh.store.folder import Store, stamp

_IDLE = 8  # Readers kept for threads that are between requests.


class Lease:
    """An open reader with its snapshot, which serves one searcher at a time."""

    def __init__(self, ix: FileIndex, take: Callable[[IndexReader], Snapshot]) -> None:
        self.reader, self.process = open_reader(ix), os.getpid()
        self.present: list[tuple[str, object]] = []
        self.absent: list[str] = []
        self.reusable = False
        try:
            self.reader.hypergeo_snapshot = take(self.reader)
        except BaseException:
            self.reader.close()
            raise
        self._leaves = self.snapshot.leaves
        for index, leaf in enumerate(self._leaves):
            leaf.reader.maps.nodes = partial(_nodes, self.reader, index)

    @property
    def snapshot(self) -> Snapshot:
        return self.reader.hypergeo_snapshot

    def watch(self, stamps: list[tuple[str, Any]]) -> None:
        self.present = [(path, seen) for path, seen in stamps if seen]
        self.absent = [path for path, seen in stamps if not seen]
        self.reusable = True

    def is_current(self) -> bool:
        # A forked worker must not share its parent's places in open files.
        if not self.reusable or self.process != os.getpid() or self._is_closed():
            return False
        for path, seen in self.present:
            if stamp(path) != seen:
                return False
        return not any(os.access(path, os.F_OK) for path in self.absent)

    def close(self) -> None:
        """Break the cycles too, so that the files are let go now and not with the next garbage."""
        if not self._is_closed():
            self.reader.close()
        vars(self.reader).pop("hypergeo_snapshot", None)
        for leaf in self._leaves:
            leaf.reader.maps.nodes = closed

    def _is_closed(self) -> bool:
        return getattr(self.reader, "is_closed", False)


class ClosedReader:
    """What a closed searcher has in place of a reader that may be serving another thread by now."""

    is_closed = True

    def __init__(self, reader: IndexReader) -> None:
        # As in Whoosh, results can still tell how their documents were numbered.
        self.schema, self.leaf_readers = reader.schema, reader.leaf_readers

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name) if name.startswith("_") else ReaderClosed


class Pool:
    def __init__(self, ix: FileIndex, store: Store) -> None:
        self._ix, self._store = ix, store
        self._idle: list[Lease] = []

    def __del__(self) -> None:
        self.clear()

    def lend(self, take: Callable[[IndexReader], Snapshot]) -> Lease:
        """Return a reader of the latest commit. `take` is asked only if one must be opened."""
        while lease := self._pop():
            if lease.is_current():
                return lease
            lease.close()
        # These are stamped before they are read, so that a change in between is seen next time.
        commit = commit_files(self._ix)
        stamps = [(path, stamp(path)) for path in (*commit, *self._store.switches())]
        lease = Lease(self._ix, take)
        snapshot = lease.snapshot
        if commit and stamps[0][1] and not stamps[1][1]:
            with suppress(ModelError):  # While a fault lasts, each searcher looks afresh.
                model_id = snapshot.shared.model_id or self._store.current()
                keys = [leaf.segment.key for leaf in snapshot.leaves]
                files = self._store.files(model_id, keys) if model_id else []
                lease.watch(stamps + [(path, stamp(path)) for path in files])
        return lease

    def take_back(self, lease: Lease) -> None:
        if lease.reusable and len(self._idle) < _IDLE:
            self._idle.append(lease)
        else:
            lease.close()

    def clear(self) -> None:
        while lease := self._pop():
            lease.close()

    def _pop(self) -> Lease | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None


def _nodes(reader: IndexReader, index: int) -> Nodes:
    return reader.hypergeo_snapshot.nodes(index)


def closed(*_: object) -> None:
    raise ReaderClosed
