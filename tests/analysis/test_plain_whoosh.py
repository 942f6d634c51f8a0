"""What an index with our analyzer finds through Whoosh's own parser and searcher."""

import unicodedata

import pytest
from whoosh import fields, qparser
from whoosh.filedb.filestore import RamStorage

from hypergeo_whoosh import HypergeoAnalyzer

PAGES = {
    "cafes": "The Cafés of Málaga have directories",
    "theatres": "Theatres near Berlin",
    "setting": "Raise settings.UPLOAD_LIMIT before lunch",
    "prose": "An upload limit stops a dry run at the path to join",
    "dotted": "Call shop.cart.total twice",
    "flag": "Pass --dry-run or -q first",
    "camel": "JavaScript engines call readMeterValue",
    "lower": "javascript engines differ",
    "part": "Gasket QZ-7731-B ships with v4.2.9 from ann@depot.example",
    "joined": "Gasket QZ7731 arrives by email",
    "hyphen": "Low-cost e-mail from O’Dowd",
    "spaced": "Low cost 100 watt bulbs",
    "c": "C pointers",
    "cpp": "C++ templates",
    "csharp": "C# records on ASP.NET",
    "net": "Mend a net, having tea",
    "library": "我在图书馆看书",
    "scattered": "书上的地图在旅馆",
    "school": unicodedata.normalize("NFD", "학교에서 만나요"),
    "not-school": "교실과 학생",
}


def indexed(pages, language="english", **options):
    body = fields.TEXT(HypergeoAnalyzer(language), stored=True, spelling=True, **options)
    ix = RamStorage().create_index(fields.Schema(id=fields.STORED, body=body))
    with ix.writer() as writer:
        for key, text in pages.items():
            writer.add_document(id=key, body=text)
    return ix.searcher()


@pytest.fixture(scope="module", params=[False, True], ids=["retokenised", "chars"])
def searcher(request):
    with indexed(PAGES, chars=request.param) as searcher:
        yield searcher


def search(searcher, text):
    return searcher.search(qparser.QueryParser("body", searcher.schema).parse(text), terms=True)


def found(searcher, text):
    return {hit["id"] for hit in search(searcher, text)}


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        # Identifiers, whole and by their parts
        ("upload_limit", "setting"),
        ("upload limit", "setting prose"),
        ("shop.cart.total", "dotted"),
        ("cart.total", "dotted"),
        ("cart", "dotted"),
        ("--dry-run", "flag"),
        ("-q", "flag"),
        ("dry-run", "flag prose"),
        ("readmetervalue", "camel"),
        ("meter value", "camel"),
        ("JavaScript", "camel lower"),
        ("QZ-7731", "part joined"),
        ("7731", "part joined"),
        ("QZ-7731-B", "part"),
        ("4.2", "part"),
        ("4.2.9", "part"),
        ("ann@depot.example", "part"),
        ("depot.example", "part"),
        ("C", "c"),
        ("c++", "cpp"),
        ("C#", "csharp"),
        (".NET", "csharp"),
        # Spellings
        ("e-mail", "joined hyphen"),
        ("emails", "joined hyphen"),
        ("low-cost", "hyphen spaced"),
        ("100-watt", "spaced"),
        ("odowd", "hyphen"),
        ("O'Dowd", "hyphen"),
        ("dowd", "hyphen"),
        # Stop words
        ("the theatres", "theatres"),
        ("HAVING", "net"),
        ('"having"', "net"),
        ('"cafe of malaga"', "cafes"),
        ('"cafe in malaga"', ""),
        # Phrases
        ('"raise settings.upload_limit before"', "setting"),
        ('"upload_limit"', "setting"),
        ('"upload limit"', "setting prose"),
        ('"pass --dry-run or"', "flag"),
        ('"JavaScript engines"', "camel lower"),
        ('"low cost e-mail from"', "hyphen"),
        # Wildcards
        ("MÁL*", "cafes"),
        ("directory*", "cafes"),
        ("m?lag*", "cafes"),
        ("upload_l*", "setting"),
        ("shop.cart.t*", "dotted"),
        ("readMeterV*", "camel"),
        ("--dry-*", "flag"),
        ("QZ-77*", "part joined"),
        # Scripts without spaces
        ("图书馆", "library"),
        ("图书", "library"),
        ("馆", "library scattered"),
        ('"在图书馆"', "library"),
        ("학교", "school"),
    ],
)
def test_a_query_finds_just_these(searcher, text, keys):
    assert found(searcher, text) == set(keys.split())


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("cafe", ">Cafés</b> of"),
        ("upload_limit", ">UPLOAD_LIMIT</b>"),
        ("meter", ">Meter</b>Value"),
        ("odowd email", ">e-mail</b> from"),
        ("图书", ">图书</b>馆"),
    ],
)
def test_highlights_show_the_word_as_written(searcher, text, marked):
    assert marked in search(searcher, text)[0].highlights("body")


def test_spelling_suggests_whole_words(searcher):
    assert searcher.suggest("body", "directorys") == ["directories"]


def test_a_german_compound_is_found_by_its_parts_however_it_spells_an_umlaut():
    pages = {"umlaut": "Die Kündigungsfrist", "spelt": "Kuendigungsfristen", "verb": "Der Vertrag"}
    with indexed(pages | {"part": "Eine Frist"}, "german") as searcher:
        assert found(searcher, "Kündigung") == {"umlaut", "spelt"}
        assert found(searcher, "Fristen") == {"umlaut", "spelt", "part"}
        assert found(searcher, "Kündigungsfrist") == {"umlaut", "spelt"}
        assert found(searcher, "tragen") == set()
