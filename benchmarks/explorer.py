"""The served explorer's speed: `python -m benchmarks.explorer DATA_DIR [NAME...]`.

Each collection is indexed with its titles and text stored, and served by `hypergeo serve` in a
process of its own. Loading the page needs playwright, and `chromium` on the PATH.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from statistics import median
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import sync_playwright
from whoosh import qparser

import hypergeo_whoosh as hg
from benchmarks.corpora import Collection, cached_index, words
from benchmarks.reporting import arguments, figure, print_machine, print_table
from hypergeo_whoosh.explorer import create_app

COMMAND = sys.executable, "-m", "hypergeo_whoosh"
CLIENTS = 4
LANGUAGES = {"10kgnad": "de"}


def stored_index(collection):
    """The index that `hypergeo index` makes, with titles and text stored."""
    command = *COMMAND, "index", "--no-train", "--language", LANGUAGES.get(collection.name, "en")
    corpus = collection.folder / "corpus.jsonl.gz"
    return cached_index(
        f"{collection.name}-explorer",
        lambda folder: subprocess.run([*command, folder, corpus], check=True),
    )


@contextmanager
def serving(index_dir, model_dir):
    """Yield a new server's address, and the seconds that it took to start."""
    started = time.perf_counter()
    command = *COMMAND, "serve", index_dir, "--model-dir", model_dir, "--port", "0"
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            line = server.stdout.readline().split()
            yield next(word for word in line if "://" in word), time.perf_counter() - started
        finally:
            server.terminate()


def load(browser, url):
    """Return the seconds until the topics are listed and the map is lettered, and all bytes."""
    page, requests = browser.new_page(viewport={"width": 1440, "height": 900}), []
    page.on("requestfinished", lambda request: requests.append(request))
    started = time.perf_counter()
    page.goto(url)
    page.wait_for_selector(".topics a")
    page.wait_for_selector("#labels text")
    seconds = time.perf_counter() - started
    page.wait_for_load_state("networkidle")
    size = sum(request.sizes()["responseBodySize"] for request in requests)
    page.close()
    return seconds, size


def calls(geo, collection):
    """For each request, (path, library call, stock Whoosh's call or None) triples.

    A page opens a searcher, searches for a word or two, counts, and makes ten snippets.
    """

    def opened(source, ask, *arguments):
        def call():
            with source.searcher() as searcher:
                ask(searcher, *arguments)

        return call

    def page(searcher, text):
        results = searcher.search_text(text)
        return len(results), [hit.passage("text") for hit in results]

    def stock_page(searcher, text):
        parser = qparser.MultifieldParser(["title", "text"], searcher.schema, group=qparser.OrGroup)
        results = searcher.search(parser.parse(text))
        return len(results), [hit.highlights("text") for hit in results]

    def similar(searcher, key):
        return [hit.fields() for hit in searcher.more_like(searcher.document_number(id=key))]

    def node(searcher, number):
        return list(map(searcher.stored_fields, searcher.atlas().members(number)[:10].tolist()))

    rows = collection.sample(100)
    longer = ([word for word in words(collection.texts[row]) if len(word) > 4] for row in rows)
    texts = [" ".join(each[len(each) // 2 :][: 1 + n % 2]) for n, each in enumerate(longer) if each]
    keys = [str(collection.documents[row]["id"]) for row in rows]
    return {
        "A page of results": [
            (f"search?{urlencode({'q': t})}", opened(geo, page, t), opened(geo.ix, stock_page, t))
            for t in texts
        ],
        "Similar documents": [
            (f"similar?{urlencode({'id': key})}", opened(geo, similar, key), None) for key in keys
        ],
        "A node's documents": [(f"nodes/{n}", opened(geo, node, n), None) for n in range(36)],
    }


def fetch(connection, path):
    connection.request("GET", f"/api/{path}")
    response = connection.getresponse()
    json.loads(response.read())
    return response.status


def timed(run, *arguments):
    started = time.process_time()
    run(*arguments)
    return 1000 * (time.process_time() - started)


def medians(geo, requests):
    """The API is called in this process, and first, so that it finds nothing warm."""
    client = create_app(geo).test_client()
    for name, triples in requests.items():
        times = [
            (timed(client.get, f"/api/{path}"), timed(ours), stock and timed(stock))
            for path, ours, stock in triples
        ]
        yield name, *(figure(median(each)) if each[0] else "" for each in zip(*times, strict=True))


def measure(collection, playwright, scratch):
    ix = stored_index(collection)
    geo = hg.attach(ix, model_dir=scratch)
    geo.train(progress=False)
    requests = calls(geo, collection)
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    with serving(ix.storage.folder, scratch) as (url, startup):
        (first, size), (second, _) = load(browser, url), load(browser, url)
        browser.close()
        host, title = urlsplit(url).netloc, f"{collection.name}, {ix.doc_count():,} documents"
        header = "Request", "JSON API, ms", "Library, ms", "Stock Whoosh, ms"
        print_table(
            f"{title}: median processor time",
            header,
            medians(hg.attach(ix, model_dir=scratch), requests),
        )

        def client(_):
            connection = HTTPConnection(host)
            return [fetch(connection, path) for each in requests.values() for path, *_ in each]

        with ThreadPoolExecutor(CLIENTS) as pool:
            statuses = [status for run in pool.map(client, range(CLIENTS)) for status in run]
    errors = len(statuses) - statuses.count(200)
    rows = [
        ("Server start", f"{startup:.1f} s"),
        ("Page usable: first visitor, second", f"{first:.2f} s, {second:.2f} s"),
        ("Loaded, finer labels included", f"{size / 1000:.0f} kB"),
        (f"Errors in {len(statuses):,} requests from {CLIENTS} clients", errors),
    ]
    print_table(title, ("Measure", "Result"), rows)


def main():
    parser = arguments(__doc__)
    parser.add_argument("names", nargs="*", default=["med", "gcide"])
    args = parser.parse_args()
    print_machine()
    for name in args.names:
        with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
            measure(Collection(args.data_dir, name), playwright, scratch)


if __name__ == "__main__":
    main()
