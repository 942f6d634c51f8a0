"""The page in a real browser. Tests that take `url` run on the file and on the server."""

import re

import pytest
from whoosh import query

import hypergeo_whoosh as hg
from hypergeo_whoosh.explorer import create_app, write_map
from tests.explorer.browsers import PHONE, expect, search, settled

OPTIONS = {"link": "https://example.org/{id}", "shade_by": ["country"]}


@pytest.fixture(scope="module")
def url(browser, publish, example_dir):
    with publish(hg.attach(example_dir), **OPTIONS) as url:
        yield url


def picture(page):
    return settled(page).evaluate("document.querySelector('canvas').toDataURL()")


def labels(page):
    return {text.lower() for text in settled(page).locator("#labels text").all_text_contents()}


def topics_of(page, pages):
    topics = {row["title"]: row["topic"] for row in pages}
    return [topics[title] for title in page.locator(".documents .title").all_text_contents()]


def test_a_topic_leads_to_its_documents_and_those_to_more_like_them(visit, url, pages):
    page = visit(url)
    counts = page.locator(".topics a > small").all_text_contents()
    assert sum(map(int, counts)) == 450
    page.locator(".topics a", has_text="wine").click()
    expect(page.locator(".documents li").first).to_be_visible()
    assert topics_of(page, pages)[0] == "wine"
    listed = page.locator(".documents li").count()
    page.get_by_text("Show more").click()
    expect(page.locator(".documents li").nth(listed)).to_be_visible()

    title = page.locator(".documents .title").first.text_content()
    assert page.locator(".documents li").first.locator("[href^='https://example.org/']").count()
    page.get_by_text("More like this").first.click()
    expect(page.locator("h2")).to_have_text(title)
    assert topics_of(page, pages)[:3] == ["wine"] * 3


def test_zooming_in_brings_finer_labels_and_the_address_keeps_the_view(visit, url):
    page = visit(url, **PHONE)
    page.wait_for_load_state("networkidle")
    coarse = labels(page)
    page.click("#zoom-in")
    page.click("#zoom-in")
    page.wait_for_url("**/*at=*_3.24&*")
    fine = labels(page)
    assert len(fine - coarse) >= 3
    shared = visit(page.url, **PHONE)
    shared.wait_for_load_state("networkidle")
    assert len(labels(shared) & fine) >= 0.8 * len(fine)


def test_the_wheel_zooms_and_a_drag_pans_without_opening_a_node(visit, url):
    page = visit(url, reduced_motion="no-preference")
    page.mouse.move(800, 300)
    page.mouse.wheel(0, -400)
    page.wait_for_url("**/*at=*")
    zoomed = page.url
    page.mouse.down()
    page.mouse.move(700, 300, steps=3)
    page.mouse.up()
    expect(page).not_to_have_url(zoomed)
    before, after = (
        [*map(float, re.search("at=([^&]*)", u)[1].split("_"))] for u in (zoomed, page.url)
    )
    assert after[0] > before[0] and after[1:] == before[1:]
    page.click("#zoom-all")
    page.wait_for_url(lambda address: "at=" not in address)


def test_a_search_lights_up_its_nodes_and_can_be_held_to_one(visit, url, pages):
    page = visit(url)
    unlit = picture(page)
    search(page, "vineyards")
    expect(page.locator("#panel [role=status]")).to_contain_text("node")
    assert topics_of(page, pages)[:3] == ["wine"] * 3
    assert picture(page) != unlit
    assert (
        page.locator("#labels text.dim").count()
        > page.locator("#labels text:not(.dim)").count()
        > 0
    )

    node = page.locator(".documents div a").first.get_attribute("href").lstrip("#")
    page.goto(f"{page.url}&{node}")
    expect(page.get_by_text("All hits")).to_be_visible()
    assert len({a.get_attribute("href") for a in page.locator(".documents .swatch + a").all()}) == 1
    page.go_back()
    expect(page.get_by_text("All topics")).to_be_visible()
    search(page, "qwxz")
    expect(page.locator("#panel")).to_contain_text("Nothing was found")


def test_a_related_word_can_be_switched_off_and_on(visit, serving, geo):
    with serving(create_app(geo)) as url:
        page = visit(f"{url}#q=wine")
        expect(page.locator("mark").first).to_be_visible()
        switch = page.locator("[aria-pressed=true]").first
        word = switch.text_content()
        with page.expect_request(f"**/search?*without={word}*"):
            switch.press("Enter")
        expect(page.locator("[aria-pressed=false]")).to_be_focused()
        expect(visit(page.url).locator("[aria-pressed=false]")).to_have_text(word)
        page.locator("[aria-pressed=false]").click()
        expect(page.locator("[aria-pressed=true]").first).to_have_text(word)


def test_pasted_text_lands_on_its_node(visit, url, pages):
    page = visit(url)
    page.click("#paste")
    page.fill("textarea", "qwxz")
    page.get_by_text("Place it").click()
    expect(page.locator("#panel")).to_contain_text("None of these words")
    page.fill("textarea", "We tasted wines in the cellar, then walked among the vines and grapes.")
    page.get_by_text("Place it").click()
    expect(page.locator("#panel")).to_contain_text("The text lands here")
    assert topics_of(page, pages)[0] == "wine"


def test_the_word_map_finds_a_word_with_its_neighbours_and_documents(visit, url, pages):
    page = visit(url)
    page.click("#view-words")
    expect(page.locator("#panel")).to_contain_text("words. ")
    search(page, "beaches")
    expect(page.locator("h3", has_text="Neighbours")).to_be_visible()
    assert topics_of(page, pages)[0] == "beaches"
    assert "beaches" in labels(page)
    search(page, "qwxz")
    expect(page.get_by_role("alert")).to_contain_text("not on the word map")


def test_each_shading_and_theme_paints_its_own_picture(visit, url):
    page = visit(url, color_scheme="dark")
    expect(page.locator("html")).to_have_class("dark")
    pictures = {picture(page)}
    for shading in "Density", "U-matrix", "By country":
        page.select_option("#shade", label=shading)
        pictures.add(picture(page))
    expect(visit(page.url).locator("#legend")).to_contain_text("Greece")
    page.bring_to_front()
    page.click("#theme")
    assert len(pictures | {picture(page)}) == 5


def test_the_keyboard_alone_opens_a_node_and_searches(visit, url):
    page = visit(url)
    page.keyboard.press("/")
    expect(page.locator("#query")).to_be_focused()
    for key in "Tab", "Tab", "ArrowRight", "ArrowDown":
        page.keyboard.press(key)
    count = page.locator("#tip small").text_content()
    page.keyboard.press("Enter")
    expect(page.locator("#panel")).to_contain_text(f"{count}, the most typical first")
    page.keyboard.press("Escape")
    expect(page.locator("#panel")).to_contain_text("450 documents")


def test_on_a_phone_nothing_overflows_and_a_tap_on_a_lit_node_lists_its_hits(visit, url):
    page = visit(f"{url}#q=vineyards", **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    settled(page)
    brightest = page.evaluate("""() => {
        const canvas = document.querySelector('canvas'), {width, height} = canvas;
        const pixels = canvas.getContext('2d').getImageData(0, 0, width, height).data;
        const warmth = (i) => (pixels[4 * i] - pixels[4 * i + 2]) * pixels[4 * i + 3];
        const around = (i) => [-4, 4, -4 * width, 4 * width]
            .reduce((total, step) => total + warmth(i + step), 0);
        let best = 4 * width;
        for (let i = best; i < width * (height - 4); i++) if (around(i) > around(best)) best = i;
        return {x: best % width, y: Math.floor(best / width)};
    }""")
    page.tap("#map", position=brightest)
    expect(page.get_by_text("All hits")).to_be_in_viewport()
    expect(page.locator(".documents li").first).to_be_visible()


def test_markup_stays_text_and_an_unsafe_link_is_no_link(visit, publish, mixed, markup):
    options = {"title": markup, "shade_by": ["kind"], "show": ["kind"], "text": True}
    with publish(mixed, filter=query.Term("access", "public"), **options) as url:
        page = visit(f"{url}#shade=field:kind")
        expect(page.locator("#legend")).to_contain_text("<img src=x")
        search(page, f"{markup} beach?")
        for place in "h1", ".documents .title", ".documents p":
            expect(page.locator(place).first).to_contain_text("<img src=x")
        links = [a.get_attribute("href") for a in page.locator(".documents a").all()]
        outward = [link for link in links if not link.startswith("#")]
        assert all(link.startswith("/pages/") for link in outward)
        assert 0 < len(outward) < page.locator(".documents li").count()
        page.locator(".documents .title").first.click()
        expect(page.locator("#reader .text")).to_contain_text("<img src=x")
        page.click("#view-words")
        expect(page.locator("#panel")).to_contain_text("words. ")
        search(page, "<img src=qwxz>")
        settled(page)
        assert page.locator("img").count() == 0
        assert page.evaluate("window.broken") is None


@pytest.mark.parametrize(
    "view",
    [
        "node=99999&topic=9.9&at=x_y_z&shade=field:text",
        "like=length",
        "read=x&q=+",
        "view=words&node=-1",
    ],
)
def test_a_wrong_address_still_shows_the_map(visit, url, view):
    page = visit(f"{url}#{view}")
    assert labels(page)
    expect(page.locator("#panel a").first).to_be_visible()


def test_an_empty_map_says_so(visit, publish, geo):
    with publish(geo, filter=set()) as url:
        page = visit(url)
        expect(page.locator("#panel")).to_contain_text("There are no documents to show")
        page.press("#map", "ArrowRight")
        page.click("#map")
        search(page, "wine")
        expect(page.locator("#panel")).to_contain_text("Nothing was found")


def test_a_rectangular_map_is_drawn_and_browsed(visit, example_dir, tmp_path):
    geo = hg.attach(example_dir, model_dir=tmp_path)
    geo.train(lattice="rectangular")
    write_map(geo, tmp_path / "map.html")
    page = visit((tmp_path / "map.html").as_uri())
    assert labels(page)
    for key in "ArrowRight", "Enter":
        page.press("#map", key)
    expect(page.locator(".documents li").first).to_be_visible()
