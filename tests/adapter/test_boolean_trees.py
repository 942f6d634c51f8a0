"""Random Boolean trees on random indexes, against references that look at every document."""

import math
import random
from functools import reduce

import pytest
from whoosh import qparser, query, scoring

import hypergeo_whoosh as hg
from hypergeo_whoosh.adapter.query.queries import Expanded, Word, words_in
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


class Scores(dict):
    """The matches' scores. `weak` is what weak relatives add where something else matches."""

    def __init__(self, matches=(), weak=()):
        super().__init__(matches)
        self.weak = dict(weak)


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
        parts += [getattr(part, "weak", {}) for part in parts]
        sums = {doc: q.boost * sum(part.get(doc, 0) for part in parts) for doc in live}
        return Scores({doc: sums.pop(doc) for doc in docs}, () if both else sums)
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
def test_expanded_trees_match_and_rank_as_the_method_says(seed):
    rng, ix, geo, docs = random_case(seed)
    plain, expanding = parsers(ix, geo.plugin(), seed % 2)
    with ix.searcher() as stock, geo.searcher() as ours:
        live, model = set(stock.reader().all_doc_ids()), ours.snapshot.model
        settings = model.settings

        def impact(tf, damping, firm=True):
            covered, share = (
                bool(tf) * (1 if firm else settings.weak_coverage),
                settings.coverage_share,
            )
            return 2.2 * ((1 - share) * tf / (tf + damping) + share * covered)

        def leaf_scores(q, precise):
            if not isinstance(q, Word) or q.text == "unheard":
                term = q.as_term() if isinstance(q, Word) else q
                return dict(stock.search(term, limit=None).items())
            thesaurus = ours.snapshot.thesauri[q.fieldname]
            forms, relatives = thesaurus.forms(q.text), thesaurus.relatives(q.text)
            weight = model.vocabulary.weights[model.vocabulary.find(q.text, False)[0]]
            share = settings.form_share if len(forms) > 1 else 0
            scores = Scores()
            for doc in live:
                tokens = docs[doc][q.fieldname].split()

                def tf(terms, tokens=tokens):
                    return sum(
                        1 + 2 * math.exp(-i / 10) for i, t in enumerate(tokens) if t in terms
                    )

                size = stock.doc_field_length(doc, q.fieldname)
                damping = 1.2 * (0.25 + 0.75 * size / model.fields[thesaurus.field].passage_size)
                own, typed = tf(forms), tf([q.text])
                related = sum(r.weight * tf(r.forms) for r in relatives)
                strong = [r for r in relatives if r.weight >= settings.strong_weight]
                firm = own or any(tf(r.forms) for r in strong)
                if firm or related >= settings.min_evidence:
                    soft = own + related / (1 + related / (2 if own else 1))
                    score = (1 - share) * impact(soft, damping, firm) + share * impact(
                        typed, damping
                    )
                    (scores if firm or not precise else scores.weak)[doc] = q.boost * weight * score
            return scores

        gained = 0
        for _ in range(30):
            text = random_text(rng)
            q = expanding.parse(text)
            results, expected = ours.search(q), reference(q, leaf_scores, live)
            as_typed = ours.search(plain.parse(text)).docs()
            assert results.docs() == expected.keys()
            assert results.docs() >= as_typed
            gained += len(results) - len(as_typed)
            assert_same(results, expected, 2e-3)
            if any(words_in(q)):  # Else it is Whoosh's alone, whose ANDNOT can lose its place.
                assert_same(stock.search(q), expected, 2e-3)
        assert gained > 100


@pytest.mark.parametrize("seed", range(3))
def test_cached_impacts_equal_those_computed_from_postings(seed, monkeypatch):
    rng, ix, geo, _ = random_case(seed, long=0.05)
    _, parser = parsers(ix, geo.plugin(), True)
    queries = [parser.parse(random_text(rng)) for _ in range(15)]
    with geo.searcher() as searcher:
        expected = [dict(searcher.search(q, limit=None).items()) for q in queries]
    for cache in geo._attachment.store.folder.glob("*.cache"):
        cache.unlink()
    monkeypatch.setattr("hypergeo_whoosh.adapter.index.snapshot.PLACED_IN_SEARCH", 0)
    with pytest.warns(hg.HypergeoWarning, match="update"), hg.attach(ix).searcher() as searcher:
        for q, scores in zip(queries, expected, strict=True):
            assert_same(searcher.search(q), scores, 2e-3)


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
