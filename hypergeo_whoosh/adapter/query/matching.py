"""Our queries as Whoosh matchers, for a plain searcher or a collector of the user's own."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import chain
from typing import Any

import numpy as np
from whoosh import matching, query, scoring

from hypergeo_whoosh.adapter.index.attachment import Attachment
from hypergeo_whoosh.adapter.index.occurrences import Term, occurrences
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.internals.map_fields import on_the_maps
from hypergeo_whoosh.adapter.internals.queries import index_of
from hypergeo_whoosh.adapter.query.evaluator import Evaluator
from hypergeo_whoosh.adapter.query.revising import Revision
from hypergeo_whoosh.adapter.query.terms import typed_and_related
from hypergeo_whoosh.adapter.query.tree import Seeds, Word, exact, words_in
from hypergeo_whoosh.adapter.query.words import forms_of, stand_ins_of
from hypergeo_whoosh.core.arrays import Floats, Ints
from hypergeo_whoosh.core.ranking.hits import Hits
from hypergeo_whoosh.errors import HypergeoError

_EVALUATIONS_KEPT = 32


def matcher(q: Any, searcher: Any, context: Any) -> matching.Matcher:
    top, word = searcher.get_parent(), next(words_in(q), None)
    if word is None and index_of(top) is None:
        raise HypergeoError("Run this query on a searcher from geo.searcher() or ix.searcher().")
    attachment = word.options.attachment if word else Attachment.of(index_of(top))
    snapshot = attachment.snapshot_of(top.reader())
    if not snapshot.readable:
        if any(isinstance(leaf, Seeds) or on_the_maps(leaf) for leaf in q.leaves()):
            raise HypergeoError("The maps do not cover a writer's buffer. Commit it first.")
        return exact(q.accept(partial(_spelt_out, snapshot))).matcher(searcher, context)
    for leaf in q.leaves():
        if on_the_maps(leaf) and leaf.field() not in top.schema and type(leaf) is not query.Term:
            raise HypergeoError(f"Search for {leaf} on a searcher from geo.searcher().")

    # Whoosh asks segment by segment, in order; the first one's evaluation serves the rest.
    weighting = (context and context.weighting) or top.weighting or scoring.BM25F()
    start = next(offset for each, offset in top.leaf_searchers() if each is searcher)
    known, key = vars(top).setdefault("hypergeo_hits", {}), (id(q), id(weighting))
    if not start or key not in known:
        if len(known) >= _EVALUATIONS_KEPT:
            known.clear()
        # The query and the weighting are kept too, so that their ids stay theirs.
        known[key] = _evaluate(q, top, attachment, weighting), q, weighting
    hits = known[key][0]
    span = slice(*hits.docs.searchsorted([start, start + searcher.doc_count_all()]).tolist())
    return _ArrayMatcher(hits.docs[span] - start, hits.scores[span].astype(float), q, searcher)


def _evaluate(q: Any, top: Any, attachment: Attachment, weighting: Any) -> Hits:
    def evaluate() -> Hits:
        snapshot = top.reader().hypergeo_snapshot
        allowed = getattr(q, "allowed", None) or snapshot.live
        evaluator = Evaluator(top, snapshot, weighting, allowed)
        return allowed.of(evaluator(Revision(evaluator, q).q))

    return attachment.despite_damage(top.reader(), evaluate)


def _spelt_out(snapshot: Snapshot, q: query.Query) -> query.Query:
    return query.Or(forms_of(snapshot, q) + stand_ins_of(snapshot, q)) if isinstance(q, Word) else q


class _ArrayMatcher(matching.Matcher):
    """It claims endless quality, as Whoosh miscounts when a matcher has none to tell."""

    def __init__(self, docs: Ints, scores: Floats, q: query.Query, searcher: Any) -> None:
        self._docs, self._scores, self._q, self._searcher = docs, scores, q, searcher
        self._ids, self._at = docs.data, 0

    def copy(self) -> _ArrayMatcher:
        twin = _ArrayMatcher(self._docs, self._scores, self._q, self._searcher)
        twin._at = self._at
        return twin

    def is_active(self) -> bool:
        return self._at < len(self._ids)

    def reset(self) -> None:
        self._at = 0
        self.__dict__.pop("_typed", None)

    def replace(self, minquality: float = 0) -> matching.Matcher:
        return self if self.is_active() else matching.NullMatcher()

    def id(self) -> int:
        return self._ids[self._at]

    def all_ids(self) -> Iterator[int]:
        return iter(self._ids)

    def score(self) -> float:
        return self._scores.item(self._at)

    weight = score

    def next(self) -> bool:
        self._at += 1
        return True  # Invites a collector of the top few to skip again.

    def skip_to(self, id: int) -> None:
        self._at = bisect_left(self._ids, id, self._at)

    def skip_to_quality(self, minquality: float) -> int:
        if minquality <= 0 or not self.is_active() or self.score() > minquality:
            return 0
        # It stops on its last document at the latest: ANDNOT asks for the id without looking.
        better = self._scores[self._at :] > minquality
        skipped = int(better.argmax()) or len(better) - 1
        self._at += skipped
        return skipped

    def supports_block_quality(self) -> bool:
        return True

    def block_quality(self) -> float:
        return math.inf

    max_quality = block_quality

    def supports(self, astype: str) -> bool:
        return astype == "positions"

    def spans(self) -> list[query.Span]:
        """A span query gets the words as typed, as a phrase does."""
        doc, first = self.id(), "_typed" not in self.__dict__
        typed = self._typed
        if first:  # From here on, pass over the documents that only a relative matches.
            own = [*exact(self._q).matcher(self._searcher, self._searcher.context()).all_ids()]
            kept = np.isin(self._docs, own) | (self._docs <= doc)
            self._docs, self._scores = self._docs[kept], self._scores[kept]
            self._ids = self._docs.data
        if typed.is_active() and typed.id() < doc:
            typed.skip_to(doc)
        # Whoosh cannot do without a span. This one is neither near another, nor before or after.
        return typed.spans() if typed.is_active() and typed.id() == doc else [query.Span(-1, 2**31)]

    @cached_property
    def _typed(self) -> matching.Matcher:
        return exact(self._q).matcher(self._searcher, self._searcher.context(needs_current=True))

    def term_matchers(self) -> Iterator[_TermFollower]:
        reader = self._searcher.reader()
        snapshot = self._searcher.get_parent().reader().hypergeo_snapshot
        own = [index for index, leaf in enumerate(snapshot.leaves) if leaf.reader is reader]
        for term in chain(*typed_and_related(snapshot, self._q, getattr(self._q, "allowed", None))):
            for docs in occurrences(snapshot, term, own):
                yield _TermFollower(self, {*(docs - snapshot.leaves[own[0]].start).tolist()}, term)


class _TermFollower:
    """Tells `terms=True` whether the document that a matcher has reached has one term."""

    def __init__(self, leader: _ArrayMatcher, docs: set[int], term: Term) -> None:
        self._leader, self._docs = leader, docs
        self.id, self.term = leader.id, lambda: term

    def is_active(self) -> bool:
        return self._leader.is_active() and self.id() in self._docs
