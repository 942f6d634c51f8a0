"""The JSON API's answers about the maps. Every document and word in them has passed the filter."""

import numpy as np

from hypergeo_whoosh import Map
from hypergeo_whoosh.explorer.documents import card, hit_card
from hypergeo_whoosh.explorer.searching import weighted
from hypergeo_whoosh.explorer.site import Json, MissingError, Visit

_SOUGHT_WORDS = 300  # Of a category. Only a map made very small has more on one node.


def locate(visit: Visit, text: str) -> Json:
    return {"node": visit.atlas.locate(text)}


def related(visit: Visit, word: str) -> Json:
    return {
        "category": visit.atlas.category_of(word),
        "related": weighted(visit.searcher.related(word, visit.filter)),
    }


def node(visit: Visit, number: int, page: slice) -> Json:
    place = _place(visit.atlas.document_map, number)
    docs = visit.atlas.members(number)
    return place | {
        "labels": visit.labels(len(visit.levels))[number],
        "total": len(docs),
        "documents": [card(visit, doc) for doc in docs[page].tolist()],
    }


def region(visit: Visit, level: int, number: int, page: slice) -> Json:
    if level >= len(visit.levels) or not 0 <= number <= visit.levels[level].max():
        raise MissingError("There is no such region.")
    nodes = np.flatnonzero(visit.levels[level] == number)
    # The nodes take turns, the fullest first, each with its most typical documents.
    fullest = nodes[(-visit.counts[nodes]).argsort(kind="stable")][: page.stop]
    members = [visit.atlas.members(node)[: page.stop] for node in fullest]
    turns = np.concatenate([np.arange(len(docs)) for docs in members])
    docs = np.concatenate(members)[turns.argsort(kind="stable")]
    return {
        "nodes": nodes.tolist(),
        "labels": visit.labels(level)[number],
        "total": int(visit.counts[nodes].sum()),
        "documents": [card(visit, doc) for doc in docs[page].tolist()],
    }


def region_around(visit: Visit, node: int, level: int, page: slice) -> Json:
    """A commit can renumber the regions, but it leaves the nodes as they are."""
    _place(visit.atlas.document_map, node)
    level = min(level, len(visit.levels) - 1)
    return region(visit, level, int(visit.levels[level][node]), page)


def category(visit: Visit, number: int, page: slice) -> Json:
    place = _place(visit.atlas.word_map, number)
    found = visit.atlas.category(number)
    # This search only marks the words: the category has its own order.
    marks = visit.searcher.search_text(
        " ".join(found.words[:_SOUGHT_WORDS]), None, set(found.docnums[page]), strength=0
    )
    hits = {hit.docnum: hit for hit in marks}
    cards = [hit_card(visit, hits[d]) if d in hits else card(visit, d) for d in found.docnums[page]]
    return place | {"words": found.words, "total": len(found.docnums), "documents": cards}


def _place(som: Map, number: int) -> Json:
    if number >= len(som.lattice):
        raise MissingError(f"There is no node {number}. They go from 0 to {len(som.lattice) - 1}.")
    return {"number": number, "neighbours": som.lattice.neighbours(number).tolist()}
