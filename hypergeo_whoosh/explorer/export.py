"""The page as one file, with all that it shows inside it."""

import os.path
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from hypergeo_whoosh.core.arrays import Ints, best, chunks
from hypergeo_whoosh.core.text.stopwords import ENGLISH
from hypergeo_whoosh.explorer.page import render_page
from hypergeo_whoosh.explorer.site import Json, Site, Visit
from hypergeo_whoosh.facade import Hypergeo

_SIMILAR = 8
_LABEL_WORDS = 20  # Of each node and region: what an offline search can find, besides titles.
_MENTIONS = 250_000  # Of a label word in a document, at some three bytes each.
_FEWEST_MENTIONS = 8  # For each document, however many there are.
_DOCUMENTS = 2000  # Whose words are held at once.


def write_map(
    geo: Hypergeo,
    path: str | os.PathLike[str],
    *,
    filter: Any = None,
    title: str | None = None,
    title_field: str | None = None,
    link: str | None = None,
    shade_by: Iterable[str] | None = None,
    show: Iterable[str] = (),
) -> int:
    """Write a page that works offline, and return how many documents are on it.

    It holds titles, links and label words, and the stored fields named in `shade_by` and `show`.
    `link` is a pattern over stored fields, such as "https://example.org/{id}".
    """
    with Site(geo, title, title_field, link, shade_by, show).visit(filter) as visit:
        overview = visit.overview()
        sheet = overview["map"] | {"labels": visit.labels()}
        page = render_page(overview | {"map": sheet, "contents": _contents(visit)}, live=False)
        Path(path).write_bytes(page)
        return len(visit.atlas.docnums)


def _contents(visit: Visit) -> Json:
    """Documents are numbered afresh, node by node, so a number says nothing of those left out."""
    atlas, cards = visit.atlas, visit.site.cards
    docs = np.concatenate([atlas.members(node) for node in range(len(visit.counts))])
    numbers = {doc: number for number, doc in enumerate(docs.tolist())}
    allowed = None if visit.filter is None and atlas.collection.complete else atlas.docnums
    titles, links, shown, similar = [], [], [], []
    for doc, number in numbers.items():
        stored = visit.searcher.stored_fields(doc)
        titles.append(cards.title(stored, number))
        links.append(cards.address(stored))
        shown += [cards.fields(stored)] if cards.show else []
        results = visit.searcher.more_like(doc, top=_SIMILAR, filter=allowed)
        similar.append([numbers[other] for other, _ in results.items()])

    groupings = *visit.levels, np.arange(len(visit.counts))
    chosen = set().union(*(atlas.label_words(groups, _LABEL_WORDS) for groups in groupings))
    words = np.array(sorted(word for word in chosen if atlas.spelling(word)), int)
    categories = atlas.model.categories
    prefix = os.path.commonprefix([link for link in links if link])  # noqa: RUF071
    return {
        "titles": titles,
        "linkPrefix": prefix,
        "links": [link and link[len(prefix) :] for link in links] if any(links) else [],
        "shown": shown,
        "similar": similar,
        "shadings": {name: visit.shading(name) for name in visit.site.shade_by},
        "wordMap": visit.word_map(words[words < len(categories)]),
        "words": [
            {
                "text": atlas.spelling(word),
                "category": int(categories[word]) if word < len(categories) else None,
                "gaps": np.diff(holders, prepend=0).tolist(),
            }
            for word, holders in zip(words.tolist(), _holders(visit, docs, words), strict=True)
        ],
        "stopWords": sorted(ENGLISH),
    }


def _holders(visit: Visit, docs: Ints, words: Ints) -> list[Ints]:
    """Return where in `docs` each word occurs. In a large file, only where it weighs most."""
    collection = visit.atlas.collection
    quota = max(_FEWEST_MENTIONS, _MENTIONS // max(1, len(docs)))
    blocks = []
    for span in chunks(len(docs), _DOCUMENTS):
        owners, found, weights = collection.contents(docs[span])
        shape = len(docs[span]), collection.model.projector.width
        block = scipy.sparse.csr_array((weights, (owners, found)), shape)[:, words]
        for row in np.split(block.data, block.indptr[1:-1]):
            row[best(row, None)[quota:]] = 0
        block.eliminate_zeros()
        blocks.append(block)
    columns = scipy.sparse.vstack(blocks).tocsc()
    return np.split(columns.indices, columns.indptr[1:-1])[: len(words)]
