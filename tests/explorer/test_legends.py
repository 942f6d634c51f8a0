"""Shadings and their legends, in a real browser at a phone's width."""

from datetime import datetime
from itertools import pairwise

import pytest
from whoosh import fields

from hypergeo_whoosh.explorer import create_app
from tests.explorer.browsers import PHONE, search, settled

MONTHS = ["January", "February", "March", "April"]
# The colours of some elements, as sRGB.
COLOURS = """(elements) => elements.map((element) => {
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context.fillStyle = getComputedStyle(element).backgroundColor;
    context.fillRect(0, 0, 1, 1);
    return [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)];
})"""


@pytest.fixture(scope="module")
def url(browser, build, pages, serving):
    rows = [
        {
            "text": page["text"],
            "year": 1990 + number // 5 if page["topic"] != "wine" else None,
            "price": 1000 * number,
            "day": datetime(2020 + number // 50, 1 + number % 12, 1),
            "stars": [10, 9, 2.5, -1][number % 4],
            "month": MONTHS[-number % 4],
            "shelf": f"A rather long name for shelf {number % 20}",
        }
        for number, page in enumerate(pages[::3])
    ]
    geo = build(rows, text=fields.TEXT(stored=True))
    with serving(create_app(geo, shade_by=sorted(rows[0].keys() - {"text"}))) as url:
        yield url


@pytest.fixture
def legend(visit, url):
    page = visit(url, **PHONE)

    def legend(shading):
        page.select_option("#shade", label=shading)
        keys = settled(page).locator("#legend > span")
        for box in (key.bounding_box() for key in keys.all()):
            assert box["x"] >= 0 and box["x"] + box["width"] <= 360
        assert page.locator("#panel").bounding_box()["height"] > 150
        return keys.all_text_contents()

    legend.page = page
    return legend


def test_a_scale_has_its_unit_and_years_have_no_separator(legend):
    assert legend("Topics")[0] == "a hue for each topic"
    assert legend("Density")[0].startswith("documents in a node:")
    assert ",000" in legend("By price")[0]
    years = legend("By year")
    assert years[0].startswith("mean year:") and "199" in years[0] and "," not in years[0]
    assert {"no value", "empty", "• a document"} <= set(years)
    assert "2020-" in legend("By day")[0]
    assert "hits:" in search(legend.page, "wine").locator("#legend").text_content()


def test_ordered_values_are_in_order_and_grey_is_explained(legend):
    assert legend("By stars")[1:5] == ["-1", "2.5", "9", "10"]
    assert legend("By month")[1:5] == MONTHS
    shelves = legend("By shelf")
    assert [int(text.split()[-1]) for text in shelves[1:17]] == list(range(16))
    assert shelves[17] == "4 others, or none"


@pytest.mark.parametrize("dark", [False, True])
def test_the_colours_of_values_can_be_told_apart(legend, dark):
    if dark:
        legend.page.click("#theme")
    legend("By shelf")
    colours = legend.page.eval_on_selector_all("#legend .swatch", COLOURS)[:16]

    def gap(one, other):
        return sum(abs(a - b) for a, b in zip(one, other, strict=True))

    assert min(gap(*pair) for pair in pairwise(colours)) > 120
    assert min(gap(one, other) for n, one in enumerate(colours) for other in colours[:n]) > 35


def test_topics_that_touch_have_hues_far_apart(visit, serving, geo):
    with serving(create_app(geo)) as url, geo.searcher() as searcher:
        hue = "(all) => all.map((swatch) => Number(swatch.style.getPropertyValue('--hue')))"
        hues = visit(url).eval_on_selector_all(".topics .swatch", hue)
        lattice, topics = searcher.atlas().document_map.lattice, searcher.atlas().regions()[0]
    pairs = {(topics[a], topics[b]) for a in range(len(lattice)) for b in lattice.neighbours(a)}
    gaps = [abs(hues[a] - hues[b]) for a, b in pairs if a > b >= 0]
    assert min(min(gap, 360 - gap) for gap in gaps) >= 44
