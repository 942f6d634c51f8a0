"""What the JSON API answers. Every document and word in an answer has passed the filter."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from whoosh import query

from hypergeo_whoosh.errors import HypergeoError
from hypergeo_whoosh.explorer.cards import as_text
from hypergeo_whoosh.explorer.site import Json, Visit
from hypergeo_whoosh.explorer.snippets import snippet

_LIT_HITS = 200  # Past these, hits are too weak to say where on the map a subject lies.
_SOUGHT_WORDS = 300  # Of a category. Only a map made very small has more on one node.
_SHARPNESS = 3  # A hit with half the best score gives an eighth of the light.


class MissingError(HypergeoError):
    """What was asked for does not exist, or the filter hides it: the two look the same."""


def search(visit: Visit, text: str, without: list[str], node: int | None, page: slice) -> Json:
    searcher, text = visit.searcher, visit.atlas.without_hidden_words(text)
    limit = _LIT_HITS if node is not None else max(_LIT_HITS, page.stop)
    results = searcher.search_text(text, limit, visit.filter, without=without)
    related = searcher.expansions(results.q, visit.filter)
    hits = list(results.items())
    listed = (
        hits if node is None else [hit for hit in hits if visit.atlas.nodes_of(hit[:1]) == node]
    )
    relatives = sorted((pair for pairs in related.values() for pair in pairs), key=lambda p: -p[1])
    return {
        "total": len(results) if node is None else len(listed),
        "documents": _scored(visit, listed[page], [(text, 2.0), *relatives]),
        "nodes": _lights(visit, hits[:_LIT_HITS]),
        "related": {typed: _weighted(pairs) for typed, pairs in related.items() if pairs},
    }


def similar(visit: Visit, key: str, page: slice) -> Json:
    docnum = _find(visit, key)
    hits = list(visit.searcher.more_like(docnum, top=page.stop, filter=visit.filter).items())
    return {
        "document": _cards(visit, [docnum])[0],
        "documents": _scored(visit, hits[page]),
        "nodes": _lights(visit, hits),
    }


def locate(visit: Visit, text: str) -> Json:
    return {"node": visit.atlas.locate(visit.atlas.without_hidden_words(text))}


def related(visit: Visit, word: str) -> Json:
    word = visit.atlas.without_hidden_words(word)
    return {
        "category": visit.atlas.category_of(word),
        "related": _weighted(visit.searcher.related(word, visit.filter)),
    }


def node(visit: Visit, number: int, page: slice) -> Json:
    place = _place(visit.atlas.document_map, number)
    docs = visit.atlas.members(number)
    labels = visit.labels()["nodes"][number]
    return place | {"labels": labels, "total": len(docs), "documents": _cards(visit, docs[page])}


def region(visit: Visit, level: int, number: int, page: slice) -> Json:
    if level >= len(visit.levels) or number > visit.levels[level].max():
        raise MissingError(f"There is no region {number} at level {level}.")
    atlas, nodes = visit.atlas, np.flatnonzero(visit.levels[level] == number)
    # The nodes take turns, the fullest first, each with its most typical documents.
    fullest = nodes[(-visit.counts[nodes]).argsort(kind="stable")][: page.stop]
    members = [atlas.members(node)[: page.stop] for node in fullest]
    turns = np.concatenate([np.arange(len(docs)) for docs in members])
    docs = np.concatenate(members)[turns.argsort(kind="stable")]
    total = int(visit.counts[nodes].sum())
    return {"nodes": nodes.tolist(), "total": total, "documents": _cards(visit, docs[page])}


def word_map(visit: Visit) -> Json:
    return visit.memory.recall("word map", lambda: visit.word_map())


def category(visit: Visit, number: int, page: slice) -> Json:
    place = _place(visit.atlas.word_map, number)
    found = visit.atlas.category(number)
    words, docs = found.words, set(found.docnums)
    text = " ".join(words[:_SOUGHT_WORDS])
    results = visit.searcher.search_text(text, page.stop, filter=docs)
    documents = _scored(visit, list(results.items())[page], [(text, 1.0)])
    return place | {"words": words, "total": len(results), "documents": documents}


def _place(som: Any, number: int) -> Json:
    if number >= len(som.lattice):
        raise MissingError(f"There is no node {number}. They go from 0 to {len(som.lattice) - 1}.")
    return {"number": number, "neighbours": som.lattice.neighbours(number).tolist()}


def _find(visit: Visit, key: str) -> int:
    name = visit.site.cards.id_field
    docs: Iterable[int] = []
    if name is None:
        docs = [int(key)] if key.isdecimal() and len(key) < 12 else []
    else:
        try:
            term = visit.searcher.schema[name].to_bytes(key)
        except ValueError:  # Not a number, for a numeric key.
            pass
        else:
            docs = visit.searcher.docs_for_query(query.Term(name, term))
    for docnum in filter(visit.atlas.allows, docs):
        return docnum
    raise MissingError("There is no such document.")


def _weighted(pairs: Iterable[tuple[str, float]]) -> list[Json]:
    return [{"word": word, "weight": weight} for word, weight in pairs]


def _lights(visit: Visit, hits: Sequence[tuple[int, float]]) -> list[Json]:
    nodes = visit.atlas.nodes_of([doc for doc, _ in hits]).tolist()
    shares = defaultdict(list)
    for node, (_, score) in zip(nodes, hits, strict=True):
        if node >= 0:
            shares[node].append((score / (hits[0][1] or 1)) ** _SHARPNESS)
    return [{"node": n, "hits": len(s), "score": round(sum(s), 3)} for n, s in shares.items()]


def _scored(
    visit: Visit, hits: Sequence[tuple[int, float]], words: Iterable[tuple[str, float]] = ()
) -> list[Json]:
    cards = _cards(visit, [doc for doc, _ in hits], words)
    return [card | {"score": round(score, 4)} for card, (_, score) in zip(cards, hits, strict=True)]


def _cards(
    visit: Visit, docs: Iterable[int], words: Iterable[tuple[str, float]] = ()
) -> list[Json]:
    """Present documents. Their snippets look for `words`, which are (text, weight), best first."""
    cards, searcher = visit.site.cards, visit.searcher
    body = visit.atlas.text_field
    field = searcher.schema[body]
    weights = _terms(visit, body, words)
    found = []
    for doc in map(int, docs):
        stored, node = searcher.stored_fields(doc), int(visit.atlas.nodes_of([doc])[0])
        text = as_text(stored.get(body)) if body != cards.title_field else ""
        found.append(
            {
                "id": as_text(stored.get(cards.id_field)) if cards.id_field else str(doc),
                "node": node if node >= 0 else None,
                "title": cards.title(stored, doc),
                "link": cards.address(stored),
                "snippet": snippet(text, field, weights) if text else None,
                "fields": cards.fields(stored),
            }
        )
    return found


def _terms(visit: Visit, name: str, words: Iterable[tuple[str, float]]) -> Mapping[str, float]:
    weights: dict[str, float] = {}
    for text, weight in words:
        for term in visit.searcher.schema[name].process_text(text, mode="query"):
            weights.setdefault(term, weight)
    return weights
