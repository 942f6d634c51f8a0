"""A document whose title is what was typed comes first."""

import re
from collections import defaultdict
from functools import partial

import numpy as np

from hypergeo_whoosh.adapter.index.segments import Leaf
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.core.arrays import Ints
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.ranking.hits import Hits, union

_LONGEST = 300  # Characters. A longer text is no title.
_READ = 5000  # Stored titles that may be read to tell apart those with the same terms.
_PIECES = re.compile(r"[\w+#]+")


def titles_first(
    snapshot: Snapshot, hits: Hits, allowed: Allowed, text: str, fields: set[str], add: bool
) -> Hits:
    """Raise the hits with this title above all others. With `add`, they need not be hits yet."""
    found = []
    for name, dictionary in snapshot.dictionaries.items():
        if dictionary.is_title and name in fields and len(text) <= _LONGEST:
            terms = snapshot.analyses[name].indexed(text)
            for leaf, cache in zip(snapshot.leaves, dictionary.caches, strict=True):
                if len(docs := cache.titles.find(terms)):
                    found += _graded(leaf, name, docs, text, terms)
    if not found:
        return hits
    titled = allowed.of(union(found, snapshot.size))
    if not add:
        titled = titled.where(hits.has(titled.docs))
    best = allowed.top(hits, 1)[1]
    return hits.plus(titled.scaled(best.item(0) if len(best) else 1), snapshot.size)


def _graded(leaf: Leaf, name: str, docs: Ints, text: str, terms: set[str]) -> list[Hits]:
    """The terms leave out stop words, order and endings, so a stored title has the last word."""
    found = [docs] if terms else []
    if len(docs) <= _READ and leaf.reader.schema[name].stored:
        read = partial(_by_title, leaf, name, docs)
        titles = read() if len(docs) == 1 else leaf.segment.remember((name, docs.item(0)), read)
        found.append(np.array(titles.get(_plain(text), ()), int))
    return [Hits.constant(each.astype(np.intp) + leaf.start, 1) for each in found if len(each)]


def _by_title(leaf: Leaf, name: str, docs: Ints) -> dict[str, list[int]]:
    titles = defaultdict(list)
    for doc in docs.tolist():
        if title := _plain(str(leaf.reader.stored_fields(doc).get(name) or "")):
            titles[title].append(doc)
    return titles


def _plain(text: str) -> str:
    return " ".join(_PIECES.findall(text.casefold()))
