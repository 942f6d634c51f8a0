"""The passage that answers a query, the marks in a text, and the highlights made from them."""

import random
import re

import pytest
from whoosh import analysis, fields, highlight, query
from whoosh.support.charset import accent_map

import hypergeo_whoosh as hg
from tests.indexes import build, parse, trained

pytestmark = pytest.mark.filterwarnings("ignore:Searching without the maps")

FILLER = "Our guests walk down to the shore and come back for supper. "
ANSWER = "Rinse the kayak with fresh water."
LONG = f"A kayak is for hire. {FILLER * 600}Water is free. {FILLER * 9}{ANSWER} {FILLER * 30}"
OTHERS = ["Water is served with supper.", "The water of the bay is warm.", "Guests like water."]
ANALYZERS = {
    "standard": analysis.StandardAnalyzer(),
    "stemming": analysis.StemmingAnalyzer(),
    "simple": analysis.SimpleAnalyzer(),
    "cased": analysis.RegexTokenizer(),
    "folding": analysis.StemmingAnalyzer() | analysis.CharsetFilter(accent_map),
    "german": analysis.LanguageAnalyzer("de"),
    "fancy": analysis.FancyAnalyzer(),
    "pairs": analysis.SimpleAnalyzer() | analysis.BiWordFilter(),
    "n-grams": analysis.NgramAnalyzer(4),
    "word n-grams": analysis.NgramWordAnalyzer(3, 5),
    "ours": hg.HypergeoAnalyzer(),
}


def untrained(texts, analyzer=None):
    return hg.attach(build(fields.TEXT(analyzer, stored=True), texts))


def any_of(analyzer, text):
    return query.Or([query.Term("body", t.text) for t in analyzer(text, mode="query")])


def marked(text, spans):
    return [text[start:end] for start, end in spans]


@pytest.fixture(scope="module")
def s():
    schema = fields.Schema(
        body=fields.TEXT(analysis.StemmingAnalyzer(), stored=True),
        notes=fields.TEXT(),
        extra=fields.TEXT(stored=True),
        number=fields.NUMERIC(stored=True),
    )
    geo = trained(schema, [{"body": LONG, "notes": "kayak", "number": 7}, *OTHERS])
    geo.block("kayak")
    geo.pin("kayak", "canoe")
    with geo.searcher() as searcher:
        yield searcher


def passage(s, words, text):
    return s.search_text(words)[0].passage("body", text)


@pytest.mark.parametrize("name", ANALYZERS)
def test_the_passage_is_where_the_words_meet_however_far_into_a_text(name):
    analyzer = ANALYZERS[name]
    with untrained([LONG, *OTHERS], analyzer).searcher() as s:
        hit = s.search(any_of(analyzer, "the kayak with fresh water"))[0]
        found = hit.passage("body")
        assert ANSWER in found.text
        assert found.text == LONG[found.start : found.end]
        assert len(found.text) <= 200
        assert "kayak" in " ".join(marked(LONG, found.matches))
        assert re.sub("<.*?>", "", hit.highlights("body", top=1)) == found.text


@pytest.mark.parametrize("name", ANALYZERS)
def test_marks_are_the_tokens_of_the_whole_text(pages, name):
    analyzer, rng = ANALYZERS[name], random.Random(0)
    odd = "Happy ability; İzmir’s café, CAFÉS... os.path.join 3.11 a_b e-mail Straße Москва 京都 "
    with untrained(["kayak"], analyzer).searcher() as s:
        for page in rng.sample(pages, 25):
            text = f"{odd}{page['text'][:600]}\n{odd}"
            words = rng.sample(odd.split(), 2) + rng.sample(page["text"][:600].split(), 2)
            q = any_of(analyzer, " ".join(words))
            terms = {term for _, term in q.all_terms()}
            tokens = analyzer(text, positions=True, chars=True, mode="index")
            expected = {n for t in tokens if t.text in terms for n in range(t.startchar, t.endchar)}
            results = s.search(q | query.Every())
            results.q = q
            assert {n for span in results.marks("body", text) for n in range(*span)} == expected
            found = results[0].passage("body", text)
            assert bool(found.matches) == bool(expected)
            assert {n for span in found.matches for n in range(*span)} <= expected


@pytest.mark.parametrize(
    ("words", "worse", "better"),
    [
        ("fresh water", "The water is fresh.", "It has fresh water."),
        ("fresh water", "Fresh bread and some water.", "It has fresh water."),
        ("kayak water", "Water, water and more water.", "One kayak."),
        ("rinse kayak water", "Rinse kayaks.", "The water is where you rinse off a kayak."),
        ("kayak", "A canoe, a canoe and a canoe.", "One kayak."),
        ("kayak", "A kayakist.", "One canoe."),
    ],
    ids=["order", "nearness", "rarity", "coverage", "typed", "related"],
)
def test_the_better_place_wins_wherever_it_is(s, words, worse, better):
    for parts in (worse, better), (better, worse):
        assert better in passage(s, words, f" {FILLER * 8}".join(parts)).text


def test_a_passage_is_made_of_whole_sentences_or_else_whole_words(s):
    assert passage(s, "rinse", LONG).text == f"{ANSWER} {FILLER * 2}".strip()
    endless = "paddling " * 90 + "kayak " + "drifting " * 90
    assert set(passage(s, "kayak", endless).text.split()) == {"paddling", "kayak", "drifting"}


@pytest.mark.parametrize("text", ["", " \n ", "x" * 5000, f"\n {FILLER * 20}"], ids=len)
def test_a_text_without_the_words_gives_its_opening_and_no_highlights(s, text):
    hit = s.search_text("kayak")[0]
    found = hit.passage("body", text)
    assert text.strip().startswith(found.text)
    assert bool(found.text) == bool(text.strip())
    assert len(found.text) <= 200
    assert (found.matches, hit.highlights("body", text)) == ((), "")


def test_offsets_count_characters(s):
    text = f"İİİ 🛶 ß \ud800 {LONG}"
    assert marked(text, passage(s, "rinsing kayaks", text).matches) == ["Rinse", "kayak"]


def test_every_way_to_a_hit_gives_the_passage(s):
    results = s.search_text("kayak rinse")
    page = s.search_page(results.q, 1)
    hits = (
        results[0],
        results[:1][0],
        next(iter(results)),
        results.copy()[0],
        page[0],
        next(iter(page)),
    )
    assert {ANSWER in hit.passage("body").text for hit in hits} == {True}


def test_a_field_with_no_text_is_explained(s):
    hit = s.search_text("kayak")[0]
    assert hit.passage("extra").text == ""
    assert hit.passage("notes", "One kayak").matches == ((4, 9),)
    for name, cause in ("notes", "not stored"), ("number", "not int"), ("bdy", "no field"):
        with pytest.raises(hg.HypergeoError, match=cause):
            hit.passage(name)


@pytest.mark.parametrize("top", [1, 3, 50])
def test_the_default_markup_is_whooshs(s, top):
    text = f'<i>"Kayak"</i> & kayaks; KAYAK <canoe> Canoes water. {FILLER * 5}' * 4
    quick, stock = (s.search_text("kayak water") for _ in range(2))
    stock.formatter = highlight.HtmlFormatter(tagname="b")
    shown = quick[0].highlights("body", text, top)
    assert shown == stock[0].highlights("body", text, top)
    assert "<i>" not in shown
    assert shown.count(">KAYAK<") == min(top, 4)


def test_a_formatter_an_order_and_a_scorer_are_obeyed(s):
    text = f"A kayak. {FILLER * 9}Two kayaks."
    results = s.search_text("kayak")
    results.formatter = highlight.UppercaseFormatter(between="|")
    assert re.fullmatch(r"A KAYAK.*\|.*KAYAKS\.", results[0].highlights("body", text))
    results.order = lambda fragment: -fragment.startchar
    assert re.fullmatch(r".*KAYAKS\.\|A KAYAK.*", results[0].highlights("body", text))
    results.scorer = lambda fragment: 1 + fragment.startchar
    assert "KAYAKS" in results[0].highlights("body", text, top=1)


def test_the_default_fragmenter_can_be_adjusted_and_reaches_the_end_of_a_long_text(s):
    results = s.search_text("rinse")
    results.fragmenter.surround, results.fragmenter.maxchars = 300, 900
    shown = results[0].highlights("body")
    assert ">Rinse<" in shown
    assert len(shown) > 500


def test_a_wildcard_with_many_terms_is_marked():
    names = [f"pier{number}" for number in range(300)]
    geo = untrained([" ".join(names)])
    with geo.searcher() as s:
        hit = s.search(parse(geo, "pier*"))[0]
        text = f"{FILLER * 9}Meet at Pier77."
        assert marked(text, hit.passage("body", text).matches) == ["Pier77"]


@pytest.mark.parametrize(
    ("words", "written"),
    [("malaga", "Málaga"), ("strasse", "Straße"), ("москва", "МОСКВА"), ("京都", "京都")],
)
def test_a_word_is_found_in_any_spelling_that_the_analyzer_accepts(words, written):
    text = f"Supper. {FILLER * 9}{'東は晴れです。' * 50} {written} supper. {FILLER * 9}"
    with untrained([text], hg.HypergeoAnalyzer()).searcher() as s:
        assert written in marked(text, s.search_text(f"{words} supper")[0].passage("body").matches)


def test_further_excerpts_show_the_words_that_the_first_lacks(s):
    text = f"Rinse the kayak. {FILLER * 9}" * 4 + "Water is free."
    assert ">Water<" in s.search_text("rinse kayak water")[0].highlights("body", text, top=2)


def test_a_relative_says_more_than_a_stop_word(s):
    text = f"Come back for supper. {'Sand and sea. ' * 40}One canoe."
    assert "canoe" in passage(s, "back kayak", text).text


@pytest.mark.parametrize(
    ("words", "written", "shown"),
    [
        ("wifi", "Wi-Fi", "Wi-Fi"),
        ("oquillan", "O’Quillan", "O’Quillan"),
        ("invoice", "parseInvoiceHeader()", "Invoice"),
        ("os.path.join", "(os.path.join)", "os.path.join"),
        ("usa", "U.S.A.", "U.S.A"),
        ("C++", "C# and C++,", "C++"),
        ("会议室", "明天的会议室在三楼", "会议室"),
    ],
)
def test_names_and_their_parts_are_marked(words, written, shown):
    text = f"{FILLER * 9}See {written} there. {FILLER * 9}"
    with untrained([text], hg.HypergeoAnalyzer()).searcher() as s:
        results = s.search_text(words)
        assert marked(text, results[0].passage("body").matches) == [shown]
        assert marked(text, results.marks("body", text)) == [shown]
