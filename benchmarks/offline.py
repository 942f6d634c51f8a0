"""The offline file beside the library: `python -m benchmarks.offline DATA_DIR [NAME...]`.

Up to 20,000 documents of each collection are exported, and the file is driven in Chromium. Words
are drawn evenly from those that three or more documents have. Texts are the first 600 characters
of documents, from their second sentence on.
"""

import random
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import mean

import numpy as np
from playwright.sync_api import sync_playwright

import hypergeo_whoosh as hg
from benchmarks.corpora import Collection, words
from benchmarks.explorer import stored_index
from benchmarks.reporting import arguments, print_table
from hypergeo_whoosh.explorer import write_map

EXPORTED = 20_000
SAMPLES = 100
DONE = "#panel[aria-busy=false]"


def top_ten(page, word):
    page.fill("#query", word)
    page.press("#query", "Enter")
    page.wait_for_selector(DONE)
    links = page.eval_on_selector_all("a.title", "links => links.map(a => a.pathname)")
    return {link.rpartition("/")[2] for link in links[:10]}


def landing(page, text):
    page.click("#paste")
    page.fill("textarea", text)
    page.click(".action")
    page.wait_for_selector("#outcome:not(:empty), #panel h3")
    return page.evaluate("new URLSearchParams(location.hash.slice(1)).get('node')")


def measure(browser, geo, path):
    rng, size = random.Random(0), geo.ix.doc_count()
    chosen = None if size <= EXPORTED else np.arange(size)[:: size // EXPORTED][:EXPORTED]
    started = time.process_time()
    count = write_map(geo, path, filter=chosen, link="https://example.org/entries/{id}")
    writing = time.process_time() - started

    page = browser.new_page(reduced_motion="reduce")
    probe, started = page.context.new_cdp_session(page), time.perf_counter()
    probe.send("Performance.enable")
    page.goto(path.as_uri())
    page.wait_for_selector("#labels text")
    opening = time.perf_counter() - started
    metrics = probe.send("Performance.getMetrics")["metrics"]
    busy = next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")

    with geo.searcher() as searcher:
        atlas, shared, near = searcher.atlas(chosen), [], []
        texts = [searcher.stored_fields(doc)["text"] for doc in atlas.docnums.tolist()]
        holders = Counter(word for text in texts for word in set(words(text)))
        common = sorted(word for word, n in holders.items() if n >= 3 and word.isalpha())
        for word in rng.sample(common, SAMPLES):
            if best := {hit["id"] for hit in searcher.search_text(word, 10, chosen)}:
                shared.append(10 * len(best & top_ten(page, word)) / len(best))
        for text in rng.sample(texts, SAMPLES):
            text = text.split(". ", 1)[-1][:600]
            if (node := atlas.locate(text)) is not None:
                around = [node, *atlas.document_map.lattice.neighbours(node)]
                near.append(landing(page, text) in map(str, around))
    page.close()
    megabytes = path.stat().st_size / 1e6
    figures = (
        f"{megabytes:.1f}",
        f"{writing:.0f}",
        f"{opening:.1f} ({busy:.1f})",
        f"{mean(shared):.1f}",
    )
    return f"{count:,}", *figures, f"{mean(near):.0%}"


def main():
    parser = arguments(__doc__)
    parser.add_argument("names", nargs="*", default=["gcide", "bbc", "10kgnad", "traveldest"])
    args = parser.parse_args()
    rows = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name in args.names:
            with tempfile.TemporaryDirectory() as scratch:
                geo = hg.attach(stored_index(Collection(args.data_dir, name)), model_dir=scratch)
                geo.train(progress=False)
                rows.append((name, *measure(browser, geo, Path(scratch, "map.html"))))
    header = (
        "Documents",
        "MB",
        "Written in, s",
        "Usable in, s (CPU)",
        "Of the top ten",
        "Texts on or by",
    )
    print_table("The file beside the library", ("Collection", *header), rows)


if __name__ == "__main__":
    main()
