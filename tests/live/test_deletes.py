"""A delete removes exactly what its query shows with `strength=0`, or is refused."""

import random

import pytest
from whoosh import query

import hypergeo_whoosh as hg
from tests import corpora
from tests.live.common import parse

SEARCHERS = {
    "the writer's": lambda geo: None,
    "plain": lambda geo: geo.ix.searcher(),
    "ours": lambda geo: geo.searcher(),
}
FORMS = ["{} REQUIRE {}", "{} ANDNOT {}", "{} ANDMAYBE {}", "{} NOT {}", "{} OR {}", "{} {}"]
WRAPPERS = [query.Require, query.AndNot, query.AndMaybe, query.Otherwise]
WRAPPERS += [lambda a, b: query.And([a, query.Not(b)]), lambda a, b: query.DisjunctionMax([a, b])]


def deleted_by(geo, q, searcher):
    writer = geo.ix.writer()
    try:
        writer.delete_by_query(q, searcher=searcher)
        return {doc for doc in range(geo.ix.doc_count_all()) if writer.is_deleted(doc)}
    finally:
        writer.cancel()


@pytest.mark.parametrize("searcher", SEARCHERS.values(), ids=SEARCHERS)
def test_every_operator_deletes_what_it_shows_as_typed(geo, searcher):
    rng, words, spared = random.Random(3), corpora.TOPICS["stay"], 0
    geo.pin("hotel", "tram")
    queries = []
    for a, b in [("hotel", "lobby"), *(rng.sample(words, 2) for _ in range(2))]:
        queries += [parse(geo, form.format(a, b)) for form in FORMS]
        queries += [parse(geo, f'"{a}" REQUIRE "{b}"'), parse(geo, f"{a} REQUIRE {b}", strength=0)]
        queries += [wrap(parse(geo, a), parse(geo, b)) for wrap in WRAPPERS]
    with geo.searcher() as s:
        for q in queries:
            shown = s.search(q, strength=0).docs()
            assert deleted_by(geo, q, searcher(geo)) == shown, q
            spared += len(s.search(q).docs() - shown)
    assert spared > 100


@pytest.mark.parametrize("searcher", SEARCHERS.values(), ids=SEARCHERS)
@pytest.mark.parametrize("name", ["dm_node", "wcm"])
def test_a_delete_by_the_maps_is_refused_however_it_is_built(geo, searcher, name):
    term, hotel = query.Term(name, "1"), query.Term("body", "hotel")
    for q in term, query.Not(term), query.AndNot(hotel, term), query.Or([hotel, term]):
        with pytest.raises(hg.HypergeoError, match="maps"):
            deleted_by(geo, q, searcher(geo))


def test_a_plain_searcher_counts_what_it_finds_under_whooshs_own_operators(geo):
    with geo.ix.searcher() as plain, geo.searcher() as s:
        for wanted in corpora.WORDS[::3]:
            for unwanted in corpora.COMMON:
                q = query.AndNot(parse(geo, wanted), query.Term("body", unwanted))
                best = {hit.docnum for hit in s.search(q, limit=2)}
                assert best <= {hit.docnum for hit in plain.search(q, limit=3)}
            q = query.Or([parse(geo, wanted), query.Term("topic", "art")])
            assert len(plain.search(q, limit=3)) == len(s.search(q))
