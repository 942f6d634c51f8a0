"""Looking up one page: `python -m benchmarks.lookup DATA_DIR [--sets A B] [--peers]`.

The figure is the mean reciprocal rank of the first right page among ten. Each query is asked as
written, with a word misspelt (its `typo`), and with the end of its last word still to be typed.
"Kept" compares such queries with the same ones as written. Meilisearch must be on the PATH; it
runs on loopback, and conda-forge has it.
"""

import http.client
import json
import re
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from statistics import fmean

from whoosh import analysis, fields, index, qparser

import hypergeo_whoosh as hg
from benchmarks.corpora import Collection, cached_index, trained
from benchmarks.reporting import arguments, print_table

# Given a text and whether its last word is unfinished, it returns the best documents' ids.
type Engine = Callable[[str, bool], list[str]]

SETS = ("postgres", "stackfaq")
FIELDS = ["title", "text"]
TOP = 10


def pages(collection: Collection) -> list[dict[str, str]]:
    return [{name: row[name] for name in ("id", *FIELDS)} for row in collection.documents]


def keywords(text: str) -> list[str]:
    """What is left for an engine that would take punctuation, or NOT, for syntax."""
    return re.findall(r"\w+(?:[.'-]\w+)*", text.lower())


def site_index(collection: Collection) -> index.FileIndex:
    """The index that a site has before it meets us."""

    def build(folder: str) -> None:
        prose = {name: fields.TEXT(analysis.StemmingAnalyzer(), stored=True) for name in FIELDS}
        with index.create_in(folder, fields.Schema(id=fields.STORED, **prose)).writer() as writer:
            for page in pages(collection):
                writer.add_document(**page)

    return cached_index(f"{collection.name}-lookup", build)


def command_index(collection: Collection, home: Path) -> index.FileIndex:
    source = home / "pages.jsonl"
    source.write_text("".join(json.dumps(page) + "\n" for page in pages(collection)))
    command = [sys.executable, "-m", "hypergeo_whoosh", "index", home / "ix", source, "--no-train"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return index.open_dir(home / "ix")


def through_parser(searcher, *plugins) -> Engine:
    parser = qparser.MultifieldParser(FIELDS, searcher.schema, group=qparser.OrGroup)
    parser.add_plugins(plugins)

    def find(text: str, unfinished: bool) -> list[str]:
        q = parser.parse(" ".join(keywords(text)) + "*" * unfinished)
        return [hit["id"] for hit in searcher.search(q, limit=TOP)]

    return find


def free_text(searcher: hg.Searcher) -> Engine:
    def find(text: str, unfinished: bool) -> list[str]:
        return [hit["id"] for hit in searcher.search_text(text, limit=TOP, prefix=unfinished)]

    return find


@contextmanager
def fts5(collection: Collection) -> Iterator[Engine]:
    def find(text: str, unfinished: bool) -> list[str]:
        match = " OR ".join(f'"{word}"' for word in keywords(text) or [""]) + "*" * unfinished
        ranked = "SELECT id FROM pages(?) ORDER BY bm25(pages, 0, 10, 1) LIMIT ?"  # Title first.
        return [key for (key,) in database.execute(ranked, (match, TOP))]

    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(
            "CREATE VIRTUAL TABLE pages USING fts5(id UNINDEXED, title, text, tokenize=porter)"
        )
        database.executemany("INSERT INTO pages VALUES (:id, :title, :text)", pages(collection))
        yield find


@contextmanager
def meilisearch(collection: Collection, home: Path) -> Iterator[Engine]:
    """Its default ranking, with the title first. It always takes the last word for a prefix."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        host, port = spare.getsockname()

    def ask(method: str, path: str, body: object = None) -> dict:
        with closing(http.client.HTTPConnection(host, port, timeout=60)) as connection:
            connection.request(method, path, json.dumps(body), {"Content-Type": "application/json"})
            return json.load(connection.getresponse())

    def wait_for(path: str, status: str) -> None:
        while server.poll() is None:
            try:
                answer = ask("GET", path)
            except ConnectionError:
                answer = {}
            if answer.get("status") == status:
                return
            if answer.get("status") == "failed":
                sys.exit(f"Meilisearch failed: {answer}")
            time.sleep(0.2)
        sys.exit("Meilisearch stopped.")

    def find(text: str, unfinished: bool) -> list[str]:
        asked = {"q": text, "limit": TOP, "attributesToRetrieve": ["id"]}
        return [hit["id"] for hit in ask("POST", "/indexes/pages/search", asked)["hits"]]

    command = ["meilisearch", "--no-analytics", f"--http-addr={host}:{port}"]
    quiet = dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
    with subprocess.Popen(command, cwd=home, **quiet) as server:
        try:
            wait_for("/health", "available")
            ask("PUT", "/indexes/pages/settings/searchable-attributes", FIELDS)
            rows = [page | {"row": row} for row, page in enumerate(pages(collection))]
            task = ask("POST", "/indexes/pages/documents?primaryKey=row", rows)["taskUid"]
            wait_for(f"/tasks/{task}", "succeeded")
            yield find
        finally:
            server.terminate()


def engines(collection: Collection, peers: bool) -> Iterator[tuple[str, Engine]]:
    with ExitStack() as stack:
        enter = stack.enter_context
        home, site = Path(enter(tempfile.TemporaryDirectory())), site_index(collection)
        yield "Stock Whoosh", through_parser(enter(site.searcher()))
        if peers:
            yield "SQLite FTS5", enter(fts5(collection))
            yield "Meilisearch", enter(meilisearch(collection, home))
        indexes = {"Whoosh's analyzer": site, "`hypergeo index`": command_index(collection, home)}
        for name, ix in indexes.items():
            geo = enter(trained(ix))
            searcher = enter(geo.searcher())
            yield f"Parser plugin, {name}", through_parser(searcher, geo.plugin())
            yield f"Free text, {name}", free_text(searcher)


def half_typed(text: str) -> str | None:
    """Keep three fifths of the last word, if it has at least six letters."""
    text = re.sub(r"\W+$", "", text)
    length = len(re.split(r"\W", text)[-1])
    return text[: -round(0.4 * length)] if length >= 6 else None


def scores(collection: Collection, find: Engine) -> list[float]:
    def reciprocal_ranks(texts: dict[str, str | None], unfinished: bool) -> dict[str, float]:
        ranks = {}
        for key, text in texts.items():
            if text:
                right = [
                    collection.qrels[key].get(found, 0) > 0 for found in find(text, unfinished)
                ]
                ranks[key] = 1 / (right.index(True) + 1) if any(right) else 0.0
        return ranks

    lines = (collection.folder / "queries.jsonl").read_text(encoding="utf-8").splitlines()
    queries = [json.loads(line) for line in lines]
    clean = reciprocal_ranks({q["id"]: q["text"] for q in queries}, False)
    misspelt = reciprocal_ranks({q["id"]: q.get("typo") for q in queries}, False)
    half = reciprocal_ranks({q["id"]: half_typed(q["text"]) for q in queries}, True)
    figures = [fmean(clean.values())]
    for ranks in misspelt, half:
        figures += fmean(ranks.values()), sum(ranks.values()) / sum(map(clean.__getitem__, ranks))
    return figures


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--sets", nargs="+", default=SETS, metavar="NAME")
    parser.add_argument("--peers", action="store_true", help="add SQLite FTS5 and Meilisearch")
    args = parser.parse_args()
    if args.peers and not shutil.which("meilisearch"):
        parser.error("--peers needs meilisearch on the PATH")
    for name in args.sets:
        collection = Collection(args.data_dir, name)
        found = engines(collection, args.peers)
        print_table(
            f"{name}: {len(collection.documents):,} pages, {len(collection.qrels)} queries",
            ["System", "As written", "Misspelt", "Kept", "Half typed", "Kept"],
            ([system, *scores(collection, find)] for system, find in found),
        )


if __name__ == "__main__":
    main()
