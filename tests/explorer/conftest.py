from contextlib import contextmanager
from threading import Thread

import pytest
import waitress
from flask import Flask
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from whoosh import fields, index

import hypergeo_whoosh as hg
from hypergeo_whoosh.explorer import create_app, write_map
from tests.explorer import browsers

MARKUP = '</script><img src=x onerror="window.broken=1"><!--'


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """Index and train on some dicts. Fields that are not described are only stored."""

    def build(rows, **described):
        names = {name for row in rows for name in row}
        schema = fields.Schema(**dict.fromkeys(names, fields.STORED) | described)
        ix = index.create_in(tmp_path_factory.mktemp("index"), schema)
        with ix.writer() as writer:
            for row in rows:
                writer.add_document(**row)
        geo = hg.attach(ix, strict=True)
        geo.train()
        return geo

    return build


@pytest.fixture(scope="session")
def mixed(build, pages):
    """Public pages with markup in every field, among private ones that say "Zanzibar Protocol"."""
    rows = []
    for number, page in enumerate(pages[::3]):
        private = number % 4 == 0
        extra = "Ask about the Zanzibar Protocol. " * 3 if private else f"{MARKUP} "
        rows.append(
            {
                "id": page["id"],
                "title": f"Zanzibar {number}" if private else f"{MARKUP} {page['title']}",
                "text": extra + page["text"],
                "access": "private" if private else "public",
                "kind": "zanzibar" if private else MARKUP,
                "url": "javascript:window.broken=1" if number % 2 else f"/pages/{number}",
                "price": number,
            }
        )
    prose = {name: fields.TEXT(hg.HypergeoAnalyzer(), stored=True) for name in ("title", "text")}
    key = fields.ID(stored=True, unique=True)
    return build(rows, id=key, access=fields.ID(stored=True), **prose)


@pytest.fixture(scope="session")
def serving():
    @contextmanager
    def serving(app):
        server = waitress.create_server(app, listen="127.0.0.1:0")
        thread = Thread(target=server.run, daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.effective_port}/"
        finally:
            server.task_dispatcher.shutdown()
            server.trigger.pull_trigger(lambda: server.asyncore.close_all(server._map))
            thread.join()

    return serving


@pytest.fixture(scope="module", params=["file", "served"])
def publish(request, tmp_path_factory, serving):
    """Tests that take this run on the file and on the server."""

    @contextmanager
    def publish(geo, text=False, **options):
        if request.param == "file":
            path = tmp_path_factory.mktemp("page") / "map.html"
            write_map(geo, path, text=text, **options)
            yield path.as_uri()
        else:
            mounts = {"/explore": create_app(geo, **options)}
            with serving(DispatcherMiddleware(Flask(__name__), mounts)) as url:
                yield f"{url}explore/"

    return publish


@pytest.fixture(scope="module")
def browser():
    """For a module only: while playwright runs, it owns the thread's event loop."""
    with browsers.chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Open an address. The test fails if the page has an error or asks elsewhere for a thing."""
    pages, faults = [], []

    def visit(url, **options):
        page = browser.new_page(**{"reduced_motion": "reduce"} | options)
        home = url if url.startswith("file:") else "/".join(url.split("/")[:3])
        home = home.partition("#")[0]
        page.set_default_timeout(browsers.PATIENCE * 1000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
        page.on("request", lambda r: r.url.startswith(home) or faults.append(r.url))
        page.goto(url)
        page.wait_for_selector("#panel[aria-busy=false]")
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not faults
