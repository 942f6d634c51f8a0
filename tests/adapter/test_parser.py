"""The plugin in Whoosh's parsers, and its queries as the objects that applications expect."""

import copy
import pickle
import random

import pytest
from whoosh import analysis, fields, qparser, query, writing
from whoosh.qparser import dateparse

import hypergeo_whoosh as hg
from hypergeo_whoosh.adapter.query.tree import exact, words_in
from tests.indexes import as_typed, docnums, parse, topical, trained

TEXTS, TOPICS = topical()
BOTH = ["title", "body"]


def small_index(**options):
    schema = fields.Schema(
        title=fields.TEXT(),
        body=fields.TEXT(analysis.StemmingAnalyzer()),
        parts=fields.TEXT(analysis.FancyAnalyzer()),
        topic=fields.ID(),
        year=fields.NUMERIC(),
        day=fields.DATETIME(),
    )
    docs = [
        {"title": text[: text.index(" ")], "body": text, "topic": topic, "year": 2000 + n % 9}
        for n, (text, topic) in enumerate(zip(TEXTS, TOPICS, strict=True))
    ]
    return trained(schema, docs, segments=2, **options)


@pytest.fixture(scope="module")
def geo(tmp_path_factory):
    return small_index(folder=tmp_path_factory.mktemp("parser"))


def with_plugins(*plugins, without=None):
    def make(schema):
        parser = qparser.QueryParser("body", schema)
        parser.remove_plugin_class(without or qparser.FuzzyTermPlugin)
        parser.add_plugins(plugins)
        return parser

    return make


def with_operators(**spellings):
    return with_plugins(qparser.OperatorsPlugin(**spellings), without=qparser.OperatorsPlugin)


PARSERS = {
    "and": lambda s: qparser.QueryParser("body", s),
    "or": lambda s: qparser.QueryParser("body", s, group=qparser.OrGroup),
    "scaled or": lambda s: qparser.QueryParser("body", s, group=qparser.OrGroup.factory(0.9)),
    "multifield": lambda s: qparser.MultifieldParser(BOTH, s),
    "multifield or": lambda s: qparser.MultifieldParser(BOTH, s, group=qparser.OrGroup),
    "field boosts": lambda s: qparser.MultifieldParser(BOTH, s, {"title": 3.0}),
    "with an id": lambda s: qparser.MultifieldParser([*BOTH, "topic"], s),
    "with a number": lambda s: qparser.MultifieldParser([*BOTH, "year"], s),
    "with split words": lambda s: qparser.MultifieldParser(["body", "parts"], s),
    "simple": lambda s: qparser.SimpleParser("body", s),
    "dismax": lambda s: qparser.DisMaxParser({"title": 2.0, "body": 1.0}, s),
    "no schema": lambda s: qparser.QueryParser("body", None),
    "fuzzy and ranges": with_plugins(qparser.FuzzyTermPlugin(), qparser.GtLtPlugin()),
    "plus and minus": with_plugins(qparser.PlusMinusPlugin()),
    "aliases": with_plugins(qparser.FieldAliasPlugin({"body": ["text"]})),
    "copied field": with_plugins(qparser.CopyFieldPlugin({"body": "title"})),
    "dates": with_plugins(dateparse.DateParserPlugin()),
    "regex": with_plugins(qparser.RegexPlugin()),
    "sequences": with_plugins(qparser.SequencePlugin(), without=qparser.PhrasePlugin),
    "no fields": with_plugins(without=qparser.FieldsPlugin),
    "no operators": with_plugins(without=qparser.OperatorsPlugin),
    "no whitespace": with_plugins(without=qparser.WhitespacePlugin),
    "spanish": with_operators(And=" y ", Or=" o ", Not="(^|(?<= ))sin "),
    "either case": with_operators(Or=r"(?<=\s)(OR|or)(?=\s)"),
    "symbols": with_operators(And="&", Or=r"\|", Not="-"),
}


def both_parsers(geo, kind, **options):
    plain, ours = (PARSERS[kind](geo.ix.schema) for _ in range(2))
    ours.add_plugin(geo.plugin(**options))
    return plain, ours


def described(q):
    spans = [
        (token.fieldname, token.text, token.startchar, token.endchar) for token in q.all_tokens()
    ]
    return repr(q), spans, [word.source for word in words_in(q)]


@pytest.mark.parametrize("kind", PARSERS)
def test_plain_words_are_parsed_as_whoosh_parses_them(geo, kind, monkeypatch):
    plain, ours = both_parsers(geo, kind)
    rng = random.Random(kind)
    pool = "hotel hotels Hotel tram the a x 2004 wi_fi PowerShot café 山川 AND OR NOT ANDNOT or to"
    pool = [*pool.split(), "y", "o", "sin", "REQUIRE", "ANDY"]
    texts = ["", " ", "the", "hotel hotel", "hotel the"] + [
        rng.choice(["", " "])
        + rng.choice([" ", " ", "  ", "\t", "\n"]).join(rng.choices(pool, k=n))
        for n in rng.choices(range(1, 6), k=120)
    ]
    stock = {}
    for text in texts:
        try:
            stock[text] = plain.parse(text)
        except AssertionError, IndexError, AttributeError:
            continue  # Whoosh trips over some stray operators.
    quick = {text: ours.parse(text) for text in stock}
    monkeypatch.setattr("hypergeo_whoosh.adapter.query.plugin._Shortcut.parse", lambda *_: None)
    for text, expected in stock.items():
        assert repr(exact(quick[text])) == repr(expected), text
        assert described(quick[text]) == described(ours.parse(text)), text


@pytest.mark.parametrize("kind", sorted(PARSERS.keys() - {"no whitespace", "with a number"}))
def test_every_parser_expands_and_loses_no_match(geo, kind):
    plain, ours = both_parsers(geo, kind)
    with geo.searcher() as s, geo.ix.searcher() as stock:
        assert len(s.search(ours.parse("hostel"))) > len(stock.search(plain.parse("hostel")))
        for text in [
            "hostel lobby",
            "hostel^2 OR (tram metro)",
            "+hostel lobby -inn",
            "hostel -inn",
            "hostel NOT inn",
            '"hostel lobby" OR tram',
            "text:hostel OR title:tram",
            "hostel year:>2003",
            "hostle~ OR tram*",
            "hostel & lobby | tram",
            "hostel REQUIRE lobby",
        ]:
            q = ours.parse(text)
            assert exact(q) == plain.parse(text)
            results = s.search(q, limit=None, terms=True)
            assert results.docs() >= s.search(plain.parse(text)).docs(), text
            assert docnums(stock.search(q, limit=None)) == docnums(results), text


@pytest.mark.parametrize(
    "text",
    [
        '"hostel"',
        '"hostel lobby"',
        '"hostel lobby"~4',
        "title:host*",
        "h?stel",
        "[hostel TO hotel]",
        "year:[2002 TO 2004]",
        "topic:stay",
        "title:hostel",
        "NOT hostel",
        "NOT (hostel OR tram)",
        "topic:stay ANDNOT hostel",
        "topic:stay AND NOT (hostel ANDNOT lobby)",
    ],
)
def test_negations_phrases_wildcards_ranges_and_other_fields_stay_as_typed(geo, text):
    assert parse(geo, text) == qparser.QueryParser("body", geo.ix.schema).parse(text)


@pytest.mark.parametrize("kind", ["simple", "dismax", "plus and minus"])
def test_a_word_after_a_minus_is_not_expanded(geo, kind):
    with geo.searcher() as s:
        parser = both_parsers(geo, kind)[1]
        expected = s.search(parser.parse("hostel")).docs() - as_typed(geo, "inn")
        assert s.search(parser.parse("hostel -inn")).docs() == expected


def test_a_parser_that_changes_after_its_first_query_is_followed(geo):
    plain, ours = both_parsers(geo, "multifield")
    ours.parse("hotel tram")
    for parser in plain, ours:
        parser.group = qparser.OrGroup
    assert exact(ours.parse("hotel tram")) == plain.parse("hotel tram")
    for parser in plain, ours:
        multifield = next(p for p in parser.plugins if isinstance(p, qparser.MultifieldPlugin))
        multifield.boosts = {"title": 5.0}
    assert exact(ours.parse("hotel tram")) == plain.parse("hotel tram")


def test_one_plugin_serves_several_parsers(geo):
    plugin = geo.plugin()
    parsers = [qparser.QueryParser(name, geo.ix.schema) for name in BOTH]
    for parser in parsers:
        parser.add_plugin(plugin)
    assert [str(p.parse("hotels")) for p in parsers * 2] == ["title:hotels", "body:hotel"] * 2


def test_a_word_class_of_the_applications_own_is_respected(geo):
    parser = qparser.QueryParser("title", geo.ix.schema, termclass=query.Variations)
    parser.add_plugin(geo.plugin())
    assert parser.parse("hotel") == query.Variations("title", "hotel")


@pytest.mark.parametrize("text", ["hostel", "hostel lobby", "hostel OR (tram^2 NOT metro)"])
@pytest.mark.parametrize(
    "duplicate",
    [
        copy.copy,
        copy.deepcopy,
        lambda q: q.copy(),
        lambda q: q.normalize(),
        lambda q: q.accept(lambda part: part),
        lambda q: pickle.loads(pickle.dumps(q)),
    ],
    ids=["copy", "deepcopy", "method", "normalize", "accept", "pickle"],
)
def test_a_copy_of_a_query_is_equal_and_finds_the_same(geo, text, duplicate):
    q = parse(geo, text)
    twin = duplicate(q)
    assert twin == q
    assert hash(twin) == hash(q)
    with geo.searcher() as s, geo.ix.searcher() as plain:
        assert s.search(twin).top_n == s.search(q).top_n == plain.search(twin).top_n


def test_queries_are_equal_only_if_they_find_the_same(geo):
    q = parse(geo, "hostel")
    assert {q: 1}[parse(geo, "Hostel")] == 1
    for other in [
        parse(geo, "hotel"),
        parse(geo, "hostel^2"),
        parse(geo, '"hostel"'),
        parse(geo, "hostel", strength=0.5),
        parse(geo, "hostel", without=["inn"]),
    ]:
        assert q != other
        assert other != q


def test_a_parser_can_be_copied_and_pickled(geo):
    parser = both_parsers(geo, "multifield")[1]
    q = parser.parse("hostel lobby")
    for twin in copy.deepcopy(parser), pickle.loads(pickle.dumps(parser)):
        assert twin.parse("hostel lobby") == q


def test_queries_combine_with_whooshs_own(geo):
    q, stay, tram = parse(geo, "hostel"), query.Term("topic", "stay"), query.Term("body", "tram")
    with geo.searcher() as s, geo.ix.searcher() as plain:
        found, stays, trams = (s.search(part).docs() for part in (q, stay, tram))
        for combined, expected in [
            (q & stay, found & stays),
            (stay & q, found & stays),
            (q | tram, found | trams),
            (tram | q, found | trams),
            (q - stay, found - stays),
            (stay - q, stays - as_typed(geo, "hostel")),
            (query.AndNot(stay, q), stays - as_typed(geo, "hostel")),
            (query.And([query.Every(), q]), found),
            (query.ConstantScoreQuery(q), found),
            (query.Otherwise(query.Term("body", "unheard"), q), found),
            (query.DisjunctionMax([q, tram]), found | trams),
            (q.simplify(s.reader()), found),
        ]:
            assert s.search(combined).docs() == expected, combined
            assert set(s.docs_for_query(combined)) == expected, combined
        assert plain.search(stay & q, limit=None).docs() == found & stays
        assert s.search(q.with_boost(3))[0].score == pytest.approx(3 * s.search(q)[0].score)


def test_words_in_a_span_query_are_as_typed(geo):
    parsed, terms = zip(
        *((parse(geo, word), query.Term("body", word)) for word in ("hostel", "porter")),
        strict=True,
    )
    with geo.searcher() as s, geo.ix.searcher() as plain:
        for make in lambda parts: query.SpanNear2(parts, slop=9), query.Ordered:
            expected = plain.search(make(list(terms)), limit=None).docs()
            assert expected
            for searcher in s, plain:
                assert searcher.search(make(list(parsed)), limit=None).docs() == expected


def test_a_buffered_writers_searcher_expands_in_its_buffer(tmp_path):
    geo = trained(fields.TEXT(), TEXTS[:60], folder=tmp_path)
    geo.pin("hostel", "guesthouse")
    with writing.BufferedWriter(geo.ix, period=None) as writer:
        writer.add_document(body="guesthouse hostel lobby")
        writer.add_document(body="guesthouse")
        with writer.searcher() as s:
            results = s.search(parse(geo, "hostel"), limit=None)
            assert results.docs() == as_typed(geo, "hostel") | {60, 61}


def test_a_query_shows_the_words_as_typed(geo):
    q = parse(geo, "hostel OR trams")
    assert str(q) == "(body:hostel OR body:tram)"
    assert q.all_terms() == {("body", "hostel"), ("body", "tram")}


@pytest.mark.parametrize("opener", [lambda geo: geo, lambda geo: geo.ix], ids=["ours", "plain"])
def test_a_corrected_query_is_still_expanded(geo, opener):
    text = "porterr AND lobby NOT tunnell"
    with opener(geo).searcher() as s:
        corrected = s.correct_query(parse(geo, text, "title"), text)
        assert corrected.string == "porter AND lobby NOT tunnel"
        assert corrected.query == parse(geo, corrected.string, "title")
        assert s.correct_query(parse(geo, "hostel", "title"), "hostel").string == "hostel"


def within(*parts):
    return query.And([query.Every(), query.Or(parts)])


@pytest.mark.parametrize(
    "wrap",
    [lambda q: q, lambda q: q & query.Every(), within, lambda q: query.ConstantScoreQuery(q)],
    ids=["alone", "operator", "nested", "wrapped"],
)
@pytest.mark.parametrize("how", ["writer", "index", "async", "buffered", "plain", "ours"])
def test_a_delete_never_reaches_past_the_words_as_typed(how, wrap, tmp_path):
    geo = trained(fields.TEXT(), TEXTS[:60], 2, tmp_path)
    q, ix, doomed = wrap(parse(geo, "hostel")), geo.ix, as_typed(geo, "hostel")
    if how == "index":
        ix.delete_by_query(q)
    elif how in ("plain", "ours"):
        with (geo if how == "ours" else ix).searcher() as s, ix.writer() as writer:
            writer.delete_by_query(q, searcher=s)
    else:
        opener = {"async": writing.AsyncWriter, "buffered": writing.BufferedWriter}.get(how)
        with opener(ix) if opener else ix.writer() as writer:
            writer.delete_by_query(q)
    assert ix.doc_count() == 60 - len(doomed)


def test_deleting_by_similarity_or_by_the_maps_is_refused():
    geo = trained(fields.TEXT(), TEXTS[:60])
    for q in hg.MoreLikeThis([3]), parse(geo, "NOT dm_node:3"), parse(geo, "hostel NOT wcm:1"):
        for whole in q, within(q), q & parse(geo, "hotel"):
            with pytest.raises(hg.HypergeoError, match="unsafe"), geo.ix.writer() as writer:
                writer.delete_by_query(whole)
    assert geo.ix.doc_count() == 60
