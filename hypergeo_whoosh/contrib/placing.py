"""When a framework's write is followed by `update()`. Neither framework has a hook for it."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from hypergeo_whoosh.errors import ModelError

_SMALL_SEGMENT_BYTES = 256 << 10


def after_batch(geo: Any) -> None:
    """Place what was written. The write has succeeded, and searches warn of a missing model."""
    with suppress(ModelError):
        geo.update()


def after_save(ix: Any, get_geo: Callable[[], Any]) -> None:
    """Leave a save to searches, which place it in memory, unless it set off too large a merge."""
    storage = ix.storage
    with suppress(FileNotFoundError):  # Another writer has merged since, and will see to it.
        segments = [name for name in storage.list() if name.endswith(".seg")]
        newest = max(segments, key=storage.file_modified, default=None)
        if newest is None or storage.file_length(newest) < _SMALL_SEGMENT_BYTES:
            return
        # Only now is it worth loading numpy and the model.
        from hypergeo_whoosh.adapter.index.snapshot import PLACED_IN_SEARCH

        with (geo := get_geo()).searcher() as searcher:
            snapshot = searcher.snapshot
            waiting = [leaf for leaf in snapshot.leaves if not leaf.segment.stored]
            terms = sum(leaf.terms_in(snapshot.fields) for leaf in waiting)
        if terms > PLACED_IN_SEARCH:
            after_batch(geo)
