"""One writer, one retrainer and four readers share an index, each in a process of its own.

The writer adds, updates, deletes, merges and optimizes with plain Whoosh. Readers check every
answer against the documents' stored text, and the commit's documents against the writer's log.
It exits with 1 after any error, warning or wrong answer.
"""

import random
import sys
import tempfile
import time
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
from whoosh import fields, index, query

import hypergeo_whoosh as hg
from benchmarks.corpora import Collection, parser
from benchmarks.reporting import arguments, figure, print_table

READERS, DOCUMENTS, OWNERS, QUERIES_PER_SEARCHER = 4, 1000, 5, 50
SCHEMA = fields.Schema(
    id=fields.ID(stored=True, unique=True),
    owner=fields.ID(stored=True),
    body=fields.TEXT(stored=True),
)


@cache
def terms(text: str) -> frozenset[str]:
    return frozenset(SCHEMA["body"].process_text(text))


def commit(folder: Path, texts: list[str], live: set[int], rng: random.Random, count: int) -> None:
    """Write `count` documents and delete a few. The log is written first, so no reader lacks it."""
    writer = index.open_dir(folder).writer()
    gone = rng.sample(sorted(live), max(0, len(live) - DOCUMENTS))
    written = rng.sample(range(2 * DOCUMENTS), count)
    for number in gone:
        writer.delete_by_term("id", str(number))
    for number in written:
        writer.update_document(id=str(number), owner=str(number % OWNERS), body=rng.choice(texts))
    live.difference_update(gone)
    live.update(written)
    (folder / f"log-{writer.generation}").write_text(" ".join(map(str, live)))
    writer.commit(optimize=rng.random() < 0.05)


def write(folder: Path, texts: list[str], live: set[int]) -> Counter[str]:
    rng, done = random.Random(1), Counter[str]()
    while not (folder / "stop").exists():
        commit(folder, texts, live, rng, rng.randint(1, 10))
        done["Commits"] += 1
        time.sleep(0.1)
    return done


def retrain(folder: Path) -> Counter[str]:
    geo, done = hg.attach(folder, strict=True), Counter[str]()
    while not (folder / "stop").exists():
        geo.train(seed=done["Trainings"], progress=False)
        time.sleep(0.5)
        geo.update()
        done.update(["Trainings", "Updates"])
    return done


class Checker:
    """Asks one searcher, and knows the right answers from its documents' stored fields."""

    def __init__(self, searcher: Any, parse: Any, rng: random.Random) -> None:
        self.s, self.parse, self.rng = searcher, parse, rng
        self.docs = dict(searcher.reader().iter_docs())
        self.live = sorted(self.docs)

    def ask(self) -> tuple[float, bool]:
        """Return one random query's seconds, and whether its answer was right."""
        s, rng = self.s, self.rng
        owner, seed = str(rng.randrange(OWNERS)), rng.choice(self.live)
        allowed = {n for n, stored in self.docs.items() if stored["owner"] == owner}
        filters = query.Term("owner", owner), allowed, lambda stored: stored["owner"] == owner
        [filter] = rng.choices(filters, [12, 12, 1])  # A predicate reads documents, so it is slow.
        text = self.docs[seed]["body"]
        word = rng.choice(sorted(term for term in terms(text) if term.isalpha()))
        kind = rng.randrange(4)

        started = time.perf_counter()
        if kind == 0:
            results = s.search(self.parse(word), filter=filter)
        elif kind == 1:
            results = s.search_text(word, filter=filter)
        elif kind == 2:
            results = s.more_like(seed, filter=filter, any_seed=True)
        else:
            results = s.more_like(text=text, top=5)
        found, seconds = results.docs(), time.perf_counter() - started

        def having(wanted: set[str]) -> set[int]:
            return {n for n in allowed if not terms(self.docs[n]["body"]).isdisjoint(wanted)}

        if kind == 0:
            expansion = results.q.existing_terms(s.reader(), expand=True)
            right = having({word}) <= found <= having({term.decode() for _, term in expansion})
        elif kind == 1:
            right = having({word}) <= found <= allowed
        elif kind == 2:
            right = len(found) == 10 and found <= allowed - {seed}
        else:
            right = found <= self.docs.keys() and text in [hit["body"] for hit in results]
        if not right:
            print(f"Wrong: {results.q!r} gave {sorted(found)}", file=sys.stderr)
        return seconds, right


def read(folder: Path, seed: int, count: int) -> tuple[Counter[str], list[float]]:
    warnings.simplefilter("error", hg.HypergeoWarning)
    geo, rng, done, times = hg.attach(folder), random.Random(seed), Counter[str](), []
    parse = parser(geo.ix, geo.plugin()).parse
    while len(times) < count:
        with geo.searcher() as s:
            checker = Checker(s, parse, rng)
            logged = (folder / f"log-{s.reader().generation()}").read_text().split()
            ids = [checker.docs[n]["id"] for n in checker.live]
            placed = s.atlas().docnums.tolist() == checker.live
            done["Searchers with wrong documents"] += not (sorted(ids) == sorted(logged) and placed)
            for _ in range(min(QUERIES_PER_SEARCHER, count - len(times))):
                seconds, right = checker.ask()
                times.append(seconds)
                done.update({"Queries": 1, "Wrong answers": int(not right)})
        done["Searchers"] += 1
    return done, times


def main() -> None:
    cli = arguments(__doc__)
    cli.add_argument("--collection", default="npl", metavar="NAME")
    cli.add_argument("--queries", type=int, default=100_000, metavar="N")
    args = cli.parse_args()
    collection = Collection(args.data_dir, args.collection)
    texts = [collection.texts[row] for row in collection.sample(5 * DOCUMENTS)]

    pool = ProcessPoolExecutor(READERS + 2, get_context("spawn"))
    with tempfile.TemporaryDirectory() as name, pool:
        folder, live, started = Path(name), set[int](), time.perf_counter()
        ix = index.create_in(folder, SCHEMA)
        commit(folder, texts, live, random.Random(0), DOCUMENTS)
        hg.attach(ix).train(progress=False)
        others = [pool.submit(write, folder, texts, live), pool.submit(retrain, folder)]
        readers = [
            pool.submit(read, folder, n, -(-args.queries // READERS)) for n in range(READERS)
        ]
        try:
            counts, times = zip(*(reader.result() for reader in readers), strict=True)
        finally:
            (folder / "stop").touch()
        total = Counter[str]()
        for done in *counts, *(other.result() for other in others):
            total.update(done)

    percentiles = 1000 * np.percentile(np.concatenate(times), [50, 99, 100])
    rows = [(name, f"{count:,}") for name, count in sorted(total.items())]
    rows.append(
        ("Query, ms (median / 99th percentile / worst)", " / ".join(map(figure, percentiles)))
    )
    rows.append(("Seconds", figure(time.perf_counter() - started)))
    print_table("Soak", ["", args.collection], rows)
    raise SystemExit(total["Wrong answers"] + total["Searchers with wrong documents"] > 0)


if __name__ == "__main__":
    main()
