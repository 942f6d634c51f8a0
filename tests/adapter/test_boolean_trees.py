"""Random Boolean trees on random indexes, against references that look at every document."""

import random
from functools import reduce

import pytest
from whoosh import qparser, query, scoring

import hypergeo_whoosh as hg
from hypergeo_whoosh.adapter.query.queries import Expanded
from hypergeo_whoosh.adapter.query.tree import Word, words_in
from hypergeo_whoosh.core.model.relatives import Grade
from tests import corpora


def random_text(rng, depth=0):
    word = rng.choice([*corpora.WORDS, "unheard"])
    if depth > 2 or (depth and rng.random() < 0.45):
        other = rng.choice(corpora.WORDS)
        special = [
            f"{word}^{rng.choice([0.5, 3])}",
            f'"{word} {other}"',
            f'"{word} {other}"~3',
            f"{word[:2]}*",
            f"{word[: rng.randint(1, 3)]}*^2",
            f"*{word[1:3]}*",
            f"title:{word}",
            f"topic:{rng.choice(list(corpora.TOPICS))}",
            f"year:[2002 TO {rng.randint(2003, 2008)}]",
        ]
        return word if rng.random() < 0.65 else rng.choice(special)
    a, b = random_text(rng, depth + 1), random_text(rng, depth + 1)
    forms = ["({} OR {})"] * 3 + ["({} AND {})"] * 2
    forms += ["({} OR {})^2", "({} AND NOT {})", "({} ANDNOT {})", "({} ANDMAYBE {})"]
    return rng.choice(forms).format(a, b)


def random_case(seed, **options):
    rng = random.Random(seed)
    ix, docs = corpora.build(rng, 120, rng.randint(1, 4), rng.choice([0, 15]), **options)
    geo = hg.attach(ix, strict=True)
    geo.train()
    return rng, ix, geo, docs


def parsers(ix, plugin, multifield):
    make = qparser.MultifieldParser if multifield else qparser.QueryParser
    plain, ours = (make(["title", "body"] if multifield else "body", ix.schema) for _ in "12")
    ours.add_plugin(plugin)
    return plain, ours


def reference(q, leaf_scores, live, precise=False):
    """Return {docnum: score} by the textbook meaning of each operator."""

    def of(part, precise=precise):
        return reference(part, leaf_scores, live, precise)

    if isinstance(q, Expanded):
        return of(q.child)
    if type(q) is query.Not:
        return dict.fromkeys(live - of(q.query).keys(), 1.0)
    if type(q) is query.AndNot:
        excluded = of(q.b)
        return {doc: score for doc, score in of(q.a).items() if doc not in excluded}
    if type(q) is query.AndMaybe:
        extra = of(q.b)
        return {doc: score + extra.get(doc, 0) for doc, score in of(q.a).items()}
    if type(q) in (query.And, query.Or):
        both = type(q) is query.And
        precise = precise or (both and sum(any(words_in(part)) for part in q) > 1)
        parts = [of(part, precise) for part in q]
        docs = reduce(set.intersection if both else set.union, map(set, parts))
        return {doc: q.boost * sum(part.get(doc, 0) for part in parts) for doc in docs}
    return leaf_scores(q, precise)


def assert_same(results, expected, tolerance=1e-5):
    assert results.docs() == expected.keys()
    assert len(results) == len(expected)
    scores = [hit.score for hit in results]
    best = sorted(expected.values(), reverse=True)[:10]
    assert scores == pytest.approx(best, rel=tolerance, abs=tolerance)
    assert scores == pytest.approx([expected[h.docnum] for h in results], tolerance, tolerance)


@pytest.mark.parametrize("seed", range(6))
def test_with_expansion_off_results_are_whooshs(seed):
    rng, ix, geo, _ = random_case(seed)
    plain, off = parsers(ix, geo.plugin(strength=0), seed % 2)
    with ix.searcher() as stock, geo.searcher() as ours:
        live = set(stock.reader().all_doc_ids())

        def leaf_scores(q, _):
            return dict(stock.search(q, limit=None).items())

        for _ in range(40):
            text = random_text(rng)
            assert off.parse(text) == plain.parse(text)
            results = ours.search(off.parse(text))
            assert_same(results, reference(plain.parse(text), leaf_scores, live))
            if "NOT" not in text:  # Whoosh's negating matchers can lose their place.
                assert results.docs() == stock.search(plain.parse(text), limit=None).docs()


@pytest.mark.parametrize("seed", range(6))
def test_expanded_trees_match_as_the_method_says(seed):
    rng, ix, geo, docs = random_case(seed, long=0.05 * (seed > 3))
    plain, expanding = parsers(ix, geo.plugin(), seed % 2)
    with ix.searcher() as stock, geo.searcher() as ours:
        live = set(stock.reader().all_doc_ids())

        def leaf_docs(q, grade):
            thesaurus = ours.snapshot.thesauri[q.fieldname]
            terms = {*thesaurus.forms(q.text)}
            terms.update(*(r.forms for r in thesaurus.relatives(q.text) if r.grade <= grade))
            return {doc: 1 for doc in live if terms & {*docs[doc][q.fieldname].split()}}

        def matches(q, loosest):
            def leaf_scores(leaf, precise):
                if not isinstance(leaf, Word):
                    return dict(stock.search(leaf, limit=None).items())
                return leaf_docs(leaf, Grade.STAND_IN if precise else loosest)

            return reference(q, leaf_scores, live).keys()

        gained = 0
        for _ in range(30):
            text = random_text(rng)
            q = expanding.parse(text)
            results, as_typed = ours.search(q), ours.search(plain.parse(text)).docs()
            # A relative that weighs little must occur several times to make a hit.
            assert as_typed <= matches(q, Grade.STAND_IN) <= results.docs()
            assert results.docs() <= matches(q, Grade.RELATIVE)
            gained += len(results) - len(as_typed)
            if any(words_in(q)):  # Else it is Whoosh's alone, whose ANDNOT can lose its place.
                assert_same(stock.search(q), dict(ours.search(q, limit=None).items()))
        assert gained > 50


@pytest.mark.parametrize("seed", range(3))
def test_scores_do_not_depend_on_how_the_index_is_cut_into_segments(seed):
    rng = random.Random(seed)
    ix, _ = corpora.build(rng, 120, 4, long=0.1)
    geo = hg.attach(ix, strict=True)
    geo.train()
    geo.pin("hotel", "tram")
    _, parser = parsers(ix, geo.plugin(), True)
    texts = [" OR ".join(rng.sample(corpora.WORDS, 3)) for _ in range(15)] + ["hotel town"]

    def scores():
        with geo.searcher() as s:
            found = (s.search(parser.parse(text), limit=None) for text in texts)
            return [{hit["id"]: hit.score for hit in results} for results in found]

    before = scores()
    ix.optimize()
    for now, then in zip(scores(), before, strict=True):
        assert now == pytest.approx(then, rel=0.03)


@pytest.mark.parametrize("weighting", [scoring.BM25F(B=0.2, K1=2), scoring.TF_IDF()])
def test_other_weightings_lose_no_match_and_still_expand(weighting):
    rng, ix, geo, _ = random_case(1)
    plain, parser = parsers(ix, geo.plugin(), False)
    with geo.searcher(weighting=weighting) as ours, geo.searcher() as usual:
        for _ in range(20):
            text = random_text(rng)
            found = ours.search(parser.parse(text)).docs()
            assert found >= usual.search(parser.parse(text)).docs()
            assert found >= ours.search(plain.parse(text)).docs()


def by_position(searcher, fieldname, text, matcher):
    return 1 / (1 + matcher.value_as("positions")[0])


@pytest.mark.parametrize(
    "weighting",
    [scoring.TF_IDF(), scoring.PL2(), scoring.Frequency(), scoring.FunctionWeighting(by_position)],
)
def test_under_another_weighting_a_word_scores_as_in_whoosh_and_its_relatives_less(weighting):
    _, ix, geo, _ = random_case(2)
    geo.pin("hostel", "tram")
    plain, parser = parsers(ix, geo.plugin(), False)
    with geo.searcher(weighting=weighting) as ours, ix.searcher(weighting=weighting) as stock:
        expected = dict(stock.search(plain.parse("hostel"), limit=None).items())
        found = dict(ours.search(parser.parse("hostel"), limit=None).items())
        assert {doc: found.pop(doc) for doc in expected} == pytest.approx(expected)
        assert found.keys() >= stock.search(plain.parse("tram")).docs() - expected.keys() != set()
        assert max(found.values()) < min(expected.values())
