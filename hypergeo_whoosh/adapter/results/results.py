"""Whoosh's `Results` and `Hit`, with passages, and telling nothing of what a filter hides."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from whoosh import classify, query, searching, sorting

from hypergeo_whoosh.adapter.internals.results import add_facet
from hypergeo_whoosh.adapter.query.queries import like
from hypergeo_whoosh.adapter.query.terms import record_matches, typed_and_related
from hypergeo_whoosh.adapter.results.arranging import collapsed, first_sorted, grouped
from hypergeo_whoosh.adapter.results.highlighting import Highlighter
from hypergeo_whoosh.adapter.results.keys import Keys, group_keys, sort_keys
from hypergeo_whoosh.adapter.results.marking import Marker
from hypergeo_whoosh.adapter.results.visible import VisibleReader
from hypergeo_whoosh.core.arrays import Ints
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.ranking.hits import Hits
from hypergeo_whoosh.core.text.excerpts import Passage
from hypergeo_whoosh.errors import HypergeoError


class _Count:
    """What `Results` asks of a collector. A top ten need not pay for the count."""

    def __init__(self, hits: Hits, allowed: Allowed) -> None:
        self.hits, self.allowed = hits, allowed
        self.kept: Ints | None = None  # What is left after collapsing.

    @cached_property
    def passed(self) -> Ints:
        docs = self.hits.docs
        return docs if self.allowed.everything else docs[self.allowed(docs)]

    @property
    def docs(self) -> Ints:
        return self.passed if self.kept is None else self.kept

    def count(self) -> int:
        return len(self.docs)

    def all_ids(self) -> list[int]:
        return self.docs.tolist()

    def computes_count(self) -> bool:
        return True


class Hit(searching.Hit):
    def passage(self, fieldname: str, text: str | None = None) -> Passage:
        """Return the part of a field that best answers the query, or else its opening.

        Give the `text` if the index does not store it.
        """
        marker = self.results.marker(fieldname)
        if text is None and fieldname in self:
            text = self[fieldname]
        elif text is None:
            if not self.searcher.schema[fieldname].stored:
                raise HypergeoError(f"The field {fieldname!r} is not stored. Give its text.")
            text = ""
        return marker.passage(_checked(text))

    def more_like_this(
        self,
        fieldname: str | None = None,
        text: str | None = None,
        top: int | None = 10,
        numterms: Any = None,
        model: Any = None,
        normalize: Any = None,
        filter: Any = None,
    ) -> Results:
        """Find similar documents among those that this hit's search and `filter` both allow."""
        allowed = self.results.collector.allowed
        if filter is not None:
            allowed = _both(allowed, self.searcher.allowed(filter))
        # The search has shown this hit, so `filter` need not allow it too.
        q = like(self.docnum, fieldname, text, top, any_seed=True)
        return self.searcher.search(q, limit=top, filter=allowed)


class Results(searching.Results):
    corrected: str | None = None  # The query's text as it was respelt, if it was.
    respelt: Mapping[str, str] = frozendict()  # Each word that was: {as typed: as searched}.
    filtered_count = 0  # Whoosh counts the hidden matches here, which would tell what they say.

    def __init__(self, searcher: Any, q: query.Query, collector: Any) -> None:
        super().__init__(searcher, q, [], highlighter=Highlighter())
        self.collector = collector  # Besides what Whoosh asks of one, it knows what is `allowed`.
        self._markers: dict[str, Marker] = {}
        self._terms: dict[object, list[Any]] = {}  # Whoosh's highlighter asks for each hit.

    def __getitem__(self, n: int | slice) -> Any:
        if isinstance(n, slice):
            return [self[rank] for rank in range(*n.indices(len(self.top_n)))]
        if n >= len(self.top_n):
            raise IndexError(f"results[{n}]: Results only has {len(self.top_n)} hits")
        score, docnum = self.top_n[n]
        return Hit(self, docnum, n, score)

    def __iter__(self) -> Iterator[Hit]:
        for rank, (score, docnum) in enumerate(self.top_n):
            yield Hit(self, docnum, rank, score)

    def marks(self, fieldname: str, text: str) -> list[tuple[int, int]]:
        """Return the (start, end) of every word in a text that the query matches in a field."""
        return self.marker(fieldname).marks(_checked(text), 0, len(text))

    def marker(self, fieldname: str) -> Marker:
        marker = self._markers.get(fieldname)
        if marker is None or marker.q is not self.q:
            if fieldname not in self.searcher.schema:
                raise HypergeoError(f"There is no field {fieldname!r}.")
            marker = self._markers[fieldname] = Marker(
                self.searcher.snapshot, self.q, fieldname, self.collector.allowed
            )
        return marker

    def query_terms(self, expand: bool = False, fieldname: str | None = None) -> set[Any]:
        """Return the query's terms that some allowed document has."""
        key = id(self.q), expand, fieldname
        if key not in self._terms:
            allowed, terms = self.collector.allowed, super().query_terms(expand, fieldname)
            if expand and not allowed.everything:
                # A hidden word has no relatives, just as an unknown one has none.
                typed, related = typed_and_related(self.searcher.snapshot, self.q, allowed)
                terms &= {*typed, *related, *super().query_terms(False, fieldname)}
            self._terms[key] = [t for t in terms if allowed.everything or t in self._visible]
        return set(self._terms[key])

    def key_terms(
        self,
        fieldname: str,
        docs: int = 10,
        numterms: int = 5,
        model: Any = classify.Bo1Model,
        normalize: bool = True,
    ) -> list[tuple[str, float]]:
        """Return the terms that set the first hits apart from the other allowed documents."""
        if self.collector.allowed is self.searcher.snapshot.live or not self.top_n:
            return super().key_terms(fieldname, docs, numterms, model, normalize)
        expander = classify.Expander(self._visible, fieldname, model=model)
        for _, docnum in self.top_n[:docs]:
            expander.add_document(docnum)
        return expander.expanded_terms(numterms, normalize=normalize)

    @cached_property
    def _visible(self) -> VisibleReader:
        return VisibleReader(self.searcher.snapshot, self.collector.allowed)


class ResultsPage(searching.ResultsPage):
    @property
    def corrected(self) -> str | None:
        return self.results.corrected

    def marks(self, fieldname: str, text: str) -> list[tuple[int, int]]:
        return self.results.marks(fieldname, text)


def collect(
    searcher: Any,
    q: query.Query,
    hits: Hits,
    allowed: Allowed,
    limit: int | None = 10,
    sortedby: Any = None,
    reverse: bool = False,
    groupedby: Any = None,
    collapse: Any = None,
    collapse_limit: int = 1,
    collapse_order: Any = None,
    optimize: bool = True,
    terms: bool = False,
    maptype: Any = None,
    scored: bool = True,
) -> Results:
    """The options are those of Whoosh's `Searcher.collector`. Results are always exact."""
    if limit is not None and limit < 1:
        raise ValueError("limit must be >= 1")
    if searcher.weighting.use_final:
        docs, scores = hits.docs, hits.scores.astype(float)
        for slot in allowed(docs).nonzero()[0].tolist():
            scores[slot] = searcher.weighting.final(searcher, docs.item(slot), scores.item(slot))
        hits = Hits(docs, scores)
    results = Results(searcher, q, _Count(hits, allowed))
    if sortedby or groupedby or collapse or reverse or not scored:
        hits = allowed.of(hits)
        order = sort_keys(searcher, sortedby, hits) if sortedby else Keys.plain(-hits.scores)
        if collapse:
            rank = sort_keys(searcher, collapse_order, hits) if collapse_order else order
            _, groups = group_keys(searcher, sorting.MultiFacet.from_sortedby(collapse), hits)
            kept, results.collapsed_counts = collapsed(groups, rank, collapse_limit)
            hits, order = hits.where(kept), order.where(kept)
            results.collector.kept = hits.docs
        if groupedby:
            for name, facet in sorting.Facets.from_groupedby(groupedby).items():
                pairs = group_keys(searcher, facet, hits)
                add_facet(results, name, grouped(facet.map(maptype), *pairs, hits.docs, order))
        if sortedby:
            first = first_sorted(order.codes, limit, reverse)
            results.top_n = list(zip(order.at(first), hits.docs[first].tolist(), strict=True))
        elif scored:
            # As in Whoosh, grouping or reversing without a sort lifts the limit.
            results.top_n = _items(*hits.top(None if groupedby or reverse else limit))
            results.top_n = results.top_n[::-1] if reverse else results.top_n
        else:
            results.top_n = [(None, doc) for doc in hits.docs.tolist()]
    else:
        results.top_n = _items(*allowed.top(hits, limit))
    if terms:
        record_matches(results, searcher.snapshot)
    return results


def _items(docs: Ints, scores: Any) -> list[tuple[float, int]]:
    return list(zip(scores.tolist(), docs.tolist(), strict=True))


def _checked(text: object) -> str:
    if not isinstance(text, str):
        raise HypergeoError(f"Only a text has passages and marks, not {type(text).__name__}.")
    return text


def _both(one: Allowed, other: Allowed) -> Allowed:
    masks = [each.mask for each in (one, other) if each.mask is not None]
    return Allowed(one.size, masks[0] & masks[-1] if masks else None, [*one.tests, *other.tests])
