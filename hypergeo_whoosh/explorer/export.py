"""The page as one file, with all that it shows inside it."""

import os.path
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from whoosh.analysis import STOP_WORDS

from hypergeo_whoosh import Hypergeo
from hypergeo_whoosh.explorer.page import render_page
from hypergeo_whoosh.explorer.site import Json, Site, Visit

_SIMILAR = 8
_FEWEST = 3  # Documents that must have a word for the file to hold it.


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
    allowed = None if visit.filter is None else atlas.docnums
    titles, links, shown, similar = [], [], [], []
    for doc, number in numbers.items():
        stored = visit.searcher.stored_fields(doc)
        titles.append(cards.title(stored, number))
        links.append(cards.address(stored))
        shown += [cards.fields(stored)] if cards.show else []
        results = visit.searcher.more_like(doc, top=_SIMILAR, filter=allowed)
        similar.append([numbers[other] for other, _ in results.items()])

    words = [word for word in atlas.words() if word.documents >= _FEWEST]
    found = (visit.searcher.search_text(w.text, None, allowed, strength=0) for w in words)
    holders = (sorted(numbers[doc] for doc in results.docs()) for results in found)
    prefix = os.path.commonprefix([link for link in links if link])  # noqa: RUF071
    return {
        "titles": titles,
        "linkPrefix": prefix,
        "links": [link and link[len(prefix) :] for link in links] if any(links) else [],
        "shown": shown,
        "similar": similar,
        "shadings": {name: visit.shading(name) for name in visit.site.shade_by},
        "wordMap": visit.word_map(_FEWEST),
        "words": [
            {
                "text": word.text,
                "category": word.category,
                "gaps": np.diff(docs, prepend=0).tolist(),
            }
            for word, docs in zip(words, holders, strict=True)
        ],
        "stopWords": sorted(STOP_WORDS),
    }
