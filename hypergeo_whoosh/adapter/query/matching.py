"""Our queries as Whoosh matchers, for a plain searcher or a collector of the user's own."""

import math
import sys
import traceback
from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

from whoosh import matching, query, scoring

from hypergeo_whoosh.adapter.index.attachment import Attachment
from hypergeo_whoosh.adapter.index.map_fields import MapField, on_the_maps, with_map_fields
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.query.evaluator import Evaluator
from hypergeo_whoosh.adapter.query.queries import MoreLikeThis, Word, exact, words_in
from hypergeo_whoosh.adapter.query.terms import Term, occurrences, sought, typed_and_related
from hypergeo_whoosh.adapter.query.words import as_stock
from hypergeo_whoosh.core.arrays import Floats, Ints
from hypergeo_whoosh.errors import HypergeoError

_EVALUATIONS_KEPT = 32
_POSITIONAL = "whoosh.query.spans", "whoosh.query.positional"


def snapshot_for(reader: Any, attachment: Attachment) -> Snapshot:
    """Return the snapshot that goes with a top reader, taking it on first use."""
    if not hasattr(reader, "hypergeo_snapshot"):
        snapshot = reader.hypergeo_snapshot = attachment.snapshot(reader)
        snapshot.schema = with_map_fields(snapshot.schema)
    return reader.hypergeo_snapshot


def expanded_terms(word: Word, reader: Any) -> Iterator[tuple[str, str]]:
    terms = sought(snapshot_for(reader, word.options.attachment), word)
    return ((name, text.decode()) for (name, text), _ in terms)


def matcher(q: Any, searcher: Any, context: Any) -> matching.Matcher:
    top, word = searcher.get_parent(), next(words_in(q), None)
    # Whoosh does not tell a part of a query what it is for, and the root may not be ours.
    callers = [frame for frame, _ in traceback.walk_stack(sys._getframe())]
    if any(frame.f_code.co_name == "deletion_docs" for frame in callers):
        return _for_deletion(q, top.schema).matcher(searcher, context)
    if any(frame.f_globals.get("__name__") in _POSITIONAL for frame in callers) and word:
        return exact(q).matcher(searcher, context)  # As in a phrase, words are as typed.
    if word is None and top._ix is None:
        raise HypergeoError("Run this query on a searcher from geo.searcher() or ix.searcher().")
    attachment = word.options.attachment if word else Attachment.of(top._ix)
    snapshot = snapshot_for(top.reader(), attachment)
    if not snapshot.readable:
        if word is None:
            raise HypergeoError("The maps do not cover a writer's buffer. Commit it first.")
        return exact(q.accept(partial(_spelt_out, snapshot))).matcher(searcher, context)
    for leaf in q.leaves():
        if on_the_maps(leaf) and leaf.field() not in top.schema and type(leaf) is not query.Term:
            raise HypergeoError(f"Search for {leaf} on a searcher from geo.searcher().")

    # Whoosh asks segment by segment, in order; the first one's evaluation serves the rest.
    weighting = (context and context.weighting) or top.weighting or scoring.BM25F()
    start = top._offset_for_subsearcher(searcher) if searcher is not top else 0
    known, key = top._field_caches.setdefault(matcher, {}), (id(q), id(weighting))
    if not start or key not in known:
        allowed = getattr(q, "allowed", snapshot.live)  # See `HeldCollector`.
        evaluate = partial(Evaluator(top, snapshot, weighting, allowed), q)
        if len(known) >= _EVALUATIONS_KEPT:
            known.clear()
        # The query and the weighting are kept too, so that their ids stay theirs.
        known[key] = allowed.of(attachment.despite_damage(snapshot, evaluate)), q, weighting
    hits = known[key][0]
    span = slice(*hits.docs.searchsorted([start, start + searcher.doc_count_all()]).tolist())
    return _ArrayMatcher(hits.docs[span] - start, hits.scores[span].astype(float), q, searcher)


def _spelt_out(snapshot: Snapshot, q: query.Query) -> query.Query:
    spelt = as_stock(snapshot, q, True) if isinstance(q, Word) else q
    # Whoosh's DisjunctionMax asks a buffer's postings for a quality that they cannot give.
    return query.Or(spelt.subqueries) if type(spelt) is query.DisjunctionMax else spelt


def _for_deletion(q: query.Query, schema: Any) -> query.Query:
    """A delete never reaches past the words as typed, nor rests on anything that was learnt."""
    for leaf in q.leaves():
        real = on_the_maps(leaf) and leaf.field() in schema
        added = isinstance(schema[leaf.field()], MapField) if real else on_the_maps(leaf)
        if added or isinstance(leaf, MoreLikeThis):
            raise HypergeoError(
                "Deleting by similarity or by the maps is unsafe. Search, and delete by number."
            )
    return exact(q)


class _ArrayMatcher(matching.ListMatcher):
    """It claims endless quality, as Whoosh miscounts when a matcher has none to tell."""

    def __init__(self, docs: Ints, scores: Floats, q: query.Query, searcher: Any) -> None:
        super().__init__(docs.data, scores.data)
        self._docs, self._scores, self._q, self._searcher = docs, scores, q, searcher

    def copy(self) -> _ArrayMatcher:
        twin = _ArrayMatcher(self._docs, self._scores, self._q, self._searcher)
        twin._i = self._i
        return twin

    def next(self) -> bool:
        self._i: int = self._i + 1
        return True  # Invites a collector of the top few to skip again.

    def skip_to(self, id: int) -> None:
        self._i = bisect_left(self._ids, id, self._i)

    def skip_to_quality(self, minquality: float) -> int:
        if minquality <= 0 or not self.is_active() or self.score() > minquality:
            return 0
        better = self._scores[self._i :] > minquality
        skipped = int(better.argmax()) or len(better)
        self._i += skipped
        return skipped

    def supports(self, astype: str) -> bool:
        return False

    def supports_block_quality(self) -> bool:
        return True

    def block_quality(self) -> float:
        return math.inf

    max_quality = block_quality

    def term_matchers(self) -> Iterator[_Follower]:
        reader = self._searcher.reader()
        snapshot = self._searcher.get_parent().reader().hypergeo_snapshot
        own = [index for index, leaf in enumerate(snapshot.leaves) if leaf.reader is reader]
        for term in chain(*typed_and_related(snapshot, self._q)):
            for docs in occurrences(snapshot, term, own):
                yield _Follower(self, {*(docs - snapshot.leaves[own[0]].start).tolist()}, term)


class _Follower:
    """A term, which is active on those of its leader's documents that have it."""

    def __init__(self, leader: _ArrayMatcher, docs: set[int], term: Term) -> None:
        self._leader, self._docs = leader, docs
        self.id, self.term = leader.id, lambda: term

    def is_active(self) -> bool:
        return self._leader.is_active() and self.id() in self._docs
