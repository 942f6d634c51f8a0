"""Whoosh's own leaf queries, with Whoosh's own scores, from arrays where that is possible."""

import math
import re
from collections import Counter
from functools import cache, partial
from typing import Any

import numpy as np
from whoosh import query, scoring

from hypergeo_whoosh.adapter.index.segments import Leaf
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.internals.map_fields import MapField
from hypergeo_whoosh.adapter.internals.postings import read_field, read_lexicon, read_terms
from hypergeo_whoosh.adapter.internals.queries import (
    fixed_prefix,
    formula_of,
    length_share,
    pattern_of,
    terms_of,
)
from hypergeo_whoosh.core.arrays import Floats, Ints, among
from hypergeo_whoosh.core.model.impacts import BM25
from hypergeo_whoosh.core.ranking.hits import NOTHING, Hits, distinct, reduce
from hypergeo_whoosh.core.text.passages import Postings

_FEW = 400  # With no more candidates than this, skipping to them beats reading all postings.
_PATTERNS = query.Wildcard, query.Regex
_MULTI_TERMS = *_PATTERNS, query.Prefix, query.TermRange, query.FuzzyTerm, query.Variations


class StockScorer:
    """`within`, if given, is the sorted documents that matter; others may be returned too."""

    def __init__(self, searcher: Any, snapshot: Snapshot, weighting: Any) -> None:
        self.searcher, self.snapshot, self.weighting = searcher, snapshot, weighting
        self._bm25: dict[str, BM25] = {}
        kind = type(weighting)
        self.is_bm25 = kind.scorer is scoring.BM25F.scorer and kind.idf is scoring.BM25F.idf

    def bm25(self, fieldname: str) -> BM25:
        if (known := self._bm25.get(fieldname)) is None:
            known = BM25(self.weighting.K1, length_share(self.weighting, fieldname))
            self._bm25[fieldname] = known
        return known

    def hits(self, q: query.Query, within: Ints | None) -> Hits:
        kind, schema = type(q), self.snapshot.schema
        if kind is query.Every and q.fieldname is None:
            return Hits.constant(
                np.arange(self.snapshot.size) if within is None else within, q.boost
            )
        fieldname = getattr(q, "fieldname", None)
        if (
            self.snapshot.readable
            and fieldname
            and fieldname in schema
            and schema[fieldname].indexed
        ):
            field = schema[fieldname]
            if isinstance(field, MapField):
                if kind is query.Term:
                    return self._joined(partial(self._on_node, q))
            elif kind is query.Every:
                return self._joined(partial(self._filled, q))
            elif kind is query.Term and not q.minquality:
                return self._term(q, within)
            elif self.is_bm25 and kind is query.Phrase and q.slop == 1 and len(q.words) > 1:
                if field.supports("positions") and not field.self_parsing():
                    return self._phrase(q, within)
            elif self.is_bm25 and kind in _MULTI_TERMS and q.boost == 1 and not _is_every(q):
                # The forks differ in how they apply a boost here, so that is left to them.
                return self._multi_term(q, within)
        return self._joined(partial(self._matched, q, within))

    def cached_docs(self, q: Any) -> Ints | None:
        """Return a wildcard's documents with no scores, if the caches have its field."""
        if type(q) not in _PATTERNS or not (known := self.snapshot.dictionaries.get(q.fieldname)):
            return None
        parts = [NOTHING.docs]
        for leaf, cached in zip(self.snapshot.leaves, known.caches, strict=True):
            if found := [cached.docs(term.decode()) for term in self._terms(q, leaf)]:
                parts.append(distinct(np.concatenate(found, dtype=np.intp), leaf.size) + leaf.start)
        return np.concatenate(parts)

    def _joined(self, hits_in: Any) -> Hits:
        leaves = self.snapshot.leaves
        if len(leaves) == 1:
            hits = hits_in(0)
            return Hits(hits.docs.astype(np.intp), hits.scores)
        parts = [hits_in(index) for index in range(len(leaves))]
        docs = [part.docs + leaf.start for part, leaf in zip(parts, leaves, strict=True)]
        return Hits(np.concatenate(docs), np.concatenate([part.scores for part in parts]))

    def _on_node(self, q: query.Term, index: int) -> Hits:
        text = q.text if isinstance(q.text, bytes) else str(q.text)
        return Hits.constant(self.snapshot.nodes(index).docs(q.fieldname, text), q.boost)

    def _filled(self, q: query.Every, index: int) -> Hits:
        leaf = self.snapshot.leaves[index]

        def read() -> Ints:
            if self.snapshot.schema[q.fieldname].scorable:
                return leaf.lengths(q.fieldname).nonzero()[0]
            docs = [postings.docs for postings in read_field(leaf.reader, q.fieldname)]
            return distinct(np.concatenate(docs), leaf.size)

        return Hits.constant(leaf.segment.remember(("every", q.fieldname), read), q.boost)

    def _term(self, q: query.Term, within: Ints | None) -> Hits:
        field = self.snapshot.schema[q.fieldname]
        try:
            term = field.to_bytes(q.text)
        except ValueError:
            return NOTHING
        leaves = self.snapshot.leaves
        found = [self._read(leaf, q.fieldname, [term], within) for leaf in leaves]
        idf = self._idf(sum(int(postings.frequencies[0]) for postings in found))

        def hits_in(index: int) -> Hits:
            postings = found[index]
            if not self.is_bm25:
                return self._weighted(
                    query.Term(q.fieldname, q.text), term, postings, within, index
                )
            return Hits(postings.docs, self._scores(leaves[index], q.fieldname, postings, idf))

        return self._joined(hits_in).scaled(q.boost)

    def _weighted(
        self, q: query.Term, term: bytes, postings: Postings, within: Ints | None, index: int
    ) -> Hits:
        """Score a term under any weighting. Most ask only for a posting's weight and length."""
        if not len(postings.docs):
            return NOTHING
        searcher, leaf = self.searcher.leaf_searchers()[index][0], self.snapshot.leaves[index]
        scorer = self.weighting.scorer(searcher, q.fieldname, term, qf=1)
        if not (formula := formula_of(scorer)):
            return self._matched(q, within, index)
        lengths = leaf.lengths(q.fieldname).take(postings.docs)
        scores = map(cache(formula), postings.weights.tolist(), lengths.tolist(), strict=True)
        return Hits(postings.docs, np.fromiter(scores, float, len(lengths)))

    def _multi_term(self, q: Any, within: Ints | None) -> Hits:
        leaves, frequencies = self.snapshot.leaves, Counter[bytes]()
        terms = [self._terms(q, leaf) for leaf in leaves]
        found = [self._read(leaf, q.fieldname, t, within) for leaf, t in zip(leaves, terms)]  # noqa: B905
        for of_leaf, postings in zip(terms, found, strict=True):
            frequencies.update(dict(zip(of_leaf, postings.frequencies.tolist(), strict=True)))

        def hits_in(index: int) -> Hits:
            leaf, postings, count = leaves[index], found[index], len(terms[index])
            # Whoosh drops the scores only where it happens to choose its array matcher.
            tree = count <= 2 or (count < query.Or.TOO_MANY_CLAUSES and leaf.size > 5000)
            if q.constantscore and not tree:
                return Hits.constant(distinct(postings.docs, leaf.size), 1.0)
            idf = np.repeat(
                [self._idf(frequencies[t]) for t in terms[index]], np.diff(postings.starts)
            )
            return reduce(np.add, postings.docs, self._scores(leaf, q.fieldname, postings, idf))

        return self._joined(hits_in)

    def _terms(self, q: Any, leaf: Leaf) -> list[bytes]:
        if type(q) in _PATTERNS and not fixed_prefix(q):
            # With no prefix to seek to, Whoosh would decode the whole term dictionary each time.
            read = partial(read_lexicon, leaf.reader, q.fieldname)
            lexicon = leaf.segment.remember(("lexicon", q.fieldname), read)
            literals = (
                re.split(r"[*?]", q.text.partition("[")[0]) if type(q) is query.Wildcard else [""]
            )
            needle = max(literals, key=len)
            likely = [term for term in lexicon if needle in term]
            return [term.encode() for term in filter(pattern_of(q).match, likely) if term]
        return [t if isinstance(t, bytes) else t.encode() for t in terms_of(q, leaf.reader) if t]

    def _phrase(self, q: query.Phrase, within: Ints | None) -> Hits:
        frequencies = [self.searcher.doc_frequency(q.fieldname, word) for word in q.words]
        rarest_first = sorted(range(len(q.words)), key=frequencies.__getitem__)

        def hits_in(index: int) -> Hits:
            leaf = self.snapshot.leaves[index]
            docs = (
                leaf.local(within)
                if within is not None and len(within) <= min(frequencies)
                else None
            )
            starts, parts = None, []
            for place in rarest_first:
                found = read_terms(
                    leaf.reader, q.fieldname, [q.words[place]], positions=True, within=docs
                )
                if not len(found.docs):
                    return NOTHING
                # Where the phrase would start, with the document in the upper half.
                implied = (found.docs.astype(np.int64) << 32).repeat(found.counts)
                implied += found.positions + (len(q.words) - place)
                starts = (
                    np.sort(implied) if starts is None else starts[among(starts, np.sort(implied))]
                )
                docs = distinct(starts >> 32, leaf.size)
                idf = self._idf(frequencies[place])
                parts.append(Hits(found.docs, self._scores(leaf, q.fieldname, found, idf)))
            assert docs is not None
            return Hits(docs, np.sum([part.at(docs) for part in parts], axis=0))

        return self._joined(hits_in).scaled(q.boost)

    def _matched(self, q: query.Query, within: Ints | None, index: int) -> Hits:
        """Run any other query through its own matcher."""
        searcher, _ = self.searcher.leaf_searchers()[index]
        matcher = q.matcher(searcher, searcher.context(weighting=self.weighting))
        docs, scores = [], []
        if within is not None and len(within) <= _FEW:
            for doc in self.snapshot.leaves[index].local(within).tolist():
                if matcher.is_active() and matcher.id() < doc:
                    matcher.skip_to(doc)
                if matcher.is_active() and matcher.id() == doc:
                    docs.append(doc)
                    scores.append(matcher.score())
        else:
            while matcher.is_active():
                docs.append(matcher.id())
                scores.append(matcher.score())
                matcher.next()
        return reduce(np.maximum, np.array(docs, int), np.array(scores, float))

    def _read(
        self, leaf: Leaf, fieldname: str, terms: list[bytes], within: Ints | None
    ) -> Postings:
        read = partial(read_terms, leaf.reader, fieldname, terms)
        if len(terms) == 1 and not self.snapshot.schema[fieldname].scorable:
            return leaf.segment.remember((fieldname, terms[0]), read)  # Filters come again.
        return read(
            within=leaf.local(within) if within is not None and len(within) <= _FEW else None
        )

    def _idf(self, frequency: int) -> float:
        return math.log(self.snapshot.size / (frequency + 1)) + 1

    def _scores(
        self, leaf: Leaf, fieldname: str, postings: Postings, idf: Floats | float
    ) -> Floats:
        weights = postings.weights.astype(float)
        if not self.snapshot.schema[fieldname].scorable or not len(weights):
            return weights
        bm25, lengths = self.bm25(fieldname), leaf.lengths(fieldname).take(postings.docs)
        damping = bm25.damping(lengths, self.searcher.avg_field_length(fieldname))
        return idf * (bm25.k1 + 1) * weights / (weights + damping)


def _is_every(q: query.Query) -> bool:
    return getattr(q, "text", None) in ("", "*", ".*")
