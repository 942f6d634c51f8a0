"""The caches of all segments, addressed by the index's own document numbers."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np

from hypergeo_whoosh.core.arrays import Bools, Floats, Ints, Matrix
from hypergeo_whoosh.core.model.cache import GRADES, Cache
from hypergeo_whoosh.core.model.model import Model
from hypergeo_whoosh.core.model.sketches import KEY_WORDS, ONE, Probe
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.ranking.slots import Slots

# With this many times the documents that it learnt from, a model misleads more than it helps.
_OUTGROWN = 8


def is_outgrown(model: Model, documents: int) -> bool:
    return documents >= _OUTGROWN * model.documents


class Collection:
    """An `outgrown` one is ranked by its own counts alone, with nothing that was learnt."""

    def __init__(self, model: Model, caches: Sequence[Cache], outgrown: bool) -> None:
        self.model, self.caches, self.outgrown = model, caches, outgrown
        self.starts = [0, *accumulate(len(cache.nodes) for cache in caches)]
        self.size = self.starts[-1]
        self.slots = Slots(model, caches, self.starts)
        self._only = caches[0] if len(caches) == 1 else None

    @cached_property
    def nodes(self) -> Ints:
        """Each document's node on the document map."""
        return self._column("nodes")

    @cached_property
    def categories(self) -> Ints:
        """Each document's weightiest word category, or -1."""
        return self._column("categories")

    @cached_property
    def digests(self) -> Ints:
        """Equal for documents with the same text, and 0 for those with none."""
        return self._column("digests")

    @cached_property
    def _node_bounds(self) -> list[list[int]]:
        return [cache.member_starts.tolist() for cache in self.caches]

    def members(self, nodes: Ints) -> Ints:
        """Return the documents on some nodes, deleted ones too."""
        found, numbers = [], nodes.tolist()
        for cache, start, bounds in zip(self.caches, self.starts, self._node_bounds):  # noqa: B905
            members = cache.members
            runs = [members[bounds[node] : bounds[node + 1]] for node in numbers]
            docs = np.concatenate(runs or [members[:0]], dtype=np.intp)
            found.append(docs + start if start else docs)
        return found[0] if len(found) == 1 else np.concatenate([np.zeros(0, np.intp), *found])

    def shows(self, word: int, allowed: Allowed) -> bool:
        """Tell whether an allowed document has a word. If none has, it must pass for unknown."""
        for cache, start in zip(self.caches, self.starts):  # noqa: B905
            for field in cache.fields:
                slots = field.own(word)[0]
                if len(slots) and allowed.any(slots, cache.slot_docs, start):
                    return True
        return False

    def shown(self, words: Ints, allowed: Allowed) -> Bools:
        """As `shows`, for many words."""
        shown = self._present[words]
        if not allowed.everything:
            shown[shown] = [self.shows(word, allowed) for word in words[shown].tolist()]
        return shown

    @cached_property
    def _present(self) -> Bools:
        present = np.zeros(len(self.model.vocabulary), bool)
        for field in (field for cache in self.caches for field in cache.fields):
            starts = field.word_rows.starts
            present[field.words[starts[1::GRADES] > starts[:-1:GRADES]]] = True
        return present

    def probe(self, doc: int) -> Probe:
        """Return a document as something to look for."""
        index = bisect_right(self.starts, doc) - 1
        return Probe.of(self.caches[index].sketches, doc - self.starts[index])

    def vectors(self, docs: Ints) -> Matrix:
        """Return the documents' vectors, of length `ONE`."""
        return self._rows("vectors", docs).astype(np.float32)

    def encodings(self, docs: Ints) -> Matrix:
        """Return the encoder's (documents, views, dim) vectors, of length `ONE`."""
        table = np.empty((len(docs), *self.caches[0].encodings.vectors.shape[1:]), np.float32)
        for cache, rows, local in self._split(docs):
            table[rows] = cache.encodings.vectors.take(local, 0)
        return table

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
        for cache, rows, local in self._split(docs):
            for field in range(len(cache.fields)) if fields is None else fields:
                words, weights, sizes = cache.fields[field].contents.take(local)
                found.append((indices[rows].repeat(sizes), words, weights))
        owners, words, weights = map(np.concatenate, zip(*found, strict=True))
        return owners, words, weights

    def _rows(self, name: str, docs: Ints) -> Matrix:
        if self._only:
            return getattr(self._only.sketches, name).take(docs, 0)
        width = len(self.model.projector.centre) if name == "vectors" else KEY_WORDS
        table = np.zeros((len(docs), width), np.uint16 if name == "slots" else np.int8)
        for cache, rows, local in self._split(docs):
            table[rows] = getattr(cache.sketches, name).take(local, 0)
        return table

    def _split(self, docs: Ints) -> Iterator[tuple[Cache, Ints | slice, Ints]]:
        """Yield each cache, where in `docs` its documents are, and their local numbers."""
        if self._only:
            yield self._only, slice(None), docs
            return
        order = docs.argsort()
        cuts = docs[order].searchsorted(self.starts).tolist()
        for index, cache in enumerate(self.caches):
            if cuts[index] < cuts[index + 1]:
                rows = order[cuts[index] : cuts[index + 1]]
                yield cache, rows, docs[rows] - self.starts[index]

    def _column(self, name: str) -> Ints:
        parts = [getattr(cache, name) for cache in self.caches]
        return parts[0] if self._only else np.concatenate(parts or [np.zeros(0, np.int32)])
