import pytest
from whoosh import index

from hypergeo_whoosh.sources import OUTLINE_FIELD, Place, index_sources, locate
from tests.sources.samples import docx, pdf

PROSE = "Boats leave the harbour every hour."


@pytest.fixture
def place(save, tmp_path):
    """Index a file, and return the end of the link to a word in it, and the heading."""

    def place(name, content, word="lanolin"):
        path = save(name, content)
        index_sources(tmp_path / "index", path)
        with index.open_dir(tmp_path / "index").searcher() as s:
            stored = s.document(path=str(path))
            assert OUTLINE_FIELD not in s.reader().indexed_field_names()
        assert "\ufdd0" not in stored["text"] + stored["title"]
        found = locate(stored, stored["text"].index(word))
        return found.link and found.link.removeprefix(path.as_uri()), found.heading

    return place


@pytest.mark.parametrize(
    "opening",
    [
        '<h2 id="care">Winch care</h2>',
        "<H2 ID=care>\n  Winch\n  <em>care</em></H2>",
        '<h2><a name="care"></a>Winch care</h2>',
        '<h2>Winch care<span><a href="#care" id="care">#</a></span></h2>',
        '<a id="care"></a><h2>Winch care</h2>',
        '<section id="care"><h2>Winch care<a class="headerlink" href="#care">¶</a></h2>',
        '<div class="sect2" id="care"><div><div><div><h3>Winch care</h3></div></div></div>',
        '<dl><dt id="care">Winch care</dt><dd>',
    ],
)
def test_an_html_heading_is_found_with_its_anchor(place, opening):
    before = f'<ul><li><a href="#care">Winch care</a></ul><h1 id="top">Cafe\u0301 🌧</h1><p>{PROSE}'
    page = f'{before}</p>{opening}<p>Use lanolin.</p><h2 id="next">Next</h2><p>{PROSE}'
    assert place("a.html", page) == ("#care", "Winch care")
    assert place("a.html", page, "Winch care\n") == ("#care", "Winch care")
    assert place("a.html", page, "Next") == ("#next", "Next")


def test_a_heading_without_an_anchor_is_reached_from_the_one_above(place):
    page = f'<p>{PROSE}<h2 id="a b">Winch</h2><p>Turn it.<h3>Care</h3><p>Use lanolin.'
    assert place("50% #1.html", page) == ("#a%20b", "Care")
    assert place("50% #1.html", page, "Boats") == ("", None)


def test_a_page_links_to_its_own_address(place):
    page = '<link rel=canonical href="https://example.org/a#x"><h1 id=b>B</h1><p>Use lanolin.'
    assert place("a.html", page) == ("https://example.org/a#b", "B")


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ("## What's `on_deck`, *today*?", ("#whats-on_deck-today", "What's on_deck, today?")),
        ("Care\n----", ("#care-1", "Care")),
        ("## Care {#greasing}", ("#greasing", "Care")),
        ("```\n# Not a heading\n```", ("#care", "Care")),
    ],
)
def test_a_markdown_heading_has_the_anchor_that_github_gives_it(place, heading, expected):
    assert place("a.md", f"# Care\n\n{PROSE}\n\n{heading}\n\nUse lanolin.") == expected


def test_a_pdf_links_to_its_page_even_after_a_blank_one(place):
    assert place("a.pdf", pdf(PROSE, "", "lanolin helps", PROSE)) == ("#page=3", "page 3")


def test_a_word_document_has_headings_but_no_anchors(place):
    assert place("a.docx", docx(("Heading1", "Care"), ("", "Use lanolin."))) == ("", "Care")


@pytest.mark.parametrize(
    ("url", "link"), [("https://example.org/a", "https://example.org/a"), ("javascript:x", None)]
)
def test_a_row_links_only_to_a_web_address(place, url, link):
    assert place("a.csv", f"text,url\nlanolin,{url}") == (link, None)


@pytest.mark.parametrize(
    "stored", [{}, {"path": 7}, {"id": "a", "path": "a", "title": "A", "text": "lanolin"}]
)
def test_a_document_of_another_index_has_no_place(stored):
    assert locate(stored, 0) == Place(None, None)
