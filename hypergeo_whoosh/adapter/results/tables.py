"""A field's values for all documents, read once for each segment and kept between searches."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from hypergeo_whoosh.adapter.index.segments import Leaf
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.internals.columns import read_integers
from hypergeo_whoosh.adapter.internals.postings import read_terms
from hypergeo_whoosh.core.arrays import Ints


class Table:
    """A field's sorted `values`, and (`docs`, `slots`) pairs that say who has which."""

    def __init__(self, leaves: list[Leaf], parts: list[tuple[list[bytes], Ints, Ints]]) -> None:
        self.values = list(dict.fromkeys(sorted(v for values, _, _ in parts for v in values)))
        slot_of = {value: slot for slot, value in enumerate(self.values)}.__getitem__
        self.docs = np.concatenate(
            [docs + leaf.start for (_, docs, _), leaf in zip(parts, leaves, strict=True)]
        )
        self.slots = np.concatenate(
            [np.fromiter(map(slot_of, values), np.int32)[slots] for values, _, slots in parts]
        )
        size = leaves[-1].start + leaves[-1].size
        # As in Whoosh, a document sorts by the last of its values, and after all if it has none.
        self.highest = np.full(size, -1, np.int32)
        np.maximum.at(self.highest, self.docs, self.slots)
        self.highest[self.highest < 0] = max(size, len(self.values)) + 1


def term_table(snapshot: Snapshot, name: str) -> Table:
    return _kept(snapshot, _read_postings, name, partial(Table, snapshot.leaves))


def text_table(snapshot: Snapshot, name: str) -> Table:
    return _kept(snapshot, _read_texts, name, partial(Table, snapshot.leaves))


def integer_column(snapshot: Snapshot, name: str) -> Ints:
    return _kept(snapshot, read_integers, name, np.concatenate)


def _kept(snapshot: Snapshot, read: Callable[[Any, str], Any], name: str, join: Any) -> Any:
    """Read each segment once, and join the segments once for each commit."""
    leaves, key = snapshot.leaves, f"{read.__name__} {name}"

    def build() -> Any:
        return join(
            [leaf.segment.remember(key, partial(read, leaf.reader, name)) for leaf in leaves]
        )

    return snapshot.shared.latest(key, [leaf.segment.key for leaf in leaves], build)


def _read_postings(reader: Any, name: str) -> tuple[list[bytes], Ints, Ints]:
    terms = list(reader.schema[name].sortable_terms(reader, name))
    postings = read_terms(reader, name, terms)
    return (
        terms,
        postings.docs,
        np.arange(len(terms), dtype=np.int32).repeat(np.diff(postings.starts)),
    )


def _read_texts(reader: Any, name: str) -> tuple[list[bytes], Ints, Ints]:
    slots: dict[bytes, int] = {}
    texts = reader.column_reader(name, translate=False)
    chosen = np.array([slots.setdefault(text, len(slots)) for text in texts], np.int32)
    return list(slots), np.arange(len(chosen), dtype=np.int32), chosen
