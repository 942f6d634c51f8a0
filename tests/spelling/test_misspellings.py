import random

import pytest
from rapidfuzz.distance import OSA
from whoosh import query, scoring

from hypergeo_whoosh.core.text.lexicon import Lexicon
from hypergeo_whoosh.core.text.wordlist import Wordlist

SECRET = query.Term("id", "secret")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("boilar", "boiler"),
        ("Calibartion", "Calibration"),
        ("calibratoin", "calibration"),
        ("conection pool", "connection pool"),
        ("cnofiguratin", "configuration"),
        ("ketles", "kettles"),
        ("color", "colour"),
        ("teh boiler", "the boiler"),
        ("max_conections", "max_connections"),
        ("parseHaeder", "parseHeader"),
    ],
)
def test_a_misspelt_word_finds_what_was_meant(site, typed, meant):
    for search in site.text, site.parsed:
        expected, _ = search(meant)
        assert expected
        assert search(typed) == (expected, meant)


@pytest.mark.parametrize(
    ("typed", "meant"), [("bread plater", "plaster"), ("terrace plater", "planter")]
)
def test_the_other_words_choose_the_spelling(site, typed, meant):
    assert site.text(typed)[1].split()[1] == meant


@pytest.mark.parametrize(
    "text", ["70418", "KX4411", "KX-4411", "BOILR", "settle", "winter", "cool"]
)
def test_numbers_codes_and_real_words_find_no_neighbour(site, text):
    assert site.text(text) == site.parsed(text) == ([], None)


@pytest.mark.parametrize(
    "text", ['"boilar"', "text:boilar", "router NOT boilar", "router ANDNOT boilar"]
)
def test_quoted_named_and_negated_words_stay_as_typed(site, text):
    assert site.parsed(text) == (site.parsed(text, strength=0)[0], None)


def test_the_correction_keeps_the_syntax_and_the_words_left_alone(site):
    with site.geo.searcher() as s:
        results = s.search(site.parse('"boilar" OR (boilar^2 NOT ruoter)'))
    assert results.corrected == '"boilar" OR (boiler^2 NOT ruoter)'
    assert results.respelt == {"boilar": "boiler"}


def test_it_can_be_turned_off(site):
    for options in {"typos": False}, {"strength": 0}:
        assert site.text("boilar", **options) == site.parsed("boilar", **options) == ([], None)
    with site.geo.searcher() as s:
        assert not s.search(site.parse("boilar", typos=False))


def test_any_searcher_and_weighting_respells(site):
    q, expected = site.parse("boilar calibartion"), site.parsed("boiler calibration")[0]
    for searcher in site.ix.searcher(), site.geo.searcher(weighting=scoring.TF_IDF()):
        with searcher as s:
            assert [hit["id"] for hit in s.search(q)] == expected


def test_filters_and_deletes_are_never_respelt(new_site):
    site = new_site()
    assert site.text("boiler", filter=site.parse("boilar"))[0] == []
    with site.geo.searcher() as s:
        searched = s.search(site.parse("boilar")).q
    with site.ix.writer() as writer:
        for q in site.parse("boilar"), searched, site.parse("configurat*"):
            assert writer.delete_by_query(q) == 0


def test_a_pinned_word_is_not_respelt(new_site):
    site = new_site()
    site.geo.pin("boilar", "kettle")
    assert site.text("boilar") == (["cafe"], None)


def test_highlights_follow_the_correction(new_site):
    with new_site().geo.searcher() as s:
        assert s.search_text("calibartion boilar").marks("text", "my boiler") == [(3, 9)]


@pytest.mark.parametrize("kind", ["stemmed", "stems only", "ours"])
def test_a_hidden_or_deleted_document_might_as_well_not_exist(new_site, kind):
    def answers(site, **options):
        for text in (
            "zephyrantine",
            "zephyrnatine",
            "plaiter",
            "plater",
            "zephy",
            "boiler me",
            "conf",
        ):
            for prefix in False, True:
                found, corrected = site.text(text, prefix=prefix, **options)
                yield sorted(found), corrected
            yield site.complete(text, **options), site.complete(text + " ", **options)

    site, expected = new_site(kind), list(answers(new_site(kind, without=["secret"])))
    assert list(answers(site)) != expected
    assert list(answers(site, mask=SECRET)) == expected
    assert list(answers(site, filter=lambda stored: stored["id"] != "secret")) == expected
    with site.ix.writer() as writer:
        writer.delete_by_query(SECRET)
        writer.merge = False
    assert list(answers(site)) == expected


@pytest.mark.parametrize("text", ["wifi", "wi fi", "wi-fi"])
def test_joined_and_spaced_spellings_find_each_other(site, text):
    for search in site.text, site.parsed:
        found, corrected = search(text)
        assert (sorted(found), corrected) == (["apart", "joined"], None)


def test_an_unknown_name_is_found_by_all_its_parts(site):
    assert site.text("pool.timeout")[0][0] == "sizing"
    assert site.parsed("connection_timeout")[0] == ["sizing"]
    assert site.parsed("invoice_70418")[0] == []


def test_the_quick_test_for_near_words_misses_none():
    rng = random.Random(0)
    words = sorted({"".join(rng.choices("abcéя_", k=rng.randint(1, 7))) for _ in range(600)})
    listed = Wordlist(Lexicon.of(words))
    for word in rng.sample(words, 40):
        for edits in 1, 2:
            near = {n for n, other in enumerate(words) if OSA.distance(word, other) <= edits}
            assert near <= set(listed.near(word, edits))
        assert [words[n] for n in listed.beginning(word)] == [
            w for w in words if w.startswith(word)
        ]
