"""What a reader would say if the documents that a filter hides were not in the index."""

from typing import Any

import numpy as np

from hypergeo_whoosh.adapter.index.occurrences import Term, occurrences
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.internals.postings import read_lengths, read_terms
from hypergeo_whoosh.core.ranking.allowed import Allowed

_AT_ONCE = 64  # Documents that a slow filter is asked about before we look at its answers.


class VisibleReader:
    """Has the statistics that Whoosh's `Expander` asks for. The rest is the real reader's."""

    def __init__(self, snapshot: Snapshot, allowed: Allowed) -> None:
        self._snapshot, self._allowed = snapshot, allowed

    def __getattr__(self, name: str) -> Any:
        return getattr(self._snapshot.reader, name)

    def __contains__(self, term: Term) -> bool:
        for docs in occurrences(self._snapshot, term, range(len(self._snapshot.leaves))):
            step = _AT_ONCE if self._allowed.tests else len(docs) + 1
            if any(self._allowed(docs[at : at + step]).any() for at in range(0, len(docs), step)):
                return True
        return False

    def doc_count_all(self) -> int:
        return int(self._allowed(np.arange(self._snapshot.size)).sum())

    def field_length(self, fieldname: str) -> int:
        lengths = np.concatenate([read_lengths(x.reader, fieldname) for x in self._snapshot.leaves])
        return int(lengths[self._allowed(np.arange(len(lengths)))].sum())

    def frequency(self, fieldname: str, text: bytes) -> float:
        total = 0.0
        for leaf in self._snapshot.leaves:
            postings = read_terms(leaf.reader, fieldname, [text])
            total += float(postings.weights[self._allowed(postings.docs + leaf.start)].sum())
        return total
