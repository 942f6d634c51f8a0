"""The explorer's speed and size: `python -m benchmarks.explorer DATA_DIR [NAME]`.

The collection is indexed with its titles and text stored, and served by `hypergeo serve` in a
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
from pathlib import Path
from statistics import median
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import sync_playwright

import hypergeo_whoosh as hg
from benchmarks.corpora import Collection, cached_index, words
from benchmarks.reporting import arguments, figure, print_table
from hypergeo_whoosh.explorer import write_map

COMMAND = sys.executable, "-m", "hypergeo_whoosh"
EXPORTED = 20_000
CLIENTS = 4
LANGUAGES = {"10kgnad": "de"}


def stored_index(collection):
    """The index that `hypergeo index` makes, with titles and text stored."""
    command = *COMMAND, "index", "--no-train", "--language", LANGUAGES.get(collection.name, "en")
    corpus = collection.folder / "corpus.jsonl.gz"
    return cached_index(
        f"{collection.name}-stored",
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
    """For each endpoint, (path, library call) pairs. Both read ten documents' stored fields."""

    def library(ask, *arguments):
        def call():
            with geo.searcher() as searcher:
                ask(searcher, *arguments)

        return call

    def search(searcher, text):
        results = searcher.search_text(text)
        return [hit.fields() for hit in results], searcher.expansions(results.q)

    def similar(searcher, key):
        return [hit.fields() for hit in searcher.more_like(searcher.document_number(id=key))]

    def node(searcher, number):
        return list(map(searcher.stored_fields, searcher.atlas().members(number)[:10].tolist()))

    def category(searcher, number):
        return list(map(searcher.stored_fields, searcher.atlas().category(number).docnums[:10]))

    rows = collection.sample(100)
    texts = [" ".join(words(collection.texts[row])[-9:-6]) for row in rows]
    keys = [str(collection.documents[row]["id"]) for row in rows]
    return {
        "search": [(f"search?{urlencode({'q': t})}", library(search, t)) for t in texts],
        "similar": [(f"similar?{urlencode({'id': k})}", library(similar, k)) for k in keys],
        "related": [
            (f"related?{urlencode({'word': word})}", library(lambda s, w: s.related(w), word))
            for word in (max(text.split(), key=len) for text in texts)
        ],
        "nodes/N": [(f"nodes/{n}", library(node, n)) for n in range(64)],
        "categories/N": [(f"categories/{n}", library(category, n)) for n in range(64)],
    }


def fetch(connection, path):
    connection.request("GET", f"/api/{path}")
    response = connection.getresponse()
    json.loads(response.read())
    return response.status


def timed(run, *arguments):
    started = time.perf_counter()
    run(*arguments)
    return 1000 * (time.perf_counter() - started)


def overheads(host, endpoints):
    connection = HTTPConnection(host)
    for name, pairs in endpoints.items():
        times = [(timed(call), timed(fetch, connection, path)) for path, call in pairs]
        library, served = map(median, zip(*times, strict=True))
        yield name, figure(library), figure(served), figure(median(b - a for a, b in times))


def main():
    parser = arguments(__doc__)
    parser.add_argument("name", nargs="?", default="gcide")
    args = parser.parse_args()
    collection = Collection(args.data_dir, args.name)
    corpus = collection.folder / "corpus.jsonl.gz"
    ix = cached_index(
        f"{args.name}-stored",
        lambda folder: subprocess.run(
            [*COMMAND, "index", folder, corpus, "--no-train"], check=True
        ),
    )
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        geo = hg.attach(ix, model_dir=scratch)
        geo.train(progress=False)
        endpoints = calls(geo, collection)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with serving(ix.storage.folder, scratch) as (url, startup):
            (first, size), (second, _) = load(browser, url), load(browser, url)
            browser.close()
            host = urlsplit(url).netloc
            header = "Endpoint", "Library, ms", "Over HTTP, ms", "Added, ms"
            print_table("Medians", header, overheads(host, endpoints))

            def client(_):
                connection = HTTPConnection(host)
                return [fetch(connection, p) for pairs in endpoints.values() for p, _ in pairs]

            with ThreadPoolExecutor(CLIENTS) as pool:
                statuses = [status for run in pool.map(client, range(CLIENTS)) for status in run]

        path, started = Path(scratch, "map.html"), time.perf_counter()
        chosen = list(range(ix.doc_count()))[:: max(1, ix.doc_count() // EXPORTED)][:EXPORTED]
        count = write_map(geo, path, filter=chosen, link="https://example.org/entries/{id}")
        rows = [
            ("Server start", f"{startup:.1f} s"),
            ("Page usable: first visitor, second", f"{first:.2f} s, {second:.2f} s"),
            ("Loaded, finer labels included", f"{size / 1000:.0f} kB"),
            (
                f"Errors in {len(statuses):,} requests from {CLIENTS} clients",
                len(statuses) - statuses.count(200),
            ),
            (
                f"Export of {count:,} documents",
                f"{path.stat().st_size / 1e6:.1f} MB, {time.perf_counter() - started:.0f} s",
            ),
        ]
        print_table(f"{args.name}: {ix.doc_count():,} documents", ("Measure", "Result"), rows)


if __name__ == "__main__":
    main()
