"""Which documents have a term: from the caches where they can tell, and else from the postings."""

from collections.abc import Iterable, Iterator

import numpy as np

from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.internals.map_fields import MapField
from hypergeo_whoosh.adapter.internals.postings import read_terms
from hypergeo_whoosh.core.arrays import Ints

type Term = tuple[str, bytes]


def occurrences(snapshot: Snapshot, term: Term, leaves: Iterable[int]) -> Iterator[Ints]:
    """Yield, for some segments, the sorted documents with a term, deleted ones too."""
    name, text = term
    dictionary = snapshot.dictionaries.get(name)
    for index in leaves:
        leaf = snapshot.leaves[index]
        if dictionary:
            docs = dictionary.caches[index].docs(text.decode(errors="replace"))
        elif isinstance(snapshot.schema[name], MapField):
            docs = snapshot.nodes(index).docs(name, text)
        else:
            docs = read_terms(leaf.reader, name, [text]).docs
        if len(docs):
            yield docs.astype(np.intp) + leaf.start
