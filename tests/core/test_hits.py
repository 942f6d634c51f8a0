"""Sparse and dense sets of hits, against dictionaries."""

from collections import Counter

import numpy as np
import pytest

from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.ranking.hits import NOTHING, Hits, Ranked, reduce, total, union

SIZE = 40_000  # Enough for few entries to be kept sparse.


def random_hits(seed, entries):
    """Scores are small whole numbers, so sums are exact and ties are many."""
    rng = np.random.default_rng(seed)
    docs, scores = rng.integers(SIZE, size=entries), rng.integers(1, 5, entries).astype(float)
    sums = Counter()
    for doc, score in zip(docs.tolist(), scores.tolist(), strict=True):
        sums[doc] += score
    return total(docs, scores, SIZE), sums


def ranked(sums, count):
    return sorted(sums.items(), key=lambda item: (-item[1], item[0]))[:count]


def pairs(docs, scores):
    return list(zip(docs.tolist(), scores.tolist(), strict=True))


@pytest.mark.parametrize("entries", [0, 1, 30, 400, 20_000])
def test_totals_and_their_top_equal_a_dictionarys(entries):
    for count in 1, 10, 70, 10_000, None:
        hits, sums = random_hits(entries, entries)
        assert pairs(*hits.top(count)) == ranked(sums, count)
    everything = np.arange(SIZE)
    assert pairs(hits.docs, hits.scores) == sorted(sums.items())
    assert hits.at(everything).tolist() == [sums[doc] for doc in range(SIZE)]
    assert hits.has(everything).tolist() == [doc in sums for doc in range(SIZE)]


@pytest.mark.parametrize("entries", [30, 3000])
def test_a_union_adds_scores_and_keeps_hits_that_score_nothing(entries):
    (a, first), (b, second) = random_hits(1, entries), random_hits(2, entries)
    both = union([a, NOTHING, b], SIZE)
    assert pairs(both.docs, both.scores) == sorted((first + second).items())
    assert union([a, b.scaled(0)], SIZE).docs.tolist() == sorted({*first, *second})


@pytest.mark.parametrize("entries", [0, 30, 3000])
def test_raising_makes_no_new_hit(entries):
    hits, sums = random_hits(4, entries)
    docs = np.array([*sums][:5] * 2 + [doc for doc in range(9) if doc not in sums] + [SIZE - 1])
    raised = hits.raised(docs, np.ones(len(docs)))
    sums.update(doc for doc in docs.tolist() if doc in sums)
    assert pairs(raised.docs, raised.scores) == sorted(sums.items())


def test_reducing_takes_any_sign():
    hits = reduce(np.maximum, np.array([7, 2, 7]), np.array([-3.0, 0.0, -1.0]))
    assert pairs(hits.docs, hits.scores) == [(2, 0), (7, -1)]


def test_a_ranking_is_also_in_document_order():
    hits = Ranked(np.array([9, 2, 5]), np.array([3.0, 2.0, 1.0]))
    assert pairs(*hits.top(2)) == [(9, 3), (2, 2)]
    assert pairs(hits.docs, hits.scores) == [(2, 2), (5, 1), (9, 3)]


@pytest.mark.parametrize("entries", [30, 20_000])
@pytest.mark.parametrize("step", [2, 97, SIZE])
def test_the_top_is_taken_among_the_allowed(entries, step):
    hits, sums = random_hits(3, entries)
    chosen = np.arange(0, SIZE, step)
    expected = ranked({doc: score for doc, score in sums.items() if doc % step == 0}, 10)
    for allowed in (
        Allowed(SIZE).only(chosen),
        Allowed(SIZE).without(np.setdiff1d(np.arange(SIZE), chosen)),
        Allowed(SIZE, tests=[lambda doc: doc % step == 0]),
    ):
        assert pairs(*allowed.top(hits, 10)) == expected


def test_a_slow_test_is_asked_once_and_only_where_it_matters():
    asked = Counter()
    allowed = Allowed(SIZE, tests=[lambda doc: not asked.update([doc])]).without(np.array([0]))
    hits = Hits.constant(np.arange(SIZE), 1.0)
    for _ in range(2):
        assert allowed.top(hits, 10)[0].tolist() == [*range(1, 11)]
    assert set(asked.values()) == {1}
    assert 0 not in asked
    assert len(asked) < 100
