"""Paging, sorting, facets, collapsing, matched terms and highlights, beside Whoosh's collectors."""

import random
import re
from collections import Counter
from datetime import datetime, timedelta

import pytest
from whoosh import analysis, collectors, columns, fields, highlight, query, scoring, sorting

import hypergeo_whoosh as hg
from tests import corpora
from tests.indexes import as_typed, build, docnums, parse, topical, trained

TEXT = "hostel OR tram OR beaches"
DAY = datetime(2020, 1, 1)


def make_index(segments):
    rng = random.Random(segments)
    schema = fields.Schema(
        body=fields.TEXT(stored=True, chars=True),
        topic=fields.ID(stored=True),
        shelf=fields.ID(),
        tags=fields.KEYWORD(stored=True),
        vectored=fields.KEYWORD(vector=True),
        name=fields.ID(sortable=True),
        ref=fields.ID(sortable=columns.RefBytesColumn()),
        year=fields.NUMERIC(),
        stars=fields.NUMERIC(sortable=True),
        small=fields.NUMERIC(bits=8, signed=False, sortable=True),
        day=fields.DATETIME(sortable=True),
        open=fields.BOOLEAN(),
        path=fields.STORED(),
    )
    docs = []
    for number, (text, topic) in enumerate(zip(*topical(240), strict=True)):
        doc = {"body": text, "topic": topic, "day": DAY + timedelta(rng.randrange(90))}
        doc |= {"path": [rng.choice("abc"), rng.choice("abc")], "ref": rng.choice("xyz")}
        doc |= {"vectored": " ".join(rng.sample("pqrs", 2))}
        optional = {
            "shelf": str(rng.randrange(12)),
            "tags": " ".join(rng.sample("abcde", rng.randint(1, 3))),
            "name": rng.choice(corpora.WORDS),
            "year": rng.randrange(2000, 2010),
            "stars": rng.randint(-2, 3),
            "small": rng.randrange(200),
            "open": rng.random() < 0.5,
        }
        # The middle third has none of them, so that a whole segment lacks their columns.
        given = [name for name in optional if rng.random() < 0.85 and not 80 <= number < 160]
        docs.append(doc | {name: optional[name] for name in given})
    ix = build(schema, docs, segments)
    writer = ix.writer()
    for docnum in rng.sample(range(240), 20):
        writer.delete_document(docnum)
    writer.commit(merge=False)
    geo = hg.attach(ix, strict=True)
    geo.train()
    return geo


@pytest.fixture(scope="module", params=[1, 3], ids=["one segment", "three segments"])
def geo(request):
    return make_index(request.param)


@pytest.fixture
def s(geo):
    with geo.searcher() as searcher:
        yield searcher


@pytest.fixture
def plain(geo):
    with geo.ix.searcher() as searcher:
        yield searcher


@pytest.fixture
def q(geo):
    return parse(geo, TEXT)


def by_whoosh(searcher, q, **options):
    """Collect with Whoosh's own collectors, which on our searcher see the added fields too."""
    collector = searcher.collector(**options)
    searcher.search_with_collector(q, collector)
    return collector.results()


Field = sorting.FieldFacet
BY_QUERY = {"rail": query.Term("topic", "rail"), "a": query.Term("tags", "a")}
FIELDS = ["topic", "shelf", "tags", "name", "ref", "year", "stars", "small", "day", "open"]
ADDED = ["dm_node", "wcm"]
FACETS = {name: name for name in FIELDS + ADDED} | {
    "pair": sorting.MultiFacet(["topic", "stars"]),
    "stored": sorting.StoredFieldFacet("topic"),
    "function": sorting.FunctionFacet(lambda _, docnum: docnum % 7),
    "translated": sorting.TranslateFacet(lambda day: day % 5, Field("day")),
    "queries": sorting.QueryFacet(BY_QUERY, other="other"),
}
REVERSED = ["topic", "shelf", "year", "stars", "day", "ref", *ADDED]
ORDERS = FACETS | {f"-{name}": Field(name, reverse=True) for name in REVERSED}
ORDERS |= {
    "score": sorting.ScoreFacet(),
    "then score": ["topic", sorting.ScoreFacet()],
    "three": ["open", Field("day", reverse=True), "name"],
    "stored lists": sorting.StoredFieldFacet("path"),
}
GROUPS = FACETS | {f"each {n}": Field(n, allow_overlap=True) for n in ("tags", "vectored", *ADDED)}
GROUPS |= {
    "-ref": Field("ref", reverse=True),
    "each year": Field("year", allow_overlap=True),
    "each stored": sorting.StoredFieldFacet("path", allow_overlap=True, split_fn=set),
    "each query": sorting.QueryFacet(BY_QUERY, allow_overlap=True),
    "ranges": sorting.RangeFacet("year", 2000, 2008, 3),
    "dates": sorting.DateRangeFacet("day", DAY, DAY + timedelta(60), timedelta(20)),
    "several": ["topic", "dm_node"],
    "named": {"when": Field("year", maptype=sorting.Count), "what": Field("topic")},
}


@pytest.mark.parametrize("order", ORDERS)
def test_sorting_equals_whooshs(s, q, order):
    for options in {}, {"reverse": True}, {"limit": None}, {"limit": 50, "reverse": True}:
        expected = by_whoosh(s, q, sortedby=ORDERS[order], **options)
        results = s.search(q, sortedby=ORDERS[order], **options)
        assert results.top_n == expected.top_n
        assert len(results) == len(expected)


@pytest.mark.parametrize("facet", GROUPS)
def test_facets_equal_whooshs(s, q, facet):
    maptypes = None, sorting.Count, sorting.Best, sorting.UnorderedList
    for options in [{"maptype": kind} for kind in maptypes] + [{"sortedby": "day"}]:
        expected = by_whoosh(s, q, groupedby=GROUPS[facet], **options)
        results = s.search(q, groupedby=GROUPS[facet], **options)
        assert results.facet_names() == expected.facet_names()
        for name in expected.facet_names():
            assert results.groups(name) == expected.groups(name)
        assert results.top_n == expected.top_n


@pytest.mark.parametrize("name", ["stars", "shelf", "name"])
def test_a_reversed_facet_names_its_groups_rightly_although_whoosh_does_not(s, q, name):
    expected = s.search(q, groupedby=name).groups()
    assert s.search(q, groupedby=Field(name, reverse=True)).groups() == expected


def test_documents_without_a_date_are_a_group_of_their_own():
    schema = fields.Schema(body=fields.TEXT(), day=fields.DATETIME(sortable=True))
    with trained(schema, [{"body": "hotel", "day": DAY}, "hotel"]).searcher() as s:
        assert s.search(query.Every(), groupedby="day").groups() == {DAY: [0], None: [1]}


def test_sorting_follows_commits():
    schema = fields.Schema(body=fields.TEXT(), name=fields.ID(sortable=True), shelf=fields.ID())
    geo = trained(schema, [{"body": "hotel", "name": name, "shelf": name} for name in "db"])
    for added, expected in ("c", [1, 2, 0]), ("a", [3, 1, 2, 0]):
        with geo.ix.writer() as writer:
            writer.add_document(body="hotel", name=added, shelf=added)
            writer.merge = False
        with geo.searcher() as s:
            for name in "name", "shelf":
                assert docnums(s.search(parse(geo, "hotel"), sortedby=name)) == expected


def test_a_facet_map_of_the_applications_own_is_filled(s, q):
    class Highest(sorting.Best):
        def add(self, groupname, docid, sortkey):
            super().add(groupname, docid, -docid)

    options = {"groupedby": "topic", "maptype": Highest}
    assert s.search(q, **options).groups() == by_whoosh(s, q, **options).groups()


@pytest.mark.parametrize("facet", FACETS)
def test_collapsing_keeps_what_whoosh_keeps(s, q, facet):
    everything = s.search(q)
    for options in {}, {"collapse_limit": 3}, {"sortedby": "day"}, {"collapse_order": "name"}:
        options |= {"collapse": FACETS[facet], "limit": None}
        results = s.search(q, **options)
        assert results.top_n == by_whoosh(s, q, **options).top_n
        assert len(results) == results.scored_length()
        assert len(results) + sum(results.collapsed_counts.values()) == len(everything)
        assert s.search(q, **options | {"limit": 3}).top_n == results.top_n[:3]


def test_a_filter_applies_before_collapsing_and_facets(s, q):
    allowed = set(range(0, 240, 2))
    ranked = [doc for doc in docnums(s.search(q, limit=None)) if doc in allowed]
    topics = [s.stored_fields(doc)["topic"] for doc in ranked]
    results = s.search(q, filter=allowed, collapse="topic")
    assert docnums(results) == [ranked[topics.index(topic)] for topic in dict.fromkeys(topics)]
    counted = s.search(q, filter=allowed, groupedby="topic", maptype=sorting.Count)
    assert counted.groups() == Counter(topics)


def test_nothing_found_can_be_sorted_grouped_and_collapsed(s, geo):
    for facet in FACETS.values():
        options = {"sortedby": facet, "groupedby": facet, "collapse": facet, "terms": True}
        results = s.search(parse(geo, "unheard"), **options)
        assert (len(results), results.groups(), results.matched_terms()) == (0, {}, set())


def test_sorting_by_an_unknown_field_names_it(s, q):
    for option in "sortedby", "groupedby", "collapse":
        with pytest.raises(KeyError, match="yearr"):
            s.search(q, **{option: "yearr"})


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"limit": None},
        {"limit": 1000},
        {"reverse": True},
        {"scored": False},
        {"optimize": False},
        {"sortedby": "day", "reverse": True},
        {"groupedby": "topic"},
        {"collapse": "topic", "limit": None},
        # These hide no word altogether, which only our own searcher could know.
        {"filter": set(range(0, 200, 2))},
        {"mask": query.Term("title", "tram")},
        {"mask": set(range(100))},
        {"terms": True},
    ],
    ids=str,
)
def test_a_plain_searcher_gives_the_same(s, plain, q, options):
    ours, theirs = s.search(q, **options), plain.search(q, **options)
    assert ours.top_n == theirs.top_n
    if "collapse" not in options:  # Whoosh counts documents that it has removed again.
        assert len(ours) == len(theirs)
        assert ours.docs() == theirs.docs()


@pytest.mark.parametrize("options", [{}, {"sortedby": "topic"}, {"collapse": "name"}], ids=str)
def test_pages_laid_end_to_end_are_the_whole_ranking(s, q, options):
    whole = docnums(s.search(q, limit=None, **options))
    count = s.search_page(q, 1, 7, **options).pagecount
    pages = [s.search_page(q, number, 7, **options) for number in range(1, count + 1)]
    assert [doc for page in pages for doc in docnums(page)] == whole
    assert {len(page) for page in pages} == {len(whole)}
    assert docnums(s.search_page(q, 999, 7, **options)) == docnums(pages[-1])


def test_results_combine_as_whooshs_do(s, plain, geo, q):
    other = parse(geo, "lobby OR olive")
    for method in "extend", "filter", "upgrade", "upgrade_and_extend":
        ours, theirs = s.search(q).copy(), plain.search(q).copy()
        getattr(ours, method)(s.search(other))
        getattr(theirs, method)(plain.search(other))
        assert (ours.top_n, ours.docs()) == (theirs.top_n, theirs.docs())
    results = s.search(q)
    assert results.has_exact_length()
    assert results.estimated_length() == len(results)
    assert results.key_terms("body") == plain.search(q).key_terms("body")


def test_results_can_be_read_after_their_searcher_has_closed(geo, s, q):
    options = {"groupedby": ["tags", "wcm"], "terms": True, "mask": {1, 2}}
    with geo.searcher() as closing:
        results = closing.search(q, **options)
    expected = s.search(q, **options)
    assert len(results) == len(expected)
    assert results.groups("tags") == expected.groups("tags")
    assert results.matched_terms() == expected.matched_terms()
    assert ">hostel<" in results[0].highlights("body", "A hostel.").lower()


def test_a_time_limit_can_be_set(s, q):
    collector = collectors.TimeLimitCollector(s.collector(), 60, use_alarm=False)
    s.search_with_collector(q, collector)
    assert collector.results().top_n == s.search(q).top_n


@pytest.mark.parametrize("options", [{}, {"sortedby": sorting.ScoreFacet()}], ids=["", "sorted"])
def test_a_weighting_has_the_final_say(geo, q, options):
    class Recent(scoring.BM25F):
        use_final = True

        def final(self, searcher, docnum, score):
            return score * len(searcher.stored_fields(docnum)["body"])

    with geo.searcher(weighting=Recent) as ours, geo.ix.searcher(weighting=Recent) as plain:
        expected = plain.search(q, **options)
        assert docnums(ours.search(q, **options)) == docnums(expected)
        assert ours.search(q, **options)[0].score == pytest.approx(expected[0].score)


def words_of(hit):
    return {("body", word.encode()) for word in hit["body"].split()}


@pytest.mark.parametrize("limit", [10, None])
def test_matched_terms_are_the_words_and_relatives_that_a_hit_has(s, plain, q, limit):
    for searcher in s, plain:
        results = searcher.search(q, terms=True, limit=limit)
        wanted = results.query_terms(expand=True)
        assert wanted > results.query_terms() > {("body", b"hostel")}
        for hit in results:
            assert sorted(hit.matched_terms()) == sorted(words_of(hit) & wanted)
            assert all(hit.docnum in results.termdocs[term] for term in hit.matched_terms())
        assert results.matched_terms() <= wanted


@pytest.mark.parametrize(
    "text",
    [
        "hostel OR topic:rail",
        "hostel NOT lobby",
        "host* OR tram",
        '"hostel lobby" OR "lobby hostel"',
        "hostel ANDMAYBE tags:a",
        "year:2003",
    ],
)
def test_matched_terms_of_stock_queries_are_whooshs(s, plain, geo, text):
    q = parse(geo, text, strength=0)
    ours, theirs = (searcher.search(q, terms=True, limit=None) for searcher in (s, plain))
    for hit in theirs:
        assert set(hit.matched_terms()) <= set(ours.docterms[hit.docnum])
    assert ours.matched_terms() == theirs.matched_terms()


def marked(text):
    return {word.lower() for word in re.findall("[A-Z]+", text)}


@pytest.mark.parametrize("terms", [False, True])
def test_related_words_are_highlighted(s, plain, geo, terms):
    q, words = parse(geo, "hostel"), {"hostel", "hotels", *dict(s.related("hostel"))}
    for searcher in s, plain:
        results = searcher.search(q, limit=None, terms=terms)
        results.formatter = highlight.UppercaseFormatter()
        results.fragmenter = highlight.WholeFragmenter()
        assert results.docs() > as_typed(geo, "hostel")
        for hit in results:
            assert set() < marked(hit.highlights("body")) <= words
            assert marked(hit.highlights("body")) >= set(hit["body"].split()) & words - {"hotels"}


def test_highlights_can_come_from_stored_character_positions(s, plain, q):
    ours, theirs = (searcher.search(q, terms=True) for searcher in (s, plain))
    ours.fragmenter = theirs.fragmenter = highlight.PinpointFragmenter()
    ours.formatter = theirs.formatter = highlight.UppercaseFormatter()
    for hit, expected in zip(ours, theirs, strict=True):
        # Whoosh orders fragments that tie by their addresses in memory.
        shown = sorted(hit.highlights("body", top=9).split("..."))
        assert all(map(marked, shown))
        assert shown == sorted(expected.highlights("body", top=9).split("..."))


def test_free_text_and_similar_documents_are_highlighted(s):
    hit = s.search_text("Where is a hostel?")[0]
    assert ">hostel</b>" in hit.highlights("body")
    alike = s.more_like(hit.docnum)[0]
    shared = set(hit["body"].split()) & set(alike["body"].split())
    assert set(re.findall(r">(\w+)</b>", alike.highlights("body"))) >= shared != set()


@pytest.mark.parametrize("analyzer", [None, analysis.FancyAnalyzer(), hg.HypergeoAnalyzer()])
@pytest.mark.parametrize("gap", [2, 40])
def test_an_excerpt_shows_the_typed_word_before_relatives(analyzer, gap):
    between = " we went on and on for a very long way that day. " * gap
    around = ["lobby porter"] * 3
    texts = [between.join([*around, word, *around]) for word in ("A Hostel", "a h\u00f4stel", "")]
    geo = trained(fields.TEXT(analyzer, stored=True), texts)
    geo.block("hostel")
    geo.pin("hostel", "lobby", "porter")
    with geo.searcher() as s:
        results = s.search(parse(geo, "hostel"), scored=False)
        assert re.match("A <b[^>]*>Hostel</b> we went", results[0].highlights("body", top=1))
        folded = isinstance(analyzer, hg.HypergeoAnalyzer)
        assert (">h\u00f4stel</b>" in results[1].highlights("body", top=1)) == folded
        assert all(hit.highlights("body").count("...") == 2 for hit in results)


@pytest.mark.parametrize(
    "analyzer",
    [
        analysis.StandardAnalyzer(),
        analysis.StemmingAnalyzer(),
        analysis.FancyAnalyzer(),
        analysis.SimpleAnalyzer() | analysis.BiWordFilter(),
        hg.HypergeoAnalyzer(),
    ],
    ids=["standard", "stemming", "fancy", "pairs", "ours"],
)
def test_highlights_are_the_same_as_whooshs(pages, analyzer):
    texts = [" ".join(page["text"] for page in pages[start::90]) for start in range(3)]
    texts += ["Beach", "<beach> & “sandy beaches”; the BEACH's U.S.A. café-beach."]
    geo = trained(fields.TEXT(analyzer, stored=True), texts)
    terms = {t.text for t in analyzer("sandy beaches in the old town, by train to a café")}
    q = query.Or([query.Term("body", term) for term in terms])
    with geo.searcher() as s, geo.ix.searcher() as plain:
        ours, theirs = (searcher.search(q, scored=False) for searcher in (s, plain))
        for kind in "Context", "Sentence", "Whole":
            ours.fragmenter = theirs.fragmenter = getattr(highlight, f"{kind}Fragmenter")()
            shown = [hit.highlights("body", top=9999) for hit in ours]
            assert any(shown)
            assert shown == [hit.highlights("body", top=9999) for hit in theirs]


def test_many_tied_scores_with_a_filter_and_terms_end_in_a_stable_order():
    geo = trained(fields.TEXT(), ["hotel beach"] * 300, segments=3)
    with geo.searcher() as s, geo.ix.searcher() as plain:
        for searcher in s, plain:
            results = searcher.search(parse(geo, "hotel"), filter={*range(5, 300, 5)}, terms=True)
            assert docnums(results) == [*range(5, 55, 5)]
        assert len(s.search(results.q, filter={*range(5, 300, 5)}, terms=True)) == 59


def test_documents_without_a_stored_value_sort_last():
    schema = fields.Schema(body=fields.TEXT(), rank=fields.STORED())
    docs = ["hotel", *({"body": "hotel", "rank": rank} for rank in (2, 1, 2))]
    with trained(schema, docs, segments=2).searcher() as s:
        for _ in "unpacked", "remembered":
            results = s.search(query.Every(), sortedby=sorting.StoredFieldFacet("rank"))
            assert list(results.items()) == [(2, 1), (1, 2), (3, 2), (0, None)]


def test_a_copy_keeps_the_correction(s, q):
    results = s.search(q)
    assert results.corrected is None
    results.corrected = "hostel"
    assert results.copy().corrected == "hostel"
