"""An index and its model's files: hands out snapshots, and decides what a fault means."""

import os
import shutil
import tempfile
import warnings
import weakref
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

from whoosh.index import FileIndex
from whoosh.reading import IndexReader, SegmentReader

from hypergeo_whoosh.adapter import limits
from hypergeo_whoosh.adapter.index.fields import is_stemmed
from hypergeo_whoosh.adapter.index.segments import Leaf, Segment, fingerprint
from hypergeo_whoosh.adapter.index.snapshot import Shared, Snapshot
from hypergeo_whoosh.core.model.model import Model
from hypergeo_whoosh.core.ranking.steering import Steering
from hypergeo_whoosh.errors import HypergeoWarning, ModelError
from hypergeo_whoosh.store.folder import DamageError, Store

CHECKED_AT_ONCE = 8 << 20  # Bytes of one array, over all segments. More is checked as it is read.

_RAM_FOLDERS: weakref.WeakKeyDictionary[Any, str] = weakref.WeakKeyDictionary()
_ATTACHED: weakref.WeakValueDictionary[Any, Attachment] = weakref.WeakValueDictionary()

Method = TypeVar("Method", bound=Callable[..., Any])


class Attachment:
    def __init__(
        self,
        ix: FileIndex,
        fields: tuple[str, ...] | None = None,
        model_dir: Path | None = None,
        strict: bool = False,
    ) -> None:
        self.ix, self.fields, self.strict = ix, fields, strict
        folder = _folder(ix)
        self.store = Store((model_dir or folder).absolute(), folder, ix.indexname)
        self._shared, self._untrained = Shared(), Shared()
        self._segments: weakref.WeakValueDictionary[Any, Segment] = weakref.WeakValueDictionary()
        self._model_warning, self._cache_warning = _Once(), _Once()
        _ATTACHED[folder, ix.indexname] = self

    @classmethod
    def of(cls, ix: FileIndex) -> Attachment:
        """Return the latest attachment to an index, for a query that carries none."""
        return _ATTACHED.get((_folder(ix), ix.indexname)) or cls(ix)

    def __deepcopy__(self, memo: object) -> Attachment:
        return self  # Whoosh copies queries freely, and they refer to this.

    def __reduce__(self) -> tuple[Any, ...]:
        return Attachment, (self.ix, self.fields, self.store.folder, self.strict)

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
        if all(snapshot.stored):
            self._cache_warning.reset()
        return snapshot

    def bare(self, reader: IndexReader) -> Snapshot:
        shared = self._untrained
        leaves = self._leaves(reader, shared)
        return Snapshot(reader, leaves, shared, Steering(), self.fields, self._cache_warning)

    def load(self, reader: IndexReader, thorough: bool = False) -> Snapshot:
        """As `snapshot`, but raise `ModelError`.

        `thorough` is for upkeep: it checks every byte anew, and knows only what is on disk.
        """
        while True:
            model_id = self.store.current()
            if model_id is None:
                raise ModelError(
                    f"There is no model in {self.store.folder}. "
                    "Call train(), or run: hypergeo train INDEX_DIR"
                )
            try:
                snapshot = self._load(reader, model_id, thorough)
            except ModelError:
                if self.store.current() == model_id:
                    raise
            else:
                if all(snapshot.stored) or self.store.current() == model_id:
                    return snapshot
            # A trainer has replaced the model while we were reading it.

    def despite_damage(self, snapshot: Snapshot, work: Callable[[], Any]) -> Any:
        """Do some work, and start again without any cache in which it meets a damaged page."""
        for _ in snapshot.leaves:
            try:
                return work()
            except DamageError:
                self._open_caches(snapshot.shared, snapshot.leaves, suspect=True)
                vars(snapshot).pop("collection", None)
        return work()

    def _load(self, reader: IndexReader, model_id: str, thorough: bool) -> Snapshot:
        model, shared = self.store.model(model_id, afresh=thorough), self._shared
        _check_schema(model, reader.schema)
        if shared.model is not model:
            shared = Shared(model_id, model)
            if not thorough:
                self._shared, self._untrained = shared, Shared()
        steering = Steering() if thorough else self.store.steering()
        leaves = self._leaves(reader, shared)
        self._open_caches(shared, leaves, thorough)
        return Snapshot(reader, leaves, shared, steering, self.fields, self._cache_warning)

    def _leaves(self, reader: IndexReader, shared: Shared) -> list[Leaf]:
        """A segment is remembered while the latest reader, or any searcher, has it."""
        leaves = []
        for leaf, start in reader.leaf_readers():
            if isinstance(leaf, SegmentReader):  # An empty index has one reader of another kind.
                key = fingerprint(leaf)
                segment = self._segments.setdefault((weakref.ref(shared), key), Segment(key))
                leaves.append(Leaf(leaf, start, leaf.doc_count_all(), segment))
        shared.segments = [leaf.segment for leaf in leaves]
        return leaves

    def _open_caches(
        self, shared: Shared, leaves: list[Leaf], thorough: bool = False, suspect: bool = False
    ) -> None:
        """A cache that has been swept away stays in use where it is mapped, unless `suspect`."""
        for segment in (leaf.segment for leaf in leaves):
            at_once = CHECKED_AT_ONCE / len(leaves)
            try:
                found = self.store.placement(str(shared.model_id), segment.key, thorough, at_once)
            except ModelError as error:
                _forget_cache(segment)
                if thorough:
                    continue  # To upkeep, a damaged cache is one more to write.
                if self.strict:
                    raise
                self._cache_warning(f"Searching without a cache. {error}")
            else:
                if found:
                    segment.placement, segment.stored = found, True
                elif suspect:
                    _forget_cache(segment)


def guarded[Method: Callable[..., Any]](method: Method) -> Method:
    """Make a method of our searcher work `despite_damage`, and refuse too deep a query clearly."""

    @wraps(method)
    def run(searcher: Any, *args: Any, **kwargs: Any) -> Any:
        work = partial(method, searcher, *args, **kwargs)
        try:
            return searcher._attachment.despite_damage(searcher.snapshot, work)
        except RecursionError:
            raise limits.too_deep() from None

    return cast(Method, run)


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
    if segment.stored:  # A placement that was worked out in memory is sound.
        segment.placement, segment.stored = None, False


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
