"""The placements of all segments, addressed by the index's own document numbers."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from hypergeo_whoosh.core.arrays import Floats, Ints, Matrix, offsets
from hypergeo_whoosh.core.model.cache import Placement
from hypergeo_whoosh.core.model.model import Model
from hypergeo_whoosh.core.model.sketches import KEY_WORDS, ONE, Probe


class Collection:
    """A segment that is not placed yet has None. Its documents have no node and no vector."""

    def __init__(
        self, model: Model, placements: Sequence[Placement | None], sizes: Sequence[int]
    ) -> None:
        self.model, self.placements = model, placements
        self.starts = offsets(np.array(sizes, np.int64)).tolist()
        self.size: int = self.starts[-1]
        self.placed = [(p, s) for p, s in zip(placements, self.starts, strict=False) if p]
        self.complete = len(self.placed) == len(placements)
        self._only = placements[0] if len(placements) == 1 else None

    @cached_property
    def nodes(self) -> Ints:
        """Each document's node on the document map, or -1."""
        return self._column("nodes")

    @cached_property
    def categories(self) -> Ints:
        """Each document's weightiest word category, or -1."""
        return self._column("categories")

    @cached_property
    def _node_bounds(self) -> list[list[int]]:
        return [placement.member_starts.tolist() for placement, _ in self.placed]

    def members(self, nodes: Ints) -> Ints:
        """Return the documents on some nodes, deleted ones too."""
        found, numbers = [], nodes.tolist()
        for (placement, start), bounds in zip(self.placed, self._node_bounds):  # noqa: B905
            members = placement.members
            runs = [members[bounds[node] : bounds[node + 1]] for node in numbers]
            docs = np.concatenate(runs or [members[:0]], dtype=np.intp)
            found.append(docs + start if start else docs)
        return found[0] if len(found) == 1 else np.concatenate([np.zeros(0, np.intp), *found])

    def probe(self, doc: int) -> Probe:
        """Return a document as something to look for. All segments must be placed."""
        placement, start = self.placed[bisect_right(self.starts, doc) - 1]
        return Probe.of(placement.sketches, doc - start)

    def vectors(self, docs: Ints) -> Matrix:
        """Return the documents' vectors, of length `ONE`."""
        return self._rows("vectors", docs).astype(np.float32)

    def cosines(self, docs: Ints, vector: Floats) -> Floats:
        return self.vectors(docs).dot(vector / np.float32(ONE))

    def overlaps(self, docs: Ints, probe: Probe) -> Floats:
        """Return `ONE` squared times the cosine of the documents' key words with a probe's."""
        return np.vecdot(probe.words.take(self._rows("slots", docs)), self._rows("weights", docs))

    def contents(
        self, docs: Ints, fields: Sequence[int] | None = None
    ) -> tuple[Ints, Ints, Floats]:
        """Return the documents' words as (index into `docs`, word, weight) columns."""
        found = [(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, np.float32))]
        indices = np.arange(len(docs))
        for placement, rows, local in self._split(docs):
            for field in range(len(placement.fields)) if fields is None else fields:
                words, weights, sizes = placement.fields[field].contents.take(local)
                found.append((indices[rows].repeat(sizes), words, weights))
        owners, words, weights = map(np.concatenate, zip(*found, strict=True))
        return owners, words, weights

    def _rows(self, name: str, docs: Ints) -> Matrix:
        if self._only:
            return getattr(self._only.sketches, name).take(docs, 0)
        width = len(self.model.projector.centre) if name == "vectors" else KEY_WORDS
        table = np.zeros((len(docs), width), np.uint16 if name == "slots" else np.int8)
        for placement, rows, local in self._split(docs):
            table[rows] = getattr(placement.sketches, name).take(local, 0)
        return table

    def _split(self, docs: Ints) -> Iterator[tuple[Placement, Ints | slice, Ints]]:
        """Yield each placement, where in `docs` its documents are, and their local numbers."""
        if self._only:
            yield self._only, slice(None), docs
            return
        order = docs.argsort()
        cuts = docs[order].searchsorted(self.starts).tolist()
        for index, placement in enumerate(self.placements):
            if placement and cuts[index] < cuts[index + 1]:
                rows = order[cuts[index] : cuts[index + 1]]
                yield placement, rows, docs[rows] - self.starts[index]

    def _column(self, name: str) -> Ints:
        column = np.full(self.size, -1, np.int32)
        for placement, start in self.placed:
            column[start : start + len(placement.nodes)] = getattr(placement, name)
        return column
