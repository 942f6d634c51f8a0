import pytest
from whoosh import fields

from hypergeo_whoosh.analysis import HypergeoAnalyzer
from hypergeo_whoosh.errors import HypergeoError
from hypergeo_whoosh.explorer.cards import Cards

SCHEMA = fields.Schema(
    key=fields.ID(stored=True, unique=True),
    Name=fields.TEXT(stored=True),
    url=fields.STORED,
    body=fields.TEXT(HypergeoAnalyzer()),
)


def cards(title_field=None, link=None, show=()):
    return Cards(SCHEMA, title_field, link, show)


@pytest.mark.parametrize(
    "url",
    [
        "javascript:alert(1)",
        " JaVaScRiPt:alert(1)",
        "java\tscript:alert(1)",
        "\x01javascript:alert(1)",
        "data:text/html,<b>",
        "file:///notes.txt",
        "//example.org/page",
        "",
        None,
    ],
)
def test_an_unsafe_or_missing_address_gives_no_link(url):
    assert cards().address({"url": url}) is None


@pytest.mark.parametrize(
    ("pattern", "value", "expected"),
    [
        (None, "https://example.org/a%20b?c=d#e", "https://example.org/a%20b?c=d#e"),
        (None, "docs/café menu.html", "docs/caf%C3%A9%20menu.html"),
        (None, "\\\\host\\share", "%5C%5Chost%5Cshare"),
        ("/find?id={url}", "a&b=c#d", "/find?id=a%26b%3Dc%23d"),
        ("https://example.org/{url}", "guides/1", "https://example.org/guides/1"),
        ("/{url}", "/example.org", None),
        ("/page/{url}", 0, "/page/0"),
    ],
)
def test_values_are_encoded_for_their_place_in_the_pattern(pattern, value, expected):
    assert cards(link=pattern).address({"url": value}) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"title_field": "body"}, "no stored field 'body'. Choose from: Name, key, url"),
        ({"show": ["price"]}, "no stored field 'price'"),
        ({"link": "/{key.__class__}"}, "no stored field"),
        ({"link": "/page"}, "names no field"),
        ({"link": "javascript:go({key})"}, "must start with http"),
    ],
)
def test_a_wrong_option_is_refused_with_the_remedy(options, message):
    with pytest.raises(HypergeoError, match=message):
        cards(**options)


def test_a_title_is_one_short_line_or_else_the_opening_words_or_the_key():
    assert cards().title({"Name": " Two\nlines ", "key": "k"}, 3, "The text.") == "Two lines"
    assert cards().title({"Name": "long " * 500}, 3) == "long " * 23 + "long…"
    assert cards().title({"Name": "", "key": "k"}, 3, "The\ntext.") == "The text."
    assert cards().title({"Name": "", "key": "k"}, 3) == "k"
    assert cards().title({}, 3) == "Document 3"
