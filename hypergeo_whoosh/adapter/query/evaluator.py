"""Evaluate a query tree over all segments at once, with Whoosh's meaning for each operator."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from whoosh import query

from hypergeo_whoosh.adapter import limits
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.query import words
from hypergeo_whoosh.adapter.query.queries import (
    Expanded,
    FreeText,
    MoreLikeThis,
    Word,
    exact,
    words_in,
)
from hypergeo_whoosh.adapter.query.similar import by_words, through_the_map
from hypergeo_whoosh.adapter.query.stock import StockScorer
from hypergeo_whoosh.core.arrays import Ints
from hypergeo_whoosh.core.ranking.hits import NOTHING, Allowed, Hits, reduce, union
from hypergeo_whoosh.core.ranking.routing import with_feedback

_WORDS, _STOCK, _NEGATED, _SIMILAR = range(4)  # The turns of the parts of an AND.


@dataclass
class _Clause:
    """Alternatives: expanded words, which are scored together, and other queries with boosts."""

    precise: bool
    words: list[words.Scored] = field(default_factory=list)
    others: list[tuple[query.Query, float]] = field(default_factory=list)


class Evaluator:
    """Its hits may hold deleted and forbidden documents; `allowed` is for choosing among them.

    `within`, where not None, is the sorted documents that can still matter. `precise` says that
    an AND above asks for strong relatives only.
    """

    def __init__(self, searcher: Any, snapshot: Snapshot, weighting: Any, allowed: Allowed) -> None:
        self.snapshot, self.allowed = snapshot, allowed
        self.stock = StockScorer(searcher, snapshot, weighting)

    def __call__(self, q: query.Query) -> Hits:
        try:
            return self.hits(q, None, False) if self.snapshot.size else NOTHING
        except RecursionError:
            raise limits.too_deep() from None

    def hits(self, q: Any, within: Ints | None, precise: bool) -> Hits:
        kind = type(q)
        if kind is Expanded:
            return self.hits(q.child, within, precise)
        if kind is Word or _is_sum(q):
            return self._any(q, within, precise)
        if kind is query.And and q.subqueries:
            return self._all(q, within, precise)
        if kind is FreeText:
            hits = self.hits(q.child, None, False)
            expanding = self.snapshot.model and any(w.options.strength for w in words_in(q))
            return (
                with_feedback(self.snapshot.collection, hits, self.allowed) if expanding else hits
            )
        if kind is MoreLikeThis:
            allowed = self.allowed if within is None else self.allowed.only(within)
            found = through_the_map(self.snapshot, q, allowed)
            return (by_words(self.snapshot, q, allowed, self) if found is None else found).scaled(
                q.boost
            )
        if kind is query.Not:
            docs = np.arange(self.snapshot.size) if within is None else within
            return Hits.constant(docs[~self.hits(exact(q.query), within, False).has(docs)], 1.0)
        if kind in (query.AndNot, query.AndMaybe, query.Require):
            return self._binary(q, within, precise)
        if kind is query.DisjunctionMax and len(q.subqueries) > 1:
            parts = [self.hits(part, within, precise) for part in q.subqueries]
            docs, scores = (np.concatenate(c) for c in zip(*((p.docs, p.scores) for p in parts)))  # noqa: B905
            return reduce(np.maximum, docs, scores).scaled(q.boost)
        if kind is query.ConstantScoreQuery:
            return Hits.constant(self.hits(q.child, within, precise).docs, q.score)
        if kind in (query.NumericRange, query.DateRange) and q.fieldname in self.snapshot.schema:
            return self.hits(q._compile_query(self.snapshot.reader), within, precise)
        return NOTHING if q is query.NullQuery else self.stock.hits(q, within)

    def _any(self, q: query.Query, within: Ints | None, precise: bool) -> Hits:
        clause = _Clause(precise)
        self._gather(q, 1.0, clause)
        if clause.precise or not clause.words:
            return self._ranked(self._matches(clause, within), clause.words)
        scores = words.score(self.snapshot, clause.words)
        if not clause.others:
            return scores
        return union([scores, self._others(clause, within)], self.snapshot.size)

    def _all(self, q: query.And, within: Ints | None, precise: bool) -> Hits:
        parts = sorted(_conjuncts(q, 1.0), key=lambda part: _turn(part[0]))
        precise = precise or sum(_turn(part) == _WORDS for part, _ in parts) > 1
        found, scored = NOTHING, []
        for turn, (part, boost) in enumerate(parts):
            clause = _Clause(precise)
            self._gather(part, boost, clause)
            hits = self._matches(clause, within)
            scored += clause.words
            if turn:
                docs = found.docs[hits.has(found.docs)]
                hits = Hits(docs, found.at(docs) + hits.at(docs))
            found, within = hits, hits.docs
            if not len(within):
                return NOTHING
        return self._ranked(found, scored)

    def _matches(self, clause: _Clause, within: Ints | None) -> Hits:
        """Return a clause's documents, with its words' scores still to be added."""
        if not clause.words:
            return self._others(clause, within)
        matched = words.matching(self.snapshot, clause.words, clause.precise)
        if not clause.others:
            return matched
        return union([matched, self._others(clause, within)], self.snapshot.size)

    def _ranked(self, found: Hits, scored: list[words.Scored]) -> Hits:
        if not scored:
            return found
        return Hits(found.docs, found.scores + words.score(self.snapshot, scored).at(found.docs))

    def _binary(self, q: Any, within: Ints | None, precise: bool) -> Hits:
        if type(q) is query.AndNot and _turn(q.a) == _SIMILAR:
            return self._all(query.And([q.a, query.Not(q.b)]), within, precise)
        precise = precise or (type(q) is query.Require and _turn(q.a) == _turn(q.b) == _WORDS)
        first = self.hits(q.a, within, precise)
        second = self.hits(exact(q.b) if type(q) is query.AndNot else q.b, first.docs, precise)
        if type(q) is query.AndMaybe:
            return Hits(first.docs, first.scores + second.at(first.docs))
        return first.where(second.has(first.docs) == (type(q) is query.Require))

    def _gather(self, q: Any, boost: float, clause: _Clause) -> None:
        """Flatten nested alternatives into a clause, with their boosts pushed down."""
        kind = type(q)
        if kind is Word:
            if q.options.precise is not None:
                clause.precise = q.options.precise
            if not self.stock.is_bm25:
                clause.others.append((words.as_stock(self.snapshot, q, clause.precise), boost))
            elif word := words.read_word(
                self.snapshot, q, boost * q.boost, self.stock.bm25(q.fieldname)
            ):
                clause.words.append(word)
            else:
                clause.others.append((q.as_term(), boost))
        elif kind is Expanded:
            self._gather(q.child, boost, clause)
        elif _is_sum(q):
            boost *= q.boost if len(q.subqueries) > 1 else 1  # As Whoosh has it.
            for part in q.subqueries:
                self._gather(part, boost, clause)
        else:
            clause.others.append((q, boost))

    def _others(self, clause: _Clause, within: Ints | None) -> Hits:
        parts = [self.hits(q, within, clause.precise).scaled(boost) for q, boost in clause.others]
        return union(parts, self.snapshot.size)


def _is_sum(q: Any) -> bool:
    """Tell whether `q` is an OR that adds its parts up. Whoosh scores its own scaled ones."""
    return type(q) is query.Or and (not q.scale or any(words_in(q)))


def _conjuncts(q: Any, boost: float) -> list[tuple[query.Query, float]]:
    if type(q) is Expanded:
        return _conjuncts(q.child, boost)
    if type(q) is not query.And or not q.subqueries:
        return [(q, boost)]
    boost *= q.boost if len(q.subqueries) > 1 else 1
    return [conjunct for part in q.subqueries for conjunct in _conjuncts(part, boost)]


def _turn(q: query.Query) -> int:
    """When a part of an AND runs: cheap words first, and similarity among all that is left."""
    if type(q) is Word:
        return _WORDS
    if type(q) is query.Not:
        return _NEGATED
    kinds = {type(leaf) for leaf in q.leaves()}
    return _SIMILAR if MoreLikeThis in kinds else _WORDS if Word in kinds else _STOCK
