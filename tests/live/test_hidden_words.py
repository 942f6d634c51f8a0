"""A word that only hidden or deleted documents hold passes for one that nobody has written."""

import random

import pytest
from whoosh import query, scoring

import hypergeo_whoosh as hg
from tests import corpora
from tests.live.common import add, parse, ranked

SECRET, UNKNOWN = "zanzibar", "quixotry"
HIDDEN = query.Prefix("id", "secret")


@pytest.fixture
def geo(geo):
    rng = random.Random(5)
    docs = [corpora.document(rng, f"secret{n}") for n in range(200)]
    for doc in docs:
        doc["body"] = doc["body"].replace("lagoon", SECRET).replace("coral", f"coral {SECRET}")
    add(geo.ix, docs)
    geo.train()
    with geo.searcher() as s:
        assert s.related(SECRET)
        assert s.search(parse(geo, SECRET)).docs() - s.search(HIDDEN).docs()
    return geo


def answers(geo, s, word, **hiding):
    q, text = parse(geo, f"{word} OR bread"), f"{word} town bread tram museum canvas"
    results = s.search(q, limit=None, terms=True, **hiding)
    return [
        ranked(results),
        sorted(results.matched_terms()),
        results.marks("body", "lagoon coral bread"),
        ranked(s.search(parse(geo, word), **hiding)),
        ranked(s.search(parse(geo, f"{word} coral"), **hiding)),
        ranked(s.search_text(word, **hiding)),
        ranked(s.search_text(text, limit=None, **hiding)),
        ranked(s.more_like(text=word, **hiding)),
        ranked(s.more_like(text=text, **hiding)),
        s.related(word, **hiding),
        s.expansions(q, **hiding)[word],
        s.atlas(**hiding).locate(word),
    ]


@pytest.mark.parametrize("weighting", [scoring.BM25F, scoring.TF_IDF])
def test_under_a_mask_or_a_filter(geo, weighting):
    with geo.searcher(weighting=weighting) as s:
        for hiding in {"mask": HIDDEN}, {"filter": lambda stored: "secret" not in stored["id"]}:
            assert answers(geo, s, SECRET, **hiding) == answers(geo, s, UNKNOWN, **hiding)


@pytest.mark.parametrize("merged", [False, True])
def test_once_its_documents_are_deleted(geo, merged):
    writer = geo.ix.writer()
    writer.delete_by_query(HIDDEN)
    writer.commit(merge=False, optimize=merged)
    with geo.searcher() as s:
        assert answers(geo, s, SECRET) == answers(geo, s, UNKNOWN)
    with hg.attach(geo.ix).searcher() as s:
        assert not s.search_text(SECRET)
