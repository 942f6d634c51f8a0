"""A page of results beside stock Whoosh, SQLite FTS5 and tantivy, and how good its snippets are.

    python -m benchmarks.page DATA_DIR [postgres stackfaq bbc]

A request opens a searcher, searches, counts the hits, and shows ten titles and ten snippets.
The engines take turns on each query, so that a busy machine slows them alike.
"""

import json
import random
import re
import sqlite3
import statistics
import time
from collections.abc import Callable
from contextlib import closing
from itertools import chain
from typing import Any

import tantivy
from whoosh import analysis, fields, index, qparser, sorting

from benchmarks import corpora, reporting

type Engine = Callable[[str], object]

FIELDS = ["title", "text"]
QUERIES = 200
_WORD = re.compile(r"\w+(?:\.\w+)*")


def stored_index(collection: corpora.Collection) -> index.FileIndex:
    def build(folder: str) -> None:
        schema = fields.Schema(
            **{name: fields.TEXT(analysis.StemmingAnalyzer(), stored=True) for name in FIELDS}
        )
        with index.create_in(folder, schema).writer(limitmb=512) as writer:
            for row in collection.documents:
                writer.add_document(**{name: row[name] for name in FIELDS})

    return corpora.cached_index(f"{collection.name}-stored", build)


def is_judged(collection: corpora.Collection) -> bool:
    return (collection.folder / "qrels.txt").exists()


def queries_of(collection: corpora.Collection) -> dict[str, str]:
    """The judged queries by id; without any, the first one to three words of some titles."""
    if is_judged(collection):
        rows = map(json.loads, (collection.folder / "queries.jsonl").read_bytes().splitlines())
        texts = {row["id"]: _WORD.findall(row["text"].lower()) for row in rows}
    else:
        rng = random.Random(1)
        texts = {
            row["id"]: _WORD.findall(row["title"].lower())[: rng.randint(1, 3)]
            for row in rng.sample(collection.documents, min(QUERIES, len(collection.documents)))
        }
    return {key: " ".join(words) for key, words in texts.items() if words}


def whoosh_page(opener: Any, search: Callable[[Any, str], Any]) -> Engine:
    def page(text: str) -> object:
        with opener.searcher() as searcher:
            results = search(searcher, text)
            return len(results), [(hit["title"], hit.highlights("text", top=1)) for hit in results]

    return page


def fts5_page(db: sqlite3.Connection, collection: corpora.Collection) -> Engine:
    db.execute("create virtual table pages using fts5(title, text, tokenize = porter)")
    db.executemany("insert into pages values (:title, :text)", collection.documents)
    top = "select title, snippet(pages, 1, '<b>', '</b>', '...', 32) from pages(?) order by rank"

    def page(text: str) -> object:
        any_word = [" OR ".join(f'"{word}"' for word in text.split())]
        count = db.execute("select count(*) from pages(?)", any_word).fetchone()
        return count, db.execute(f"{top} limit 10", any_word).fetchall()

    return page


def tantivy_page(collection: corpora.Collection) -> Engine:
    builder = tantivy.SchemaBuilder()
    for name in FIELDS:
        builder.add_text_field(name, stored=True, tokenizer_name="en_stem")
    ix = tantivy.Index(builder.build())
    writer = ix.writer(num_threads=1)
    for row in collection.documents:
        writer.add_document(tantivy.Document(**{name: row[name] for name in FIELDS}))
    writer.commit()
    writer.wait_merging_threads()
    ix.reload()

    def page(text: str) -> object:
        q, _ = ix.parse_query_lenient(text, FIELDS)
        searcher = ix.searcher()
        results = searcher.search(q, 10, count=True)
        cut = tantivy.SnippetGenerator.create(searcher, q, ix.schema, "text").snippet_from_doc
        documents = (searcher.doc(address) for _, address in results.hits)
        return results.count, [(each["title"], cut(each).to_html()) for each in documents]

    return page


def in_turns(engines: list[Engine], texts: list[str]) -> list[float]:
    """Return each engine's median in milliseconds. A turn is twenty queries, each asked once."""
    times: list[list[float]] = [[] for _ in engines]
    for start in range(0, len(texts), 20):
        for engine, taken in zip(engines, times, strict=True):
            for text in texts[start : start + 20]:
                started = time.process_time()
                engine(text)
                taken.append(1000 * (time.process_time() - started))
    return [statistics.median(taken) for taken in times]


def snippet_shares(collection: corpora.Collection, searcher: Any, search: Any) -> list[float]:
    """Count the judged pages that have all of a query's terms, and the shares of them that show
    all in their highlights, all in one excerpt, and the rarest in one excerpt.
    """
    analyzer = searcher.schema["text"].analyzer
    rows = {row["id"]: number for number, row in enumerate(collection.documents)}

    def terms(text: str) -> set[str]:
        return {token.text for token in analyzer(text)}

    def shown(hit: Any, top: int) -> set[str]:
        return terms(re.sub(r"</?b\b.*?>", " ", hit.highlights("text", top=top)))

    outcomes = []
    for key, text in queries_of(collection).items():
        right, typed = {rows[d] for d, grade in collection.qrels[key].items() if grade}, terms(text)
        for hit in search(searcher, text, filter=right) if right and typed else ():
            if typed <= terms(hit["text"]):
                rarest = min(sorted(typed), key=lambda term: searcher.doc_frequency("text", term))
                one = shown(hit, 1)
                outcomes.append((typed <= shown(hit, 3), typed <= one, rarest in one))
    return [len(outcomes), *map(statistics.fmean, zip(*outcomes, strict=True))]


def measure(collection: corpora.Collection) -> tuple[list[list[object]], ...]:
    ix, name = stored_index(collection), collection.name
    parser = qparser.MultifieldParser(FIELDS, ix.schema, group=qparser.OrGroup)
    texts = list(dict.fromkeys(queries_of(collection).values()))[:QUERIES]

    def stock(searcher: Any, text: str, **options: Any) -> Any:
        return searcher.search(parser.parse(text), **options)

    def ours(searcher: Any, text: str, **options: Any) -> Any:
        return searcher.search_text(text, **options)

    with corpora.trained(ix) as geo, closing(sqlite3.connect(":memory:")) as db:
        engines = [whoosh_page(geo, ours), whoosh_page(ix, stock)]
        ms = in_turns([*engines, fts5_page(db, collection), tantivy_page(collection)], texts)
        with geo.searcher() as searcher, ix.searcher() as plain:
            both = (searcher, ours), (plain, stock)
            by_title = sorting.StoredFieldFacet("title")
            sorters = [lambda t, s=s, run=run: run(s, t, sortedby=by_title) for s, run in both]
            sorted_ms = in_turns(sorters, texts[:60])
            judged = both if is_judged(collection) else ()
            shown = [snippet_shares(collection, *each) for each in judged]
    return (
        [[name, *ms, ms[1] / ms[0], min(ms[2:]) / ms[0]]],
        [[name, *sorted_ms, sorted_ms[1] / sorted_ms[0]]],
        [[name, who, *shares] for who, shares in zip(("Ours", "Whoosh"), shown, strict=False)],
    )


def main() -> None:
    parser = reporting.arguments(__doc__)
    parser.add_argument("names", nargs="*", default=["postgres", "stackfaq", "bbc"])
    args = parser.parse_args()
    measured = [measure(corpora.Collection(args.data_dir, name)) for name in args.names]
    tables = {
        "A page (ms)": ["Ours", "Whoosh", "FTS5", "tantivy", "× Whoosh", "× faster of the two"],
        "Sorting by a stored field (ms)": ["Ours", "Whoosh", "× Whoosh"],
        "Words shown": ["Engine", "Pages", "All", "All, top=1", "Rarest, top=1"],
    }
    for (title, header), rows in zip(tables.items(), zip(*measured, strict=True), strict=True):
        reporting.print_table(title, ["Collection", *header], chain(*rows))
    reporting.print_machine()


if __name__ == "__main__":
    main()
