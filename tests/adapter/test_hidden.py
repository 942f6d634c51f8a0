"""Results under a filter or a mask tell nothing of the documents that it hides."""

import pytest
from whoosh import collectors, fields, query

from tests.indexes import docnums, parse, topical, trained

SCHEMA = fields.Schema(body=fields.TEXT(stored=True), team=fields.ID(stored=True))
TEXTS, _ = topical(120)
OPEN = [{"body": text, "team": "open"} for text in TEXTS[:80]]
SHUT = [{"body": f"{text} quorvex hostel hostel", "team": "shut"} for text in TEXTS[80:]]
HIDING = {
    "filter": {"filter": query.Term("team", "open")},
    "mask": {"mask": query.Term("team", "shut")},
    "function": {"filter": lambda stored: stored["team"] == "open"},
}


@pytest.fixture(scope="module")
def geo():
    geo = trained(SCHEMA, OPEN + SHUT, segments=2)
    geo.pin("quorvex", "tram")
    geo.pin("hostel", "quorvex")
    return geo


@pytest.fixture
def s(geo):
    with geo.searcher() as searcher:
        yield searcher


@pytest.fixture(params=HIDING)
def hiding(request):
    return HIDING[request.param]


def test_more_like_a_hit_keeps_to_what_its_search_allowed(s, geo, hiding):
    hit = s.search(parse(geo, "hostel"), **hiding)[0]
    assert max(docnums(s.more_like(hit.docnum, top=50))) >= len(OPEN)
    alike = hit.more_like_this("body", top=50)
    assert {each["team"] for each in [*alike, *alike[0].more_like_this(top=50)]} == {"open"}
    even = range(0, 120, 2)
    narrowed = docnums(hit.more_like_this("body", top=50, filter=set(even)))
    assert narrowed
    assert set(narrowed) <= set(range(0, len(OPEN), 2))


@pytest.mark.parametrize("text", ["hostel", "hostel OR quorvex", "hostel OR quor*"])
def test_no_term_of_a_hidden_document_is_named(s, geo, hiding, text):
    secret = "body", b"quorvex"
    assert secret in s.search(parse(geo, text)).query_terms(expand=True)
    results = s.search(parse(geo, text), terms=True, **hiding)
    for terms in results.query_terms(), results.query_terms(expand=True), results.matched_terms():
        assert ("body", b"hostel") in terms
        assert secret not in terms


def test_hidden_matches_are_not_counted(s, geo, hiding):
    assert s.search(parse(geo, "quorvex"), **hiding).filtered_count == 0


def test_key_terms_are_those_of_an_index_without_the_hidden_documents(s, hiding):
    q, options = query.Term("body", "hostel"), {"scored": False}
    with trained(SCHEMA, OPEN).ix.searcher() as alone:
        expected = dict(alone.search(q, **options).key_terms("body"))
    shown = dict(s.search(q, **options, **hiding).key_terms("body"))
    assert shown == pytest.approx(expected, rel=0.01)  # Whoosh rounds each document's length.
    assert dict(s.search(q, **options).key_terms("body")) != pytest.approx(expected, rel=0.01)


def test_a_hidden_word_has_no_relatives_to_name_or_mark(hiding):
    texts, _ = topical(400)
    renamed = [{"body": text.replace("hostel", "quorvex"), "team": "shut"} for text in texts]
    geo = trained(SCHEMA, [{"body": text, "team": "open"} for text in texts] + renamed)
    with geo.searcher() as s:
        relatives = " ".join(dict(s.related("quorvex")))
        assert s.search(parse(geo, "quorvex")).marks("body", relatives)
        results = s.search(parse(geo, "quorvex"), **hiding)
        assert (results.marks("body", relatives), results.query_terms(expand=True)) == ([], set())


def test_hits_from_whooshs_collectors_keep_the_filter_too(s, geo, hiding):
    collector = collectors.TimeLimitCollector(s.collector(**hiding), 60, use_alarm=False)
    s.search_with_collector(parse(geo, "hostel"), collector)
    hit = collector.results()[0]
    assert hit.passage("body").matches
    assert {each["team"] for each in hit.more_like_this("body", top=50)} == {"open"}
