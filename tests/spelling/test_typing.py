import pytest
from whoosh import qparser

import hypergeo_whoosh as hg


@pytest.mark.parametrize(
    ("word", "key"), [("configuration", "router"), ("max_connections", "pool")]
)
def test_a_word_is_found_at_every_keystroke(site, word, key):
    for end in range(1, len(word) + 1):
        found, corrected = site.text(word[:end], prefix=True)
        assert (key in found, corrected) == (True, None), word[:end]


@pytest.mark.parametrize("typed", ["max_connecti", "max_connections"])
def test_a_name_that_has_grown_past_its_stem_is_still_that_name(site, typed):
    assert site.text(typed, prefix=True) == (["pool"], None)


def test_the_finished_words_choose_among_completions(site):
    assert site.text("restart conf", prefix=True)[0][0] == "router"
    assert site.parsed("restart conf", prefix=True) == (["router"], None)


def test_only_the_last_word_is_unfinished_and_a_space_ends_it(site):
    assert site.parsed("confi restart", prefix=True)[0] == []
    assert site.text("confi ", prefix=True, typos=False)[0] == []


def test_many_completions_count_as_the_best_of_them(site):
    with site.geo.searcher() as s:
        scores = {hit["id"]: hit.score for hit in s.search_text("conf", prefix=True)}
        assert scores["talks"] < 1.1 * s.search_text("conference")[0].score


@pytest.mark.parametrize(
    ("typed", "meant"), [("conection poo", "connection poo"), ("conect", "connect")]
)
def test_an_unfinished_query_is_respelt_too(site, typed, meant):
    found, corrected = site.text(typed, prefix=True)
    assert (found[0], corrected) == ("pool", meant)


def test_it_completes_with_no_expansion_and_with_no_model(site, tmp_path):
    assert site.text("confi", prefix=True, strength=0)[0].count("router") == 1
    with pytest.warns(UserWarning), hg.attach(site.ix, model_dir=tmp_path).searcher() as s:
        assert "router" in [hit["id"] for hit in s.search_text("confi", prefix=True)]


def test_a_wildcard_finds_a_word_past_its_stem_and_loses_nothing(site):
    assert site.parsed("configurat*")[0] == ["router"]
    stock = qparser.MultifieldParser(["title", "text"], site.ix.schema)
    with site.ix.searcher() as s:
        for text in "conf*", "calibr*", "connections*":
            assert {hit["id"] for hit in s.search(stock.parse(text))} <= {*site.parsed(text)[0]}


def test_completions_are_words_of_the_documents_with_the_other_words(new_site):
    site = new_site()
    assert site.complete("boiler calib") == ["boiler calibration"]
    assert site.complete("Conn")[:2] == ["Connection", "Connection pool"]
    assert site.complete("conection ")[0] == "connection pool"
    assert len(site.complete("c", 3)) == 3


@pytest.mark.parametrize("text", ["c", "conf", "configurat", "max_c", "pool ", "café", "boiler c"])
def test_every_completion_finds_something(site, text):
    offers = site.complete(text)
    assert offers
    assert len(set(offers)) == len(offers)
    for offer in offers:
        found, corrected = site.parsed(offer)
        assert (bool(found), corrected) == (True, None), offer


@pytest.mark.parametrize(
    "text", ["", " ", "?", "qqq", "qqq ", "--fa", "x" * 5000, "\ud800", "a-" * 99]
)
def test_odd_text_is_completed_with_nothing(site, text):
    assert site.complete(text) == []
    assert site.text(text, prefix=True)[1] is None


def test_a_completion_keeps_the_hyphens_that_were_typed(new_site):
    assert new_site("ours").complete("wi-f") == ["wi-fi"]


def test_a_whole_word_keeps_its_pins_while_it_may_still_grow(new_site):
    site = new_site()
    site.geo.pin("con", "kettle")
    assert {"cafe", "pool"} <= {*site.text("con", prefix=True)[0]}


def test_a_bad_limit_is_refused(site):
    with pytest.raises(hg.HypergeoError, match="limit"):
        site.complete("conf", 0)
