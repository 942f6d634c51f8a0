"""What expansion promises: inflections meet, the typed word wins, and users can see and steer."""

import pytest
from whoosh import analysis, fields, qparser, query

import hypergeo_whoosh as hg
from tests import corpora
from tests.indexes import as_typed, docnums, parse, topical, trained

TEXTS, _ = topical()
ANALYZERS = {
    "unstemmed": analysis.StandardAnalyzer,
    "porter": analysis.StemmingAnalyzer,
    "snowball": lambda: analysis.LanguageAnalyzer("en"),
    "ours": hg.HypergeoAnalyzer,
}
FAMILIES = [
    "directory directories",
    "admit admits admitted admitting",
    "travel travels travelled traveled travelling",
    "child children",
    "fly flies flying",
    "hope hopes hoped hoping",
    "box boxes",
    "buy buys buying bought",
    "knife knives",
]


@pytest.fixture
def geo():
    return trained(fields.TEXT(stored=True), TEXTS, segments=2)


def found(geo, text, **options):
    with geo.searcher() as s:
        return s.search(parse(geo, text, **options)).docs()


def related(geo, word):
    with geo.searcher() as s:
        return dict(s.related(word))


@pytest.mark.parametrize("kind", ANALYZERS)
def test_a_words_inflections_always_reach_each_other(kind):
    words = " ".join(FAMILIES).split()
    geo = trained(fields.TEXT(ANALYZERS[kind](), stored=True), [f"{word} town" for word in words])
    geo.block("town")
    with geo.searcher() as s:
        for family in map(str.split, FAMILIES):
            for word in family:
                results = s.search(parse(geo, f"{word} AND town"), limit=None)
                assert results.docs() >= {words.index(form) for form in family}, word
                assert all(hit.highlights("body").count("<b") == 2 for hit in results[:1])


def test_the_form_as_typed_ranks_first_and_an_unseen_form_finds_the_others():
    geo = trained(fields.TEXT(), ["directory", "directories", "walked"])
    with geo.searcher() as s:
        assert docnums(s.search(parse(geo, "directory"))) == [0, 1]
        assert docnums(s.search(parse(geo, "directories"))) == [1, 0]
        assert docnums(s.search(parse(geo, "walking"))) == [2]


def test_a_form_first_written_after_training_is_found_highlighted_and_explained():
    geo = trained(fields.TEXT(stored=True), ["directory", "town"])
    writer = geo.ix.writer()
    writer.add_document(body="directories")
    writer.commit(merge=False)
    with geo.searcher() as s:
        q = parse(geo, "directory")
        hit = s.search(q, terms=True)[1]
        assert hit.matched_terms() == [("body", b"directories")]
        assert ">directories</b>" in s.search(q)[1].highlights("body")
        assert [match.found for match in s.explain(q, 2)] == ["directories"]


def test_the_typed_word_outranks_a_relative_and_two_relatives_outrank_one_word():
    probes = ["lodge town", "hostel town", "hostel town town town", "lodge metro lodge metro"]
    geo = trained(fields.TEXT(), probes + TEXTS)
    geo.pin("hostel", "lodge")
    geo.pin("tram", "metro")
    with geo.searcher() as s:
        assert docnums(s.search(parse(geo, "hostel"), filter={0, 1})) == [1, 0]
        assert docnums(s.search(parse(geo, "hostel OR tram"), filter={2, 3})) == [3, 2]


def test_covering_both_words_through_relatives_beats_repeating_one():
    filler = "town visit local summer "
    probes = [filler + "hostel " * 6, filler + "lodge metro town visit local summer"]
    geo = trained(fields.TEXT(), probes + TEXTS + [probes[0].replace("hostel", "tram")])
    for word, relative in ("hostel", "lodge"), ("tram", "metro"):
        geo.block(word)
        geo.pin(word, relative)
    with geo.searcher() as s:
        assert docnums(s.search(parse(geo, "hostel OR tram"), filter={0, 1})) == [1, 0]


def test_free_text_has_no_syntax(geo):
    with geo.searcher() as s:
        expected = s.search_text("hostel tram").top_n
        for text in "hostel NOT tram", '"hostel" OR (tram?', "+hostel -tram^", "hostel:[tram TO":
            assert s.search_text(text).top_n == expected


def test_relatives_are_on_topic_strongest_first_and_never_the_word_itself(geo):
    for topic in corpora.TOPICS.values():
        relatives = related(geo, topic[1].upper())
        assert next(iter(relatives)) in topic
        assert topic[1] not in relatives
        assert [*relatives.values()] == sorted(relatives.values(), reverse=True)
        assert all(0 < weight <= 1 for weight in relatives.values())
    assert related(geo, "unheard") == related(geo, "") == related(geo, "the") == {}


@pytest.mark.parametrize("kind", ["porter", "snowball", "ours"])
@pytest.mark.parametrize("source", ["stored", "spelling", None])
def test_words_are_readable_where_possible_and_can_always_be_typed_back(pages, kind, source):
    texts = [page["text"] for page in pages[:250]]
    field = fields.TEXT(ANALYZERS[kind](), **({source: True} if source else {}))
    with trained(field, texts).searcher() as s:
        words = {word for _, relatives in s.synonyms() for word, _ in relatives}
        assert len(words) > 200
        for word in words:
            term, *_ = field.process_text(word, mode="query")  # A whole comes before its parts.
            assert s.doc_frequency("body", term), word
    written = {token.text for token in analysis.SimpleAnalyzer()(" ".join(texts))}
    assert len(words & written) >= (0.98 if source else 0.7) * len(words)


def test_stems_are_shown_as_the_documents_write_them():
    texts = ["the directories of a university"] * 2 + ["a folder"]
    for options in {"stored": True}, {"spelling": True}:
        geo = trained(fields.TEXT(analysis.StemmingAnalyzer(), **options), texts)
        geo.pin("folder", "directory", "universe")
        assert related(geo, "folders").keys() == {"directories", "university"}


def test_explain_accounts_for_every_hit(geo):
    q = parse(geo, "(Hostels OR tram) NOT olive")
    relatives = {"hostels": related(geo, "hostel"), "tram": related(geo, "tram")}
    with geo.searcher() as s:
        assert {word: dict(each) for word, each in s.expansions(q).items()} == relatives
        for hit in s.search(q, limit=None):
            matches = s.explain(q, hit.docnum)
            assert matches
            for match in matches:
                assert match.found in hit["body"].split()
                word = {"hotels": "hotel", "beaches": "beach"}.get(match.found, match.found)
                own = word == match.typed.removesuffix("s")
                assert match.weight == (1 if own else relatives[match.typed][word])
        missed = min(set(range(150)) - s.search(parse(geo, "hostel OR tram")).docs())
        assert s.explain(q, missed) == []
        with pytest.raises(hg.HypergeoError, match="150"):
            s.explain(q, 150)


def test_explain_covers_stock_queries_free_text_and_similarity():
    texts = ["sandy beaches by the old towns", "sandy towns", "trams"]
    geo = trained(fields.TEXT(analysis.StemmingAnalyzer(), stored=True), texts)
    with geo.searcher() as s:
        for q, expected in [
            (parse(geo, '"sandy beach"'), {"sandy", "beaches"}),
            (parse(geo, "tow*"), {"towns"}),
            (parse(geo, "town NOT beach"), {"towns"}),
            (s.search_text("Which beach?").q, {"beaches"}),
            (hg.MoreLikeThis(1), {"sandy", "towns"}),
            (query.Every(), set()),
            (query.NullQuery, set()),
        ]:
            assert {match.found for match in s.explain(q, 0)} == expected, q


def test_explain_names_the_field():
    schema = fields.Schema(title=fields.TEXT(), body=fields.TEXT())
    geo = trained(schema, [{"title": "inn", "body": "hotel"}])
    geo.pin("hotel", "inn")
    parser = qparser.MultifieldParser(["title", "body"], schema)
    parser.add_plugin(geo.plugin())
    with geo.searcher() as s:
        matches = s.explain(parser.parse("hotel"), 0)
    assert {(m.fieldname, str(m)) for m in matches} == {
        ("body", "hotel"),
        ("title", "hotel → inn (1.00)"),
    }


def test_strength_scales_what_relatives_score(geo):
    doc = min(found(geo, "hostel") - as_typed(geo, "hostel"))
    with geo.searcher() as s:
        full, half = (s.search(parse(geo, "hostel", strength=x), limit=None) for x in (1, 0.5))
        assert dict(half.items())[doc] == pytest.approx(dict(full.items())[doc] / 2)
        assert s.search(full.q, strength=0.5, limit=None).top_n == half.top_n
    for strength in -1, "1", float("nan"):
        with pytest.raises(hg.HypergeoError, match="strength"):
            geo.plugin(strength=strength)


def test_expansion_has_an_off_switch_for_a_parser_a_query_and_a_word(geo):
    typed = as_typed(geo, "hostel")
    assert found(geo, "hostel", strength=0) == typed < found(geo, "hostel")
    assert found(geo, '"hostel" OR tram') == typed | found(geo, "tram")
    with geo.searcher() as s:
        results = s.search(parse(geo, "hostel"), strength=0)
        assert results.docs() == s.search_text("hostel", strength=0).docs() == typed
        assert results.query_terms(expand=True) == {("body", b"hostel")}
        others = list(related(geo, "hostel"))
        assert s.search(parse(geo, "hostel"), without=others).docs() == typed
        assert found(geo, "hostel", without=others) == typed


def test_under_and_only_stand_ins_match(geo):
    geo.pin("hostel", "tram")
    text = "hostel AND town"
    loose, usual = found(geo, text, precise=False), found(geo, text)
    assert as_typed(geo, text) < usual == found(geo, text, precise=True) < loose
    assert usual == as_typed(geo, "(hostel OR tram) AND town")
    assert loose == found(geo, "hostel") & found(geo, "town")


def test_a_word_with_a_field_name_stays_as_typed(geo):
    geo.pin("hostel", "tram")
    for parser in qparser.QueryParser("body", None), qparser.MultifieldParser(["body"], None):
        parser.add_plugin(geo.plugin())
        with geo.searcher() as s:
            for text in "body:hostel", "body:(hostel OR hostel)":
                assert s.search(parser.parse(text)).docs() == as_typed(geo, "hostel")
            assert s.search(parser.parse("hostel")).docs() >= as_typed(geo, "tram")


def test_a_blocked_relative_stops_matching_at_once_and_after_retraining(geo):
    wrong, *others = related(geo, "hostel")
    geo.block("Hostels", wrong.upper())
    assert list(related(geo, "hostel")) == others
    assert found(geo, "hostel", without=others) == as_typed(geo, "hostel")
    geo.train(seed=1)
    assert wrong not in related(hg.attach(geo.ix), "hostel")
    geo.unblock("hostels", wrong)
    assert not geo.steering().blocked


def test_a_blocked_word_has_only_its_inflections_and_pins(geo):
    geo.block("hotel")
    assert found(geo, "hotel") == as_typed(geo, "hotel OR hotels")
    geo.pin("hotel", "tram")
    assert related(geo, "hotel") == {"tram": 1}


def test_a_pin_works_in_one_direction_even_under_and_and_outlives_the_model(geo):
    geo.pin("guesthouse", "hostel")
    for _ in range(2):
        assert found(geo, "guesthouses") == as_typed(geo, "hostel")
        assert found(geo, "guesthouse lobby") >= as_typed(geo, "hostel lobby") != set()
        assert "guesthouse" not in related(geo, "hostel")
        with geo.searcher() as s:
            assert dict(s.synonyms())["guesthouse"] == [("hostel", 1)]
            assert s.search_text("A guesthouse?").docs() >= as_typed(geo, "hostel")
        geo.train(seed=1)
    geo.unpin("Guesthouse")
    assert not found(geo, "guesthouse")


def test_the_later_of_a_pin_and_a_block_wins_however_they_are_spelt(geo):
    geo.pin("hostel", "tram")
    geo.block("Hostels", "trams")
    assert "tram" not in related(geo, "hostel")
    geo.pin("hostel", "Tram")
    assert "tram" in related(geo, "hostel")


def test_an_open_searcher_keeps_its_lists_until_it_is_refreshed(geo):
    s = geo.searcher()
    geo.block("hostel")
    assert s.related("hostel")
    with s.refresh() as fresh:
        assert not fresh.related("hostel")


@pytest.mark.parametrize("words", [("hotel",), ("hotel", " "), ("hotel", ["inn"])])
def test_a_mistaken_pin_is_refused(geo, words):
    with pytest.raises(hg.HypergeoError):
        geo.pin(*words)
    assert not geo.steering().pinned


def test_a_word_that_the_filter_hides_has_only_its_pins():
    geo = trained(fields.TEXT(), TEXTS)
    geo.pin("hostel", "tram")
    hiding = query.Not(query.Term("body", "hostel"))
    with geo.searcher() as s:
        assert len(s.related("hostel")) > 1
        assert len(s.related("lodge", filter=hiding)) > 1
        assert s.related("hostel", filter=hiding) == [("tram", 1.0)]
