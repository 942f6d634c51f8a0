"""The owner's synonyms, with a phrase on either side."""

import random

import pytest
from whoosh import analysis, fields, highlight, qparser, query, scoring

import hypergeo_whoosh as hg
from tests.indexes import docnums, parse, topical, trained

GOODS = {
    "rucksack": "A waxed rucksack with two straps.",
    "day pack": "A waxed day pack with a whistle.",
    "day packs": "Ripstop day packs, in pairs.",
    "apart": "A pack that lasts one long day.",
    "dresser": "An oak dresser.",
    "chest of drawers": "An oak chest of drawers.",
    "muddled": "Drawers in the chest of a toy, and spare drawers.",
    "first aid kit": "A small first aid kit.",
    "two pairs": "Our first aid course has a free hearing aid kit.",
    "retinol": "A jar of retinol.",
    "zinc": "Vitamin tablets with zinc.",
    "wifi": "A wifi mast.",
    "wi-fi": "A wi-fi dongle.",
}
NAMES = list(GOODS)
FILLER, _ = topical(60)
ANALYZERS = {
    "standard": analysis.StandardAnalyzer,
    "stemming": analysis.StemmingAnalyzer,
    "ours": hg.HypergeoAnalyzer,
}


def shop(field):
    return trained(field, [*GOODS.values(), *FILLER], segments=8)


@pytest.fixture(scope="module", params=ANALYZERS)
def shared(request):
    return shop(fields.TEXT(ANALYZERS[request.param](), stored=True))


@pytest.fixture
def geo(shared):
    yield shared
    for phrase in shared.steering().pinned:
        shared.unpin(phrase)
    for phrase in shared.steering().blocked:
        shared.unblock(phrase)


def named(results):
    return [NAMES[doc] for doc in docnums(results) if doc < len(NAMES)]


def found(geo, text, **options):
    with geo.searcher() as s:
        return set(named(s.search(parse(geo, text, precise=True), limit=None, **options)))


def test_a_pinned_phrase_matches_only_where_its_words_stand_together(geo):
    geo.pin("rucksack", "day pack")
    geo.pin("dresser", "chest of drawers")
    geo.pin("bandages", "first aid kit")
    assert found(geo, "rucksacks") == {"rucksack", "day pack", "day packs"}
    assert found(geo, "dresser") == {"dresser", "chest of drawers"}
    assert found(geo, "bandages") == {"first aid kit"}
    assert found(geo, "rucksack whistle") == {"day pack"}


@pytest.mark.parametrize(
    "text",
    ["day pack", "Day Packs", "waxed day pack", "(day AND pack)", "day^2 pack", "day-pack"],
)
def test_a_typed_phrase_finds_its_pins(geo, text):
    geo.pin("day pack", "rucksack")
    assert "rucksack" in found(geo, text)


@pytest.mark.parametrize(
    "text",
    [
        *("day", "pack", "pack day", "day waxed pack", "day OR pack", "day NOT pack"),
        *('"day pack"', 'day "pack"', "day body:pack", "day pack*", "day the pack"),
    ],
)
def test_words_that_were_not_typed_as_the_phrase_do_not(geo, text):
    geo.pin("day pack", "rucksack")
    assert "rucksack" not in found(geo, text)


def test_a_word_that_is_also_typed_outside_the_phrase_has_no_pin_there(geo):
    geo.pin("day pack", "rucksack")
    assert not found(geo, "(day pack whistle zinc) OR (day straps)")


def test_stop_words_and_single_letters_are_part_of_a_typed_phrase(geo):
    geo.pin("chest of drawers", "dresser")
    geo.pin("vitamin a", "retinol")
    assert found(geo, "oak chest of drawers") == {"dresser", "chest of drawers"}
    assert "retinol" in found(geo, "vitamin A")
    assert "retinol" not in found(geo, "vitamin") | found(geo, "vitamin c")


def test_a_hyphenated_word_is_found_as_the_index_has_it(geo):
    geo.pin("wireless", "wi-fi")
    geo.pin("wi-fi", "retinol")
    joins = isinstance(geo.ix.schema["body"].analyzer, hg.HypergeoAnalyzer)
    assert found(geo, "wireless") == ({"wi-fi", "wifi"} if joins else {"wi-fi"})
    assert "retinol" in found(geo, "wi-fi")
    assert "retinol" not in found(geo, "fi")


def test_what_was_typed_ranks_first_and_then_the_synonym_of_the_whole(geo):
    geo.pin("rucksack", "day pack", both=True)
    geo.pin("hotel room", "dresser")
    with geo.searcher() as s:
        assert named(s.search_text("rucksack"))[0] == "rucksack"
        ranked = named(s.search_text("day pack"))
        assert max(map(ranked.index, ["day pack", "day packs"])) < ranked.index("rucksack")
        scores = dict(s.search_text("hotel room", limit=None).items())
    partial = [n for n, text in enumerate(FILLER, len(NAMES)) if "room" not in text and n in scores]
    assert scores[NAMES.index("dresser")] > max(scores[doc] for doc in partial)


def test_a_weight_lowers_a_pin(geo):
    geo.pin("bag", "rucksack", "day pack|0.1")
    with geo.searcher() as s:
        assert s.related("bag") == [("rucksack", 1), ("day pack", 0.1)]
        assert named(s.search_text("bag"))[0] == "rucksack"
    geo.pin("bag", "rucksack|0.1", "day pack")
    with geo.searcher() as s:
        assert named(s.search_text("bag"))[-1] == "rucksack"


@pytest.mark.parametrize("weighting", [scoring.BM25F(B=0.2), scoring.TF_IDF(), scoring.PL2()])
def test_any_weighting_and_a_plain_searcher_use_phrases(geo, weighting):
    geo.pin("rucksack", "day pack", both=True)
    for opener in geo, geo.ix:
        with opener.searcher(weighting=weighting) as s:
            first, *rest = named(s.search(parse(geo, "rucksack", precise=True)))
            assert (first, set(rest)) == ("rucksack", {"day pack", "day packs"})
            assert "rucksack" in named(s.search(parse(geo, "day pack")))


def test_filters_exclusions_and_no_strength_ignore_phrases(geo):
    geo.pin("rucksack", "day pack")
    assert found(geo, "waxed NOT rucksack") == {"day pack"}
    assert found(geo, "waxed", filter=parse(geo, "rucksack")) == {"rucksack"}
    assert found(geo, "rucksack", strength=0) == {"rucksack"}
    assert found(geo, "rucksack", without="day packs") == {"rucksack"}


def test_a_block_takes_a_phrase_off_and_leaves_its_words_alone(geo):
    with geo.searcher() as s:
        learnt = s.related("hotel")
    geo.pin("rucksack", "day pack", both=True)
    geo.block("Rucksacks", "Day Packs")
    geo.block("hotel lobby")
    assert geo.steering().pinned == {"day pack": ("rucksack",)}
    with geo.searcher() as s:
        assert s.related("hotel") == learnt


def test_unpinning_both_ways_undoes_pinning_both_ways(geo):
    geo.pin("rucksack", "day pack", "knapsack", both=True)
    geo.unpin("rucksack", "day pack", both=True)
    assert geo.steering().pinned == {"rucksack": ("knapsack",), "knapsack": ("rucksack",)}
    geo.unpin("rucksack", both=True)
    assert not geo.steering().pinned


def test_a_phrase_is_marked_only_where_its_words_stand_together(geo):
    geo.pin("bag", "day pack", "chest of drawers")
    text = "One day people pack. Two Day Packs, a chest, and a chest of drawers; day after day."
    with geo.searcher() as s:
        results = s.search(parse(geo, "bag whistle"))
        marked = [text[start:end] for start, end in results.marks("body", text)]
        assert " ".join(marked).replace(" of", "") == "Day Packs chest drawers"
        assert "pack</b>" in results[0].highlights("body")
        results.fragmenter = highlight.WholeFragmenter()
        results.formatter = highlight.UppercaseFormatter()
        shown = results[0].highlights("body", text="a day pack for a day out")
        assert shown == "a DAY PACK for a day out"


def test_explanations_name_phrases(geo):
    geo.pin("day pack", "rucksack", both=True)
    with geo.searcher() as s:
        word, phrase = parse(geo, "rucksack"), parse(geo, "day packs")
        assert s.explain(word, 1) == [hg.Match("rucksack", "day pack", "body", 1)]
        assert s.explain(word, NAMES.index("apart")) == []
        assert s.explain(phrase, 0) == [hg.Match("day packs", "rucksack", "body", 1)]
        assert s.expansions(phrase)["day packs"] == s.related("day pack") == [("rucksack", 1)]
        listed = dict(s.synonyms())
        assert (listed["rucksack"], listed["day pack"]) == ([("day pack", 1)], [("rucksack", 1)])


def test_a_phrase_that_no_allowed_document_has_is_never_named(geo):
    geo.pin("rucksack", "day pack")
    q, mask = parse(geo, "rucksack"), {1, 2}
    with geo.searcher() as s:
        assert s.related("rucksack", mask={1}) == [("day pack", 1)]
        assert s.related("rucksack", mask=mask) == s.expansions(q, mask=mask)["rucksack"] == []
        assert "rucksack" not in dict(s.synonyms(mask=mask))
        results = s.search(q, mask=mask)
        assert results.marks("body", "a day pack") == []
        assert results.query_terms(expand=True) == {("body", b"rucksack")}


def test_every_spelling_that_an_allowed_document_has_is_listed(geo):
    geo.pin("pack", "rucksack")
    with geo.searcher() as s:
        assert "packs" not in dict(s.synonyms())
        assert dict(s.synonyms(spellings=True)).keys() >= {"pack", "packs"}
        assert "packs" not in dict(s.synonyms(mask={2}, spellings=True))


def test_a_word_with_a_pin_is_not_respelt(geo):
    with geo.searcher() as s:
        assert s.search_text("whistel").corrected == "whistle"
        assert s.search_text("rucksak").corrected == "rucksack"
    geo.pin("rucksak", "retinol")
    geo.pin("tin whistel", "zinc")
    assert found(geo, "rucksak") == {"retinol"}
    assert found(geo, "tin whistel") == {"zinc"}


def test_a_misspelt_phrase_finds_its_pins(geo):
    geo.pin("waxed rucksack", "retinol")
    assert found(geo, "waxed rucksak") == {"rucksack", "retinol"}
    with geo.searcher() as s:
        assert "retinol" in named(s.search_text("waxed rucksak"))


def test_phrases_of_a_script_without_spaces():
    geo = trained(
        fields.TEXT(hg.HypergeoAnalyzer()),
        ["新しい液晶画面です", "画面と液晶", "薄型電視機", *FILLER],
    )
    geo.pin("電視機", "液晶画面")
    with geo.searcher() as s:
        assert s.search(parse(geo, "電視機")).docs() == s.search_text("電視機").docs() == {0, 2}


def test_a_field_without_positions_needs_all_the_words():
    geo = shop(fields.TEXT(phrase=False))
    geo.pin("bag", "day pack", "oak whistle")
    assert found(geo, "bag") == {"day pack", "day packs", "apart"}


def test_new_documents_are_found_by_a_phrase_and_a_delete_ignores_it():
    geo = shop(fields.TEXT())
    geo.pin("rucksack", "bivvy sack")
    with geo.ix.writer() as writer:
        writer.add_document(body="sack bivvy")
        writer.add_document(body="bivvy sack")
    with geo.ix.writer() as writer:
        assert writer.delete_by_query(parse(geo, "rucksack")) == 1
    with geo.searcher() as s:
        assert len(s.search(parse(geo, "rucksack"))) == 1


def test_a_phrase_counts_in_each_field_and_in_queries_that_are_joined():
    schema = fields.Schema(title=fields.TEXT(), body=fields.TEXT(analysis.StemmingAnalyzer()))
    docs = [{"title": "day packs", "body": "waxed"}, {"title": "day", "body": "pack waxed"}]
    geo = trained(schema, [*docs, *FILLER])
    geo.pin("little bag", "day pack")
    parser = qparser.MultifieldParser(["title", "body"], schema)
    parser.add_plugin(geo.plugin())
    with geo.searcher() as s:
        assert s.search_text("little bags").docs() == {0}
        assert s.search(query.And([parser.parse("little bag"), parser.parse("waxed")])).docs() == {
            0
        }


def test_random_phrases_are_found_in_short_and_long_documents():
    rng, words = random.Random(0), [f"w{number}" for number in range(14)]
    texts = [" ".join(rng.choices(words, k=rng.choice([5, 30, 900]))) for _ in range(50)]
    geo = trained(fields.TEXT(), texts, segments=3)
    phrases = [rng.choices(words, k=rng.randint(2, 4)) for _ in range(25)]
    for number, phrase in enumerate(phrases):
        geo.pin(f"head{number}", " ".join(phrase))
    with geo.searcher() as s:
        for number, phrase in enumerate(phrases):
            expected = {n for n, text in enumerate(texts) if f" {' '.join(phrase)} " in f" {text} "}
            assert s.search(parse(geo, f"head{number}")).docs() == expected
