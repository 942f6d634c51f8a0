"""What most visitors do, in Chromium and in Firefox, on the file and on the server."""

import pytest

import hypergeo_whoosh as hg
from tests.explorer import browsers

WINE = "We tasted wines in the cellar, then walked among the vines and grapes."
SCROLL = "document.querySelector('#panel').scrollTop"


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def tab(request, tmp_path_factory):
    with getattr(browsers, f"{request.param}_tab")(tmp_path_factory.mktemp("profile")) as tab:
        yield tab


@pytest.fixture(scope="module")
def url(publish, example_dir):
    with publish(hg.attach(example_dir), text=True, shade_by=["country"]) as url:
        yield url


@pytest.fixture
def topics(pages):
    known = {page["title"]: page["topic"] for page in pages}
    return lambda tab: [known[title] for title in tab.texts(".documents .title")]


def test_the_map_is_drawn_and_a_topic_lists_its_documents(tab, url, topics):
    tab.open(url)
    tab.shows("#labels text", "Wine")
    tab.click(".topics a", "Wine")
    tab.shows("h2", "Wine")
    assert topics(tab)[0] == "wine"
    tab.click("#map")  # The view is framed on the topic, so its middle is one of its nodes.
    tab.shows("#panel p", "the most typical first")


def test_a_hit_is_read_with_its_matches_marked_and_its_likes_beside_it(tab, url, pages, topics):
    tab.open(url)
    tab.type("#query", "vineyards\n")
    tab.shows("#panel [role=status]", "hits in")
    title = tab.texts(".documents .title")[0]
    tab.click(".documents .title")
    tab.shows("#reader h2", title)
    assert tab.texts("#reader .text") == [page["text"] for page in pages if page["title"] == title]
    assert any(text.lower().startswith("vineyard") for text in tab.texts("#reader .best mark"))
    assert topics(tab)[:2] == ["wine"] * 2 and title not in tab.texts(".documents .title")

    tab.open(tab.run("location.href"))
    tab.shows("#reader h2", title)
    tab.click("#reader a", "Back")
    tab.shows("#panel [role=status]", "hits in")


def test_hits_and_completions_follow_the_keys_in_one_step_of_the_history(tab, url, topics):
    tab.open(url)
    tab.type("#query", "vin")
    tab.shows("#completions a", "vin")
    tab.type("#query", "eya")
    tab.until("location.hash.includes('vineya')")
    tab.shows("#panel [role=status]", "hits in")
    assert topics(tab)[0] == "wine" and tab.run("document.activeElement.value") == "vineya"
    tab.click("#completions a", "vineyard")
    tab.until("document.querySelector('#query').value.startsWith('vineyard')")
    tab.back()
    tab.back()
    tab.shows(".topics a")


def test_not_leaves_out_what_it_names(tab, url, pages):
    texts = {page["title"]: f"{page['title']} {page['text']}".lower() for page in pages}
    found = []
    for typed in "wine cellar", "wine NOT cellar":
        tab.open(url)
        tab.type("#query", f"{typed}\n")
        tab.shows("#panel [role=status]", "hits in")
        found.append(any("cellar" in texts[title] for title in tab.texts(".documents .title")))
    assert found == [True, False]


def test_back_and_a_change_of_theme_or_shading_keep_the_list_as_it_was(tab, url):
    tab.open(f"{url}#q=beach")
    first_page = len(tab.texts(".documents li"))
    tab.click("button", "Show more")
    tab.until(f"document.querySelectorAll('.documents li').length > {first_page}")
    titles = tab.texts(".documents .title")
    tab.run("document.querySelector('.documents li:last-child').scrollIntoView()")
    scroll = tab.run(SCROLL)
    assert scroll > 500

    def is_as_it_was():
        tab.shows("#panel [role=status]", "hits in")
        return (tab.texts(".documents .title"), tab.run(SCROLL)) == (titles, scroll)

    tab.click(".documents li:last-child .title")
    tab.shows("#reader h2", titles[-1])
    tab.back()
    assert is_as_it_was()
    tab.click("#theme")
    assert is_as_it_was()
    tab.type("#shade", "D")
    tab.until("location.hash.includes('density')")
    assert is_as_it_was()
    tab.go("about:blank")
    tab.back()
    assert is_as_it_was()


def test_a_pasted_text_lands_and_outlives_back_and_the_theme(tab, url, topics):
    tab.open(url)
    tab.click("#paste")
    tab.shows("textarea")
    tab.type("textarea", WINE)
    tab.click("#theme")
    tab.click("button", "Place it")
    tab.shows("h3", "The text lands here")
    assert topics(tab)[0] == "wine"
    tab.back()
    tab.shows("textarea", WINE)
    assert "tasted" not in tab.run("location.href")
