import pytest

from hypergeo_whoosh import HypergeoError
from hypergeo_whoosh.typed import search_typed


@pytest.fixture
def search(geo):
    with geo.searcher() as searcher:
        yield lambda text, **options: search_typed(geo, searcher, text, **options)


@pytest.mark.parametrize(
    "text",
    [
        "beach NOT sand",
        "NOT sand",
        "flights NOT USA",
        "UK OR US",
        "NASA AND NOT ESA",
        "(the ferry OR a boat) AND the cabin",
        '"sandy beach"',
        '"no such phrase: at all?"',
        '"no such phrase" hotel',
        'white sand "beach"',
        "ferr*",
        "country:spain beach",
    ],
)
def test_what_was_meant_as_syntax_is_syntax(search, text):
    assert search(text)[1]


@pytest.mark.parametrize(
    "text",
    [
        "a quiet beach",
        "beach NOT sand?",
        'FATAL: role "ferry" lacks a cabin',
        "KeyError: 'beach' OR worse",
        'the table "beach" is not there',
        'unknown option "zzyzx"',
        "IS NOT NULL",
        "NOT NULL",
        "value is NOT NULL",
        "add NOT NULL constraint",
        "404 NOT FOUND",
        "DROP TABLE IF NOT EXISTS",
        "CREATE OR REPLACE VIEW",
        "OR",
        "logical AND",
        "cannot convert char* to int",
        'File "beach.py", line 3\n  ferry()',
        '"beach" https://example.org/a',
        "--force-with-lease",
    ],
)
def test_a_question_or_a_pasted_message_is_free_text(search, text):
    assert not search(text)[1]


def test_the_caller_may_choose(search):
    assert search("IS NOT NULL", syntax=True)[1]
    assert search('unknown option "zzyzx"', syntax=True)[0].is_empty()
    assert not search("beach NOT sand", syntax=False)[1]


@pytest.mark.parametrize(
    "text", ["country:spain", "beach AND country: spain", "title:country:spain", "a OR nosuch:x"]
)
def test_a_field_that_is_not_allowed_is_only_a_word(search, text):
    assert not search(text, fields=["title", "text"], syntax=True)[1]
    assert search("title:beach", fields=["title", "text"])[1]


def test_a_misspelt_field_beside_an_operator_is_an_error(search):
    with pytest.raises(HypergeoError, match="no field 'contry'"):
        search("beach NOT contry:spain")
