"""The served page in a real browser: reading, changes under an open page, errors and logins."""

import subprocess
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from flask import Flask, abort, redirect, request, session, url_for
from flask_login import LoginManager, UserMixin, current_user, login_user, logout_user
from werkzeug.middleware.proxy_fix import ProxyFix
from whoosh import fields, query

import hypergeo_whoosh as hg
from hypergeo_whoosh.explorer import create_app, create_blueprint
from hypergeo_whoosh.sources import index_sources
from tests.explorer.browsers import PHONE, expect, free_port, program, search, settled
from tests.sources.samples import pdf

NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
  uwsgi_temp_path .; scgi_temp_path .;
  upstream my_site {{ server {upstream}; }}
  server {{
    listen 127.0.0.1:{port};
    location /docs/ {{ proxy_pass http://my_site/; {headers} }}
  }}
}}
"""


def prose():
    return fields.TEXT(hg.HypergeoAnalyzer(), stored=True)


def titles(page):
    return settled(page).locator(".documents .title").all_text_contents()


@pytest.fixture
def changing(build, pages):
    """An index of its own with no unique field, in which titles and texts are stored."""
    return build([{"title": p["title"], "text": p["text"]} for p in pages[::3]], text=prose())


@pytest.fixture
def proxy(tmp_path):
    nginx = program("nginx", "nginx", "/usr/sbin/nginx")

    @contextmanager
    def proxy(url, headers=""):
        port, settings = free_port(), tmp_path / "nginx.conf"
        settings.write_text(NGINX.format(upstream=urlsplit(url).netloc, port=port, headers=headers))
        with subprocess.Popen([nginx, "-p", tmp_path, "-c", settings, "-e", "stderr"]) as server:
            try:
                while not (tmp_path / "nginx.pid").exists() and server.poll() is None:
                    time.sleep(0.02)
                yield f"http://127.0.0.1:{port}/docs/"
            finally:
                server.terminate()

    return proxy


@pytest.mark.parametrize("screen", [{}, PHONE], ids=["desktop", "phone"])
def test_pages_and_pdfs_open_at_their_best_passage(visit, serving, pages, tmp_path, screen):
    (folder := tmp_path / "docs").mkdir()
    filler = "".join(f"<p>{page['text']}</p>" for page in pages[:12])
    manual = (
        f"<title>Manual</title>{filler}<h2 id=fuses>Fuses</h2><p>🔌 Reset the thermostat.{filler}"
    )
    (folder / "manual.html").write_text(f"<meta charset=utf-8>{manual}", "utf-8")
    (folder / "ferries.pdf").write_text(pdf("Boats leave daily.", "The hovercraft is faster."))
    index_sources(tmp_path / "idx", folder)
    (geo := hg.attach(tmp_path / "idx")).train()
    with serving(create_app(geo, link="/files/{title}")) as url:
        page = visit(url, **screen)
        for word, place, link in [
            ("thermostat", "Manual › Fuses", "/files/Manual#fuses"),
            ("hovercraft", "Ferries › page 2", "/files/Ferries#page=2"),
        ]:
            search(page, word).locator(".documents .title").first.click()
            expect(page.locator("#reader .best mark")).to_have_text(word)
            expect(page.locator("#reader .best mark")).to_be_in_viewport()
            expect(page.locator("#reader .bar")).to_contain_text(place)
            expect(page.locator("#reader").get_by_text("Original")).to_have_attribute("href", link)
            expect(page.get_by_text("Similar documents")).to_be_in_viewport()


def test_quotes_ask_for_a_phrase(visit, serving, build):
    texts = "red wine from the hills", "wine in a red glass", "white wine", "red roofs"
    with serving(create_app(build([{"text": text} for text in texts], text=prose()))) as url:
        page = visit(url)
        assert len(titles(search(page, "red wine"))) == 4
        # With no title, a document goes by its opening words.
        assert titles(search(page, '"red wine"')) == ["red wine from the hills"]


def test_a_misspelt_word_is_corrected_unless_the_visitor_insists(visit, serving, geo):
    with serving(create_app(geo)) as url:
        page = visit(url)
        right = titles(search(page, "monastery"))
        assert titles(search(page, "monastry")) == right
        expect(page.locator(".corrected")).to_contain_text("Showing results for monastery")
        page.locator(".documents .title").first.click()
        expect(page.locator("#reader mark", has_text="monaster").first).to_be_visible()
        page.go_back()
        page.click(".corrected a")
        expect(page.locator("#panel")).to_contain_text("Nothing was found")


@pytest.mark.parametrize("screen", [{}, PHONE], ids=["desktop", "phone"])
def test_the_arrow_keys_choose_a_completion(visit, serving, geo, screen):
    with serving(create_app(geo)) as url:
        page = visit(url, **screen)
        page.fill("#query", "old monas")
        expect(page.locator(".documents li").first).to_be_in_viewport()
        second = page.locator("#completions a").nth(1).text_content()
        for key in "ArrowDown", "ArrowRight", "Enter":
            page.keyboard.press(key)
        expect(page.locator("#query")).to_have_value(second)
        expect(page.locator("#map")).to_be_visible()


def test_a_nodes_count_is_the_length_of_its_list(visit, serving, geo):
    with serving(create_app(geo)) as url:
        page = visit(f"{url}#q=town+beach+wine+castle+walk+village")
        for key in "ArrowRight", "ArrowDown":
            page.press("#map", key)
        hits = int(page.locator("#tip small").text_content().partition(" hit")[0])
        page.press("#map", "Enter")
        expect(page.get_by_text("All hits")).to_be_visible()
        assert len(titles(page)) == hits > 0


def test_an_open_page_and_its_addresses_follow_a_merge(visit, serving, changing, pages):
    with serving(create_app(changing)) as url:
        page = visit(url)
        topic = page.locator(".topics a", has_text="Wine").first.get_attribute("href")
        title = titles(search(page, "vineyards"))[0]
        document = page.locator(".documents .title").first.get_attribute("href")
        page.click("h1 a")

        # The documents get other numbers, and the topics another order.
        with changing.ix.writer() as writer:
            writer.optimize = True
            for docnum, stored in writer.reader().iter_docs():
                if docnum < 40 and "wine" not in stored["text"] and stored["title"] != title:
                    writer.delete_document(docnum)
            for row in (row for row in pages[1::3] if row["topic"] == "beaches"):
                writer.add_document(title=row["title"], text=row["text"])

        topics = {row["title"]: row["topic"] for row in pages}
        page.locator(".topics a", has_text="Wine").first.click()
        for each in page, visit(url + topic):
            expect(each.locator("h2")).to_contain_text("wine", ignore_case=True)
            assert topics[titles(each)[0]] == "wine"
        page.click("h1 a")
        expect(page.locator("#panel")).to_contain_text(f"{changing.ix.doc_count()} documents")
        expect(visit(url + document).locator("#reader h2")).to_have_text(title)


def test_after_training_an_old_address_says_that_the_map_has_changed(visit, serving, changing):
    with serving(create_app(changing)) as url:
        page = visit(url)
        old = page.locator(".topics a", has_text="Wine").first
        address, name = old.get_attribute("href"), old.locator("b").text_content()
        changing.train(seed=5, document_map_side=4)
        old.click()
        for each in page, visit(url + address):
            expect(each.locator(".notice")).to_contain_text("The map has changed")
            assert not titles(each)
        page.get_by_text(f"Search for “{name}”").click()
        expect(page.locator("mark").first).to_be_visible()


def test_after_an_error_the_same_request_can_be_tried_again(visit, serving, geo):
    failing = {"/api/nodes", "/api/search"}

    def allowed(request):
        return abort(503, "Down for a moment.") if request.path in failing else query.Every()

    with serving(create_app(geo, request_filter=allowed)) as url:
        page = visit(url)
        expect(search(page, "wine").get_by_role("alert")).to_have_text("Down for a moment.")
        failing.remove("/api/search")
        assert titles(search(page, "wine"))
        page.locator(".documents .swatch + a").first.click()
        expect(page.get_by_role("alert")).to_be_visible()
        failing.clear()
        page.get_by_text("Try again").click()
        expect(page.locator("#panel")).to_contain_text("the most typical first")


@pytest.mark.filterwarnings("ignore:Searching without the maps")
def test_an_error_outside_the_api_is_a_page(browser, serving, example_dir, tmp_path):
    with serving(create_app(hg.attach(example_dir, model_dir=tmp_path))) as url:
        page = browser.new_page()
        for path, status, text in ("", 503, "The map is not ready"), ("missing", 404, "not found"):
            assert page.goto(url + path).status == status
            expect(page.locator("h1 + p")).to_contain_text(text)
        page.close()


def site_with_login(geo):
    site, staff = Flask(__name__), UserMixin()
    site.secret_key, staff.id = "for tests", "1"
    LoginManager(site).user_loader(lambda _: staff)
    site.wsgi_app = ProxyFix(site.wsgi_app, x_prefix=1)

    @site.get("/login")
    def login():
        login_user(staff)
        session["access"] = request.args["access"]
        return redirect(url_for("hypergeo.page"))

    @site.get("/logout")
    def logout():
        logout_user()
        return "Signed out"

    def visible(_request):
        if not current_user.is_authenticated:
            abort(redirect(url_for("logout")))
        return query.Term("access", session["access"])

    site.register_blueprint(create_blueprint(geo, request_filter=visible), url_prefix="/explore")
    return site


def test_the_sites_login_holds_under_a_path_behind_a_proxy(visit, serving, proxy, mixed):
    headers = "proxy_set_header Host $http_host; proxy_set_header X-Forwarded-Prefix /docs;"
    with serving(site_with_login(mixed)) as site, proxy(site, headers) as url:
        staff, guest = (visit(f"{url}login?access={access}") for access in ("private", "public"))
        assert staff.url == f"{url}explore/"
        search(staff, "zanzibar").locator(".documents .title").first.click()
        expect(staff.locator("#reader")).to_contain_text("Zanzibar Protocol")
        expect(search(guest, "zanzibar").locator("#panel")).to_contain_text("Nothing was found")
        guest.goto(staff.url)
        expect(guest.get_by_role("alert")).to_contain_text("no such document")
        staff.request.get(f"{url}logout")
        expect(search(staff, "beach").get_by_role("alert")).to_contain_text("not signed in")


def test_its_own_application_works_behind_a_proxy_that_renames_the_host(visit, serving, proxy, geo):
    with serving(create_app(geo, hosts="my_site")) as site, proxy(site) as url:
        page = visit(url.removesuffix("/"))
        assert titles(search(page, "wine"))
        search(page, "We tasted wines in the cellar, and then walked among the vines. " * 4)
        expect(page.locator("#panel")).to_contain_text("The text lands here")
