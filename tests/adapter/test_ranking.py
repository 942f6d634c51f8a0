"""Each stage of the ranking decides some case. Without the stage, that case goes the other way."""

import random

import pytest
from whoosh import analysis, fields, qparser

import hypergeo_whoosh as hg
from tests import corpora
from tests.indexes import build, docnums, trained

_RNG = random.Random(0)
OTHERS = [
    {"title": doc["title"], "body": doc["body"]}
    for doc in (corpora.document(_RNG, number, 14) for number in range(120))
]
FILLER = "town visit local summer "


def page(title, body):
    return {"title": title, "body": body}


def schema(**options):
    options = {"analyzer": analysis.StemmingAnalyzer(), "stored": True} | options
    return fields.Schema(title=fields.TEXT(**options), body=fields.TEXT(**options))


def routes(geo, s):
    parser = qparser.MultifieldParser(["title", "body"], geo.ix.schema, group=qparser.OrGroup)
    parser.add_plugin(geo.plugin())
    return {
        "text": lambda text: docnums(s.search_text(text, limit=None)),
        "parser": lambda text: docnums(s.search(parser.parse(text), limit=None)),
    }


def order(ix, text, route="text", **settings):
    """Return the order in which the first two documents are found."""
    geo = hg.attach(ix, strict=True)
    geo.train(**settings)
    with geo.searcher() as s:
        return [doc for doc in routes(geo, s)[route](text) if doc < 2]


# In each case the second document should come first, and the settings turn the stage off.
STAGES = {
    "word order": (
        "zinc quartz",
        [page("", "quartz zinc " + FILLER), page("", "zinc quartz " + FILLER)],
        {"pair_weight": 0},
    ),
    "word order in a long query": (
        "zinc quartz basalt slate flint chalk",
        [page("", "quartz zinc " + FILLER), page("", "zinc quartz " + FILLER)],
        {"long_pair_weight": 0},
    ),
    "the title covers the query": (
        "zinc quartz basalt",
        [page("Minerals", FILLER * 3 + "quartz town zinc"), page("Quartz zinc", FILLER)],
        {"title_coverage": 0},
    ),
    "the text covers the query": (
        "zinc quartz",
        [page("", "zinc " * 12), page("", FILLER * 5 + "quartz town zinc")],
        {"text_coverage": 0},
    ),
    "question words in titles": (
        "who today may polish zinc",
        [page("Why polish zinc", "who"), page("Who polishes zinc", "why")],
        {"title_stop_weight": 0, "title_coverage": 0},
    ),
    "the word beats a stranger with its stem": (
        "universe",
        [page("", "university " + FILLER), page("", "universes " + FILLER)],
        {"stranger_share": 0},
    ),
    "first words": (
        "zinc",
        [page("", FILLER * 5 + "zinc"), page("", "zinc " + FILLER * 5)],
        {"lead_weight": 0},
    ),
    "words meet in a passage": (
        "417 902",
        [
            page("", FILLER * 20 + "417 town " + FILLER * 200 + "902 " + FILLER * 20),
            page("", FILLER * 100 + "902 town 417 " + FILLER * 140),
        ],
        {"long_document": 10_000},
    ),
}


@pytest.mark.parametrize("route", ["text", "parser"])
@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_decides_its_case(stage, route):
    text, pages, without = STAGES[stage]
    ix = build(schema(), pages + OTHERS)
    assert order(ix, text, route) == [1, 0]
    assert order(ix, text, route, **without) == [0, 1]


def test_feedback_raises_the_match_on_the_topic_of_the_best():
    pages = [page("", "zinc bread cheese olive soup"), page("", "zinc shore dune tide lagoon")]
    best = [page("", "zinc quartz basalt beach sand wave surf")] * 3
    ix = build(schema(), pages + best + OTHERS)
    assert order(ix, "zinc quartz basalt") == [1, 0]
    assert order(ix, "zinc quartz basalt", feedback_weight=0) == [0, 1]
    assert order(ix, "zinc quartz") == [0, 1]  # A short query is after one page.


def test_the_form_as_typed_earns_a_share():
    ix = build(schema(analyzer=None), [page("", "quarry"), page("", "quarries"), *OTHERS])
    assert order(ix, "quarries") == [1, 0]
    assert order(ix, "quarries", form_share=0) == [0, 1]


def test_a_word_that_repeats_where_it_occurs_weighs_more():
    pages = [page("", "zinc town"), page("", "quartz town")]
    pages += [page("", "zinc " + "quartz " * 8 + FILLER)] * 4
    ix = build(schema(), pages + OTHERS)
    assert order(ix, "zinc quartz") == [1, 0]
    assert order(ix, "zinc quartz", burstiness=0) == [0, 1]


def test_words_of_the_topic_rank_but_make_no_hit_of_a_short_query():
    pages = [page("", "hostel bread cheese olive"), page("", "hostel lobby porter pillow")]
    ix = build(schema(), pages + OTHERS)
    assert order(ix, "hostel") == [1, 0]
    assert order(ix, "hostel", min_documents=1000) == [0, 1]


@pytest.mark.parametrize("options", [{}, {"stored": False}, {"phrase": False}], ids=str)
@pytest.mark.parametrize("route", ["text", "parser"])
def test_an_exact_title_comes_first(route, options):
    rival = page("Zinc quartz ore", "zinc quartz " * 20)
    ix = build(schema(**options), [rival, page("Zinc quartz", FILLER), *OTHERS], segments=2)
    assert order(ix, "zinc quartz", route) == [1, 0]
    assert order(ix, "zinc quartz ore", route) == [0, 1]


@pytest.mark.parametrize("analyzer", [analysis.StemmingAnalyzer, hg.HypergeoAnalyzer])
def test_a_title_of_stop_words_comes_first_unless_it_is_hidden(analyzer):
    titles = ["Who is who", "The Who", "", "It", "To be"]
    pages = [page(title, "who who it " + FILLER) for title in titles]
    with trained(schema(analyzer=analyzer()), pages + OTHERS).searcher() as s:
        for text, doc in ("the who", 1), ("Who is who?", 0), ("it", 3), ("To be", 4):
            assert s.search_text(text)[0].docnum == doc
            assert doc not in s.search_text(text, mask={doc}).docs()


def test_a_short_query_counts_no_document_for_its_topic_or_a_stop_word():
    pages = [page("Which way", "what a day " + FILLER), page("", "zinc hostel lobby porter")]
    with trained(schema(), pages + OTHERS).searcher() as s:
        assert s.search_text("which zinc").docs() == {1}
        assert s.search_text("which").docs() == {0}


def test_copies_of_a_text_are_listed_once_among_similar_documents():
    copies = [page(f"Copy {number}", "hostel lobby porter pillow guest") for number in range(60)]
    with trained(
        schema(), [page("", "hostel lobby porter pillow"), *copies, *OTHERS]
    ).searcher() as s:
        texts = [hit["body"] for hit in s.more_like(0)]
        assert len(set(texts)) == 10 and texts[0] == copies[0]["body"]
        assert len(s.more_like(0, top=None)) == 180
