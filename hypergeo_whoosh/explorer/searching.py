"""The JSON API's answers to searches. Every document and word in them has passed the filter."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from hypergeo_whoosh import Results
from hypergeo_whoosh.errors import HypergeoError
from hypergeo_whoosh.explorer.documents import card, find, hit_card, pieces
from hypergeo_whoosh.explorer.site import Json, Visit
from hypergeo_whoosh.typed import search_typed

_BRIGHT_HITS = 200  # Weaker hits are counted on their nodes, but add no light.
_SHARPNESS = 3  # A hit with half the best score gives an eighth of the light.
_COMPLETIONS = 5


class QueryError(HypergeoError):
    """The query cannot be read."""


@dataclass(frozen=True)
class Asked:
    """A query as a visitor typed it. With `prefix`, its last word is unfinished."""

    text: str
    without: list[str]
    prefix: bool
    typos: bool

    def results(self, visit: Visit, limit: int | None) -> Results:
        options: Json = {"limit": limit, "filter": visit.filter, "without": self.without}
        options |= {"prefix": self.prefix, "typos": self.typos}
        searcher = visit.searcher
        try:
            # A visitor may name only the text fields: `salary:>5000` would read what is not shown.
            return search_typed(
                visit.site.geo, searcher, self.text, fields=searcher.fields, **options
            )[0]
        except HypergeoError as error:
            raise QueryError(error) from error


def search(visit: Visit, asked: Asked, node: int | None, page: slice) -> Json:
    # A node's hits are picked from all: under a narrower filter, a word could be respelt.
    results = asked.results(visit, max(_BRIGHT_HITS, page.stop) if node is None else None)
    ranks = np.arange(results.scored_length())
    if node is not None:
        ranks = ranks[visit.atlas.nodes_of([doc for doc, _ in results.items()]) == node]
    # Spelling the relatives would slow every keystroke, and the word is about to change.
    related = {} if asked.prefix else visit.searcher.expansions(results.q, visit.filter)
    answer = {
        "total": len(results) if node is None else len(ranks),
        "corrected": results.corrected,
        "documents": [hit_card(visit, results[rank]) for rank in ranks[page].tolist()],
        "nodes": _lights(visit, results),
        "related": {typed: weighted(pairs) for typed, pairs in related.items() if pairs},
    }
    return answer | complete(visit, asked.text, _COMPLETIONS) if asked.prefix else answer


def complete(visit: Visit, text: str, limit: int) -> Json:
    return {"completions": visit.searcher.complete(text, limit, visit.filter)}


def similar(visit: Visit, key: str, page: slice) -> Json:
    docnum = find(visit, key)
    results = visit.searcher.more_like(docnum, top=page.stop, filter=visit.filter)
    return {
        "document": card(visit, docnum),
        "documents": [
            card(visit, doc) | {"score": round(score, 4)} for doc, score in [*results.items()][page]
        ],
        "nodes": _lights(visit, results),
    }


def read(visit: Visit, key: str, asked: Asked | None) -> Json:
    """Return a document's whole text, cut around the passage that best answers a query."""
    docnum = find(visit, key)
    name, text = visit.atlas.text_field, visit.text(visit.searcher.stored_fields(docnum))
    about, marks, cuts = card(visit, docnum), [], (0, 0)
    if asked and text:
        results = asked.results(visit, None)
        for rank in (rank for rank, (doc, _) in enumerate(results.items()) if doc == docnum):
            about, marks = hit_card(visit, results[rank]), results.marks(name, text)
            if (passage := results[rank].passage(name, text)).matches:
                cuts = passage.start, passage.end
    parts = {"before": (0, cuts[0]), "passage": cuts, "after": (cuts[1], len(text))}
    return {"document": about} | {part: pieces(text, *span, marks) for part, span in parts.items()}


def weighted(pairs: Iterable[tuple[str, float]]) -> list[Json]:
    return [{"word": word, "weight": weight} for word, weight in pairs]


def _lights(visit: Visit, results: Results) -> list[Json]:
    """Count all hits on their nodes, and say how good the best of them are."""
    counts = np.bincount(visit.atlas.nodes_of(list(results.docs())))
    docs, scores = np.array([*islice(results.items(), _BRIGHT_HITS)]).reshape(-1, 2).T
    shares = (scores.clip(0) / (scores.max(initial=0) or 1)) ** _SHARPNESS
    light = np.bincount(visit.atlas.nodes_of(docs), shares, len(counts)).round(3)
    lit = counts.nonzero()[0]
    rows = zip(lit.tolist(), counts[lit].tolist(), light[lit].tolist(), strict=True)
    return [{"node": node, "hits": hits, "score": score} for node, hits, score in rows]
