"""An index and its model's files: hands out snapshots, and decides what a fault means."""

import math
import os
import shutil
import tempfile
import warnings
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from whoosh.index import FileIndex
from whoosh.reading import IndexReader, SegmentReader

from hypergeo_whoosh.adapter.index.encoder import Encoder
from hypergeo_whoosh.adapter.index.fields import is_stemmed
from hypergeo_whoosh.adapter.index.pool import Pool
from hypergeo_whoosh.adapter.index.segments import Leaf, Segment, leaves_of
from hypergeo_whoosh.adapter.index.snapshot import Shared, Snapshot
from hypergeo_whoosh.adapter.internals.fingerprints import fingerprint
from hypergeo_whoosh.core.model.model import Model
from hypergeo_whoosh.core.ranking.steering import Steering
from hypergeo_whoosh.errors import HypergeoWarning, ModelError
from hypergeo_whoosh.store.folder import DamageError, Store

CHECKED_AT_ONCE = 8 << 20  # Bytes of one array, over all segments. More is checked as it is read.

_RAM_FOLDERS: weakref.WeakKeyDictionary[Any, str] = weakref.WeakKeyDictionary()
_ATTACHED: weakref.WeakValueDictionary[Any, Attachment] = weakref.WeakValueDictionary()


class Attachment:
    def __init__(
        self,
        ix: FileIndex,
        fields: tuple[str, ...] | None = None,
        model_dir: Path | None = None,
        strict: bool = False,
        encoder: Encoder | Literal[False] | None = None,
    ) -> None:
        self.ix, self.fields, self.strict = ix, fields, strict
        self.encoder, self.untaught = encoder or None, encoder is False
        folder = _folder(ix)
        self.store = Store((model_dir or folder).absolute(), folder, ix.indexname)
        self.pool = Pool(ix, self.store)
        self._shared, self._untrained = Shared(), Shared()
        self._segments: weakref.WeakValueDictionary[Any, Segment] = weakref.WeakValueDictionary()
        self._model_warning, self._cache_warning = _Once(), _Once()
        self._growth_warning = _Once()
        _ATTACHED[folder, ix.indexname] = self

    @classmethod
    def of(cls, ix: FileIndex) -> Attachment:
        """Return the latest attachment to an index, for a query that carries none."""
        return _ATTACHED.get((_folder(ix), ix.indexname)) or cls(ix)

    def __deepcopy__(self, memo: object) -> Attachment:
        return self  # Whoosh copies queries freely, and they refer to this.

    def __reduce__(self) -> tuple[Any, ...]:
        return Attachment, (self.ix, self.fields, self.store.folder, self.strict, self.encoder)

    def snapshot(self, reader: IndexReader) -> Snapshot:
        """Open the current model for a reader. Without a usable one, searches are stock."""
        try:
            snapshot = self.load(reader)
        except ModelError as error:
            if self.strict:
                raise
            self._model_warning(f"Searching without the maps. {error}", str(error))
            return self.bare(reader)
        self._model_warning.reset()
        if all(leaf.segment.stored for leaf in snapshot.leaves):
            self._cache_warning.reset()
        self.tell_of_growth(snapshot)
        return snapshot

    def snapshot_of(self, reader: IndexReader) -> Snapshot:
        """Return the snapshot that goes with anybody's top reader, taking it on first use."""
        if not hasattr(reader, "hypergeo_snapshot"):
            reader.hypergeo_snapshot = self.snapshot(reader)
        return reader.hypergeo_snapshot

    def bare(self, reader: IndexReader) -> Snapshot:
        shared = self._untrained
        return Snapshot(reader, self._leaves(reader, shared), shared, Steering(), self.fields)

    def load(self, reader: IndexReader, thorough: bool = False) -> Snapshot:
        """As `snapshot`, but raise `ModelError`.

        `thorough` is for `status`: it checks every byte anew, and knows only what is on disk.
        """
        while True:
            model_id = self.model_id()
            try:
                shared = self._model(model_id, reader, thorough)
                steering = Steering() if thorough else self.store.steering()
                leaves = self._leaves(reader, shared)
                self._open_caches(shared, leaves, thorough)
            except ModelError:
                if self.store.current() == model_id:
                    raise
            else:
                if all(leaf.segment.stored for leaf in leaves) or self.store.current() == model_id:
                    return Snapshot(reader, leaves, shared, steering, self.fields)
            # A trainer has replaced the model while we were reading it.

    def without_caches(self, reader: IndexReader) -> Snapshot:
        """For `update`, which must not pay for reading the caches that there are."""
        while True:
            model_id = self.model_id()
            try:
                shared = self._model(model_id, reader, False)
                return Snapshot(reader, self._leaves(reader, shared), shared, Steering())
            except ModelError:
                if self.store.current() == model_id:
                    raise

    def model_id(self) -> str:
        if model_id := self.store.current():
            return model_id
        raise ModelError(
            f"There is no model in {self.store.folder}. "
            "Call train(), or run: hypergeo train INDEX_DIR"
        )

    def despite_damage[Value](self, reader: IndexReader, work: Callable[[], Value]) -> Value:
        """Do some work on a reader, and start again without any cache that shows a damaged page."""
        for _ in reader.hypergeo_snapshot.leaves:
            try:
                return work()
            except DamageError:
                old = reader.hypergeo_snapshot
                self._open_caches(old.shared, old.leaves, suspect=True)
                parts = reader, old.leaves, old.shared, old.steering
                reader.hypergeo_snapshot = Snapshot(*parts, self.fields)
        return work()

    def tell_of_growth(self, snapshot: Snapshot) -> None:
        if snapshot.outgrown:
            self._growth_warning(
                "The index has outgrown its model, which learnt from "
                f"{snapshot.trained.documents:,} documents, so searches go without related words. "
                "Call train(), or run: hypergeo train INDEX_DIR",
                snapshot.shared.model_id,
            )

    def _model(self, model_id: str, reader: IndexReader, thorough: bool) -> Shared:
        model, shared = self.store.model(model_id, afresh=thorough), self._shared
        _check_schema(model, reader.schema)
        if shared.model is not model:
            if self.encoder and not thorough:
                self.encoder.check(model.meanings)
            store = self.store
            shared = Shared(
                model_id, model, self.encoder, lambda: store.encodings(model_id, model).values()
            )
            if not thorough:
                self._shared, self._untrained = shared, Shared()
        return shared

    def _leaves(self, reader: IndexReader, shared: Shared) -> list[Leaf]:
        """A segment is remembered while the latest reader, or any searcher, has it."""

        def segment(leaf: SegmentReader) -> Segment:
            key = fingerprint(leaf)
            return self._segments.setdefault((weakref.ref(shared), key), Segment(key))

        leaves = leaves_of(reader, segment)
        shared.segments = [leaf.segment for leaf in leaves]
        return leaves

    def _open_caches(
        self, shared: Shared, leaves: list[Leaf], thorough: bool = False, suspect: bool = False
    ) -> None:
        """A cache that has been swept away stays in use where it is mapped, unless `suspect`."""
        assert shared.model and shared.model_id
        for segment in (leaf.segment for leaf in leaves):
            at_once = math.inf if thorough else CHECKED_AT_ONCE / len(leaves)
            try:
                found = self.store.cache(
                    shared.model_id, shared.model, segment.key, thorough, at_once
                )
            except ModelError as error:
                _forget_cache(segment)
                if thorough:
                    continue  # It counts as one more to write.
                if self.strict:
                    raise
                self._cache_warning(f"Searching without a cache. {error}")
            else:
                if found:
                    segment.cache, segment.stored = found, True
                elif suspect:
                    _forget_cache(segment)


class _Once:
    """Warns once for as long as a fault lasts, however many threads meet it."""

    def __init__(self) -> None:
        self._faults: dict[object, object] = {}

    def __call__(self, message: str, fault: object = None) -> None:
        turn = object()
        if self._faults.setdefault(fault, turn) is turn:
            warnings.warn(message, HypergeoWarning, stacklevel=2)

    def reset(self) -> None:
        self._faults.clear()


def _forget_cache(segment: Segment) -> None:
    if segment.stored:  # A cache that was worked out in memory is sound.
        segment.cache, segment.stored = None, False


def _check_schema(model: Model, schema: Any) -> None:
    for field in model.fields:
        kind = field.name in schema and schema[field.name]
        if not (kind and kind.indexed and is_stemmed(kind) == field.stemmed):
            raise ModelError(f"The field {field.name!r} has changed since training. Train again.")


def _folder(ix: FileIndex) -> Path:
    """Return an index's directory; one in memory gets a temporary one that goes when it does."""
    storage = ix.storage
    if getattr(storage, "folder", None):
        return Path(storage.folder).absolute()
    if storage not in _RAM_FOLDERS:
        _RAM_FOLDERS[storage] = tempfile.mkdtemp(prefix="hypergeo-")
        weakref.finalize(storage, _remove, _RAM_FOLDERS[storage], os.getpid())
    return Path(_RAM_FOLDERS[storage])


def _remove(folder: str, owner: int) -> None:
    if os.getpid() == owner:  # A forked worker that exits must leave it to the others.
        shutil.rmtree(folder, ignore_errors=True)
