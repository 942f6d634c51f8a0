"""The offline file in a real browser, beside the library."""

import random
import re
from collections import Counter
from statistics import mean

import pytest
from whoosh import analysis, fields

import hypergeo_whoosh as hg
from hypergeo_whoosh.explorer import packing, write_map
from tests.encoders import Encoder
from tests.explorer.browsers import expect, search

# Asks as a shared address does, which is quicker than typing.
TOP_TENS = """async (words) => {
    const found = [];
    document.querySelector("main").hidden = true; // Painting takes most of the time.
    for (const q of words) {
        await new Promise((done) => {
            addEventListener("hashchange", done, {once: true});
            location.hash = new URLSearchParams({q});
        });
        while (document.querySelector("[aria-busy=true]"))
            await new Promise((go) => setTimeout(go));
        found.push([...document.querySelectorAll(".title")].slice(0, 10).map((e) => e.textContent));
    }
    return found;
}"""
INDEXES = {
    "ours": lambda: fields.TEXT(hg.HypergeoAnalyzer(), stored=True),
    "not stemmed": lambda: fields.TEXT(stored=True),
    "not stored": lambda: fields.TEXT(analysis.StemmingAnalyzer()),
}


@pytest.fixture(scope="module")
def url(browser, example_dir, tmp_path_factory):
    write_map(hg.attach(example_dir), path := tmp_path_factory.mktemp("file") / "map.html")
    return path.as_uri()


def common_words(pages):
    words = (set(re.findall(r"[^\W\d_]+", page["text"].lower())) for page in pages)
    return sorted(word for word, n in Counter(w for each in words for w in each).items() if n >= 3)


@pytest.mark.parametrize("kind", INDEXES)
def test_the_file_finds_words_and_ranks_them_as_the_library_does(
    visit, build, pages, tmp_path, kind
):
    geo = build(
        [{"title": p["title"], "text": p["text"]} for p in pages[::2]], text=INDEXES[kind]()
    )
    write_map(geo, path := tmp_path / "map.html")
    words = random.Random(0).sample(common_words(pages[::2]), 100)
    with geo.searcher() as searcher:
        expected = [[hit["title"] for hit in searcher.search_text(word)] for word in words]
    pairs = zip(words, expected, visit(path.as_uri()).evaluate(TOP_TENS, words), strict=True)
    shares = {word: len({*best} & {*ours}) / len({*best}) for word, best, ours in pairs if best}
    assert len(shares) > 80 and mean(shares.values()) >= 0.9
    assert [word for word, share in shares.items() if not share] == []


def test_every_label_on_the_page_finds_something(visit, url, geo):
    with geo.searcher() as searcher:
        atlas = searcher.atlas()
        groupings = *atlas.regions(), range(len(atlas.counts))
        labels = sorted({label for g in groupings for each in atlas.labels(g) for label in each})
    found = visit(url).evaluate(TOP_TENS, labels)
    assert [label for label, titles in zip(labels, found, strict=True) if not titles] == []


@pytest.mark.parametrize("taught", [False, True], ids=["plain", "encoder"])
def test_a_pasted_text_lands_on_the_librarys_node_or_beside_it(
    visit, url, geo, pages, tmp_path, taught
):
    if taught:
        hg.attach(geo.ix, model_dir=tmp_path, encoder=Encoder()).train()
        write_map(geo := hg.attach(geo.ix, model_dir=tmp_path), tmp_path / "map.html")
        url = (tmp_path / "map.html").as_uri()
    page, near = visit(url), []
    with geo.searcher() as searcher:
        atlas = searcher.atlas()
        for text in (row["text"][100:400] for row in pages[::22]):
            search(page, text).wait_for_url("**/*pin=1*")
            node, landed = atlas.locate(text), int(re.search(r"node=(\d+)", page.url)[1])
            near.append(landed in [node, *atlas.document_map.lattice.neighbours(node)])
    assert mean(near) >= 0.8


@pytest.fixture
def small(visit, build, pages, tmp_path):
    rows = [{"title": f"Page {n}", "text": page["text"]} for n, page in enumerate(pages[:30])]
    rows += [{"title": f"Asia {n}", "text": "Germanium from the kölsch 北京 lab"} for n in range(3)]
    rows += [{"title": "Quokkas", "text": "A walrus swims."}]
    write_map(build(rows, text=INDEXES["ours"]()), path := tmp_path / "map.html")
    return visit(path.as_uri())


def test_the_file_says_when_it_lacks_a_word_and_offers_no_look_alike(small):
    for word in "germaniac", "walrus":
        expect(search(small, word).locator(".notice")).to_contain_text(f"lacks the word “{word}”")
        assert not small.locator(".documents li").count()
    expect(search(small, "quokkas").locator(".notice").last).to_contain_text("found in titles")
    expect(small.locator(".title")).to_have_text(["Quokkas"])
    for typed in "the KOLSCH", "labs", "北京", "(germanium),":
        expect(search(small, typed).locator(".title").first).to_contain_text("Asia")
        assert small.locator(".title").count() < 25
        assert not small.locator(".notice").count()
    expect(search(small, '"germanium lab"').locator(".notice")).to_contain_text("no phrases")


def test_a_file_that_is_full_keeps_each_words_best_hits(visit, geo, tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "_BYTES", 0)
    monkeypatch.setattr(packing, "_FEWEST_HITS", 15)
    write_map(geo, path := tmp_path / "map.html")
    page = visit(f"{path.as_uri()}#q=wine")
    expect(page.locator(".notice")).to_contain_text("only the best 15 hits")
    with geo.searcher() as searcher:
        best = [hit["title"] for hit in searcher.search_text("wine")]
    assert page.locator(".title").all_text_contents()[:10] == best


def test_with_the_text_a_word_of_one_document_is_found(visit, geo, tmp_path):
    write_map(geo, path := tmp_path / "map.html", text=True)
    page = visit(f"{path.as_uri()}#q=trekking")
    expect(page.locator("mark", has_text="trekking").first).to_be_visible()
