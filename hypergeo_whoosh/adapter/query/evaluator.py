"""Evaluate a query tree over all segments at once, with Whoosh's meaning for each operator."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from whoosh import query

from hypergeo_whoosh.adapter import limits
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.internals.queries import as_term_ranges
from hypergeo_whoosh.adapter.query.meaning import by_meaning
from hypergeo_whoosh.adapter.query.pins import (
    PhraseTerm,
    phrase_terms,
    phrases_by_word,
    standing_in,
)
from hypergeo_whoosh.adapter.query.similar import by_words, through_the_map
from hypergeo_whoosh.adapter.query.stock import StockScorer
from hypergeo_whoosh.adapter.query.titles import titles_first
from hypergeo_whoosh.adapter.query.tree import Root, Seeds, Word, exact, words_in
from hypergeo_whoosh.adapter.query.words import forms_of, look_up, reach_of, with_relatives
from hypergeo_whoosh.core.arrays import Ints, among
from hypergeo_whoosh.core.model.impacts import BM25
from hypergeo_whoosh.core.ranking import scoring
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.ranking.feedback import with_feedback
from hypergeo_whoosh.core.ranking.hits import NOTHING, Hits, reduce, union
from hypergeo_whoosh.core.ranking.phrases import Phrase

_WORDS, _STOCK, _NEGATED, _SIMILAR = range(4)  # The turns of the parts of an AND.


@dataclass(slots=True)
class _Clause:
    """Alternatives: expanded words, which are scored together, and other queries with boosts."""

    precise: bool
    words: list[scoring.Sought] = field(default_factory=list)
    others: list[tuple[query.Query | Hits, float]] = field(default_factory=list)


class Evaluator:
    """Its hits may hold deleted and forbidden documents; `allowed` is for choosing among them.

    `within`, where not None, is the sorted documents that can still matter. `precise` says that
    an AND above lets only stand-ins match for a word.
    """

    def __init__(self, searcher: Any, snapshot: Snapshot, weighting: Any, allowed: Allowed) -> None:
        self.snapshot, self.allowed = snapshot, allowed
        self.stock = StockScorer(searcher, snapshot, weighting)
        self._fields: set[str] = set()  # Those in which words have been looked up.
        self._phrases: dict[int, tuple[Phrase, ...]] = {}  # Those pinned to each word, by its id.

    def __call__(self, q: query.Query) -> Hits:
        try:
            self._phrases |= phrases_by_word(self.snapshot, q)
            return self.hits(q, None, False) if self.snapshot.size else NOTHING
        except RecursionError:
            raise limits.too_deep() from None

    def hits(self, q: Any, within: Ints | None, precise: bool) -> Hits:
        kind = type(q)
        if isinstance(q, Hits):  # It was evaluated as it was gathered.
            return q
        if isinstance(q, Root):
            return self._root(q, within, precise)
        if kind is Word or _is_sum(q):
            clause = _Clause(precise)
            self._gather(q, 1.0, clause)
            return self._any(clause, within)
        if kind is query.And and q.subqueries:
            return self._all(q, within, precise)
        if isinstance(q, Seeds):
            allowed = self.allowed if within is None else self.allowed.only(within)
            found = through_the_map(self.snapshot, q, self.allowed, allowed)
            found = by_words(self.snapshot, q, allowed, self) if found is None else found
            return found.scaled(q.boost)
        if kind is query.Not:
            docs = np.arange(self.snapshot.size) if within is None else within
            return Hits.constant(docs[~self.hits(exact(q.query), within, False).has(docs)], 1.0)
        if kind in (query.AndNot, query.AndMaybe, query.Require):
            return self._binary(q, within, precise)
        if kind is query.DisjunctionMax and len(q.subqueries) == 1:
            return self.hits(q.subqueries[0], within, precise)
        if kind is query.DisjunctionMax and q.subqueries:
            parts = [self.hits(part, within, precise) for part in q.subqueries]
            docs, scores = (np.concatenate(c) for c in zip(*((p.docs, p.scores) for p in parts)))  # noqa: B905
            return reduce(np.maximum, docs, scores).scaled(q.boost)
        if kind is PhraseTerm:
            found = self.stock.hits(q.term, within)
            return found.where(among(found.docs, q.docs))
        if kind is query.ConstantScoreQuery:
            if (cached := self.stock.cached_docs(q.child)) is not None:
                return Hits.constant(cached, q.score)
            return Hits.constant(self.hits(q.child, within, precise).docs, q.score)
        if kind in (query.NumericRange, query.DateRange) and q.fieldname in self.snapshot.schema:
            return self.hits(as_term_ranges(q, self.snapshot.reader), within, precise)
        if isinstance(q, query.SpanQuery | query.Sequence):
            q = exact(q)
        return NOTHING if q is query.NullQuery else self.stock.hits(q, within)

    def _root(self, q: Root, within: Ints | None, precise: bool) -> Hits:
        """Evaluate what was typed, and then reorder the hits as a whole."""
        snapshot, allowed = self.snapshot, self.allowed
        if not q.free:
            hits = by_meaning(snapshot, q, self.hits(q.child, within, precise), allowed)
            return (
                titles_first(snapshot, hits, allowed, q.typed, self._fields, False)
                if q.typed
                else hits
            )
        clause = _Clause(False)
        self._gather(q.child, 1.0, clause)
        clause.words, count = scoring.as_free_text(clause.words)
        hits = self._any(clause, within)
        if clause.words:
            hits = by_meaning(snapshot, q, hits, allowed)
            hits = with_feedback(snapshot.collection, hits, allowed, count)
        elif clause.others:
            return hits
        return titles_first(snapshot, hits, allowed, q.typed, {*snapshot.fields}, True)

    def _any(self, clause: _Clause, within: Ints | None) -> Hits:
        if not clause.words:
            return self._others(clause, within)
        scores = scoring.score(self.snapshot.collection, clause.words)
        if not clause.others:
            return scores
        return union([scores, self._others(clause, within)], self.snapshot.size)

    def _all(self, q: query.And, within: Ints | None, precise: bool) -> Hits:
        parts = sorted(_conjuncts(q, 1.0), key=lambda part: _turn(part[0]))
        precise = precise or sum(_turn(part) == _WORDS for part, _ in parts) > 1
        found, words = NOTHING, []
        for turn, (part, boost) in enumerate(parts):
            clause = _Clause(precise)
            self._gather(part, boost, clause)
            hits = self._matches(clause, within)
            words += clause.words
            if turn:
                docs = found.docs[hits.has(found.docs)]
                hits = Hits(docs, found.at(docs) + hits.at(docs))
            found, within = hits, hits.docs
            if not len(within):
                return NOTHING
        if not words:
            return found
        # The words are scored together, so that those which meet count for more.
        scores = scoring.score(self.snapshot.collection, words)
        return Hits(found.docs, found.scores + scores.at(found.docs))

    def _matches(self, clause: _Clause, within: Ints | None) -> Hits:
        """Return a clause's documents, with its words' scores still to be added."""
        if not clause.words:
            return self._others(clause, within)
        matched = Hits.constant(scoring.matching(self.snapshot.collection, clause.words))
        if not clause.others:
            return matched
        return union([matched, self._others(clause, within)], self.snapshot.size)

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
            snapshot, allowed, name = self.snapshot, self.allowed, q.fieldname
            reach = reach_of(q.options.precise, clause.precise)
            phrases = self._phrases.get(id(q), ())
            if not self.stock.is_bm25:
                terms = query.DisjunctionMax(
                    [*forms_of(snapshot, q, allowed), *phrase_terms(q, phrases)]
                )
                hits = self.hits(terms, None, False)
                if word := look_up(snapshot, allowed, q, q.boost, reach, BM25(), False):
                    hits = with_relatives(snapshot, hits, word)
                clause.others.append((hits, boost))
            elif word := look_up(
                snapshot, allowed, q, boost * q.boost, reach, self.stock.bm25(name), bool(phrases)
            ):
                if phrases:
                    word = standing_in(snapshot, word, phrases, self.stock.bm25(name))
                clause.words.append(word)
                self._fields.add(name)
            else:
                clause.others.append((q.as_term(), boost))
        elif isinstance(q, Root) and not q.free:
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
    if isinstance(q, Root) and not q.free:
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
    if any(isinstance(leaf, Seeds) for leaf in q.leaves()):
        return _SIMILAR
    return _WORDS if any(words_in(q)) else _STOCK
