"""Every kind of call beside stock Whoosh's nearest equivalent, on small and large indexes.

A cell holds the median milliseconds of stock Whoosh, ours, and their ratio; a ratio below 1 is a
loss and is bold. Our searcher gets the expanded query unless the row says otherwise. The two take
turns on each input, so that a busy machine slows both.
"""

import random
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

from whoosh import analysis, fields, index, qparser, query, scoring, sorting

import hypergeo_whoosh as hg
from benchmarks.corpora import Collection, cached_index, docnums, parser, words
from benchmarks.reporting import arguments, figure, print_machine, print_table
from hypergeo_whoosh.core.text.stopwords import ENGLISH

# A column's heading, its collection and its number of segments.
INDEXES = {
    "small": ("cacm", 1),
    "large": ("gcide", 1),
    "20 segments": ("wikitravel-sections", 20),
    "long documents": ("traveldest", 1),
}
INPUTS, WARM_UP, SECONDS = 32, 2, 1.5  # A slow row stops early, with at least five inputs timed.


@dataclass(frozen=True)
class Seed:
    """A document, and words from it to search for."""

    docnum: int
    text: str
    words: list[str]
    phrase: str

    def first(self, count: int, between: str = " ") -> str:
        return between.join(self.words[:count])


Call = Callable[[Seed], object]
Pair = tuple[Call | None, Call]  # Stock Whoosh's, if it has one, and ours.


def full_index(c: Collection, segments: int) -> index.FileIndex:
    """Stored text, a sortable number, and `shelf`: one of 500 values, to filter and facet on."""

    def build(folder: str) -> None:
        schema = fields.Schema(
            body=fields.TEXT(analysis.StemmingAnalyzer(), stored=True),
            day=fields.NUMERIC(sortable=True),
            shelf=fields.ID(),
            side=fields.ID(),
        )
        ix, rng, size = index.create_in(folder, schema), random.Random(0), len(c.texts)
        for part in range(segments):
            writer = ix.writer(limitmb=512)
            for text in c.texts[part * size // segments : (part + 1) * size // segments]:
                day, shelf = rng.randrange(10_000), str(rng.randrange(500))
                writer.add_document(body=text, day=day, shelf=shelf, side=rng.choice("lr"))
            writer.commit(merge=False)

    return cached_index(f"{c.name}-full-{segments}", build)


def seeds(c: Collection, rng: random.Random) -> Iterator[Seed]:
    while True:
        docnum = rng.randrange(len(c.texts))
        run = words(c.texts[docnum])
        content = [word for word in run if word not in ENGLISH and len(word) > 3]
        if len(set(content)) >= 6:
            start = run.index(rng.choice(content[:-1]))
            phrase = " ".join(run[start : start + 2])
            yield Seed(docnum, c.texts[docnum], rng.sample(sorted(set(content)), 6), phrase)


def calls(geo: Any, stock: Any, ours: Any) -> dict[str, Pair]:
    plain, expanding = (parser(geo.ix, p, qparser.AndGroup) for p in (None, geo.plugin()))

    def any_of(seed: Seed) -> str:
        return seed.first(4, " OR ")

    def search(text: Callable = any_of, read: Callable = docnums, **options: Any) -> Pair:
        return (
            lambda seed: read(stock.search(plain.parse(text(seed)), **options)),
            lambda seed: read(ours.search(expanding.parse(text(seed)), **options)),
        )

    def unexpanded(text: Callable) -> Pair:
        return search(text)[0], lambda seed: docnums(ours.search(plain.parse(text(seed))))

    def like(**options: Any) -> Pair:
        return (
            lambda seed: docnums(stock.more_like(seed.docnum, "body", **options)),
            lambda seed: docnums(ours.more_like(seed.docnum, "body", any_seed=True, **options)),
        )

    def text(**options: Any) -> Pair:
        return search(**options)[0], lambda seed: ours.search_text(seed.first(4), **options)

    def facet(name: str) -> Pair:
        return search(read=lambda results: results.groups(name), groupedby=name)

    def reopened(opener: Any, reader: Any, seed: Seed) -> None:
        with opener.searcher() as s:
            s.search(reader.parse(any_of(seed)))

    def weighted(weighting: Any) -> Pair:
        theirs, mine = (each.searcher(weighting=weighting) for each in (geo.ix, geo))
        return (
            lambda seed: docnums(theirs.search(plain.parse(seed.first(2, " OR ")))),
            lambda seed: docnums(mine.search(expanding.parse(seed.first(2, " OR ")))),
        )

    few, half = query.Term("shelf", "7"), query.Term("side", "l")
    return {
        "One word": search(lambda seed: seed.first(1)),
        "Two words, AND": search(lambda seed: seed.first(2)),
        "Four words, AND": search(lambda seed: seed.first(4)),
        "Four words, OR": search(),
        "OR, and its count": search(read=len),
        "OR, NOT a word": search(lambda seed: f"({any_of(seed)}) NOT {seed.words[5]}"),
        "Phrase": search(lambda seed: f'"{seed.phrase}"'),
        "Phrase AND a word": search(lambda seed: f'"{seed.phrase}" {seed.first(1)}'),
        "Phrase OR words": search(lambda seed: f'"{seed.phrase}" OR {any_of(seed)}'),
        "Prefix AND a word": search(lambda seed: f"{seed.words[1][:4]}* {seed.first(1)}"),
        "Wildcard OR words": search(lambda seed: f"{seed.words[5][:3]}?* OR {any_of(seed)}"),
        "Range AND a word": search(lambda seed: f"day:[100 TO 2000] {seed.first(1)}"),
        "One word, not expanded": unexpanded(lambda seed: seed.first(1)),
        "Two words, AND, not expanded": unexpanded(lambda seed: seed.first(2)),
        "A keyword field": search(lambda seed: f"shelf:{seed.docnum % 500}"),
        "OR, filter keeps 0.2%": search(filter=few),
        "OR, filter keeps half": search(filter=half),
        "OR, sorted by a number": search(sortedby="day"),
        "OR, sorted by a stored field": search(sortedby=sorting.StoredFieldFacet("body")),
        "Two words, TF-IDF": weighted(scoring.TF_IDF),
        "Two words, PL2": weighted(scoring.PL2),
        "Two words, BM25F with B=0.3": weighted(scoring.BM25F(B=0.3)),
        "OR, facets on a keyword": facet("shelf"),
        "OR, facets on `dm_node` (stock: a keyword)": (facet("shelf")[0], facet("dm_node")[1]),
        "OR, collapsed on a keyword": search(collapse="shelf"),
        "OR, matched terms": search(read=lambda r: [h.matched_terms() for h in r], terms=True),
        "OR, page 50": (
            lambda seed: list(stock.search_page(plain.parse(any_of(seed)), 50)),
            lambda seed: list(ours.search_page(expanding.parse(any_of(seed)), 50)),
        ),
        "OR, ten highlights": search(read=lambda hits: [hit.highlights("body") for hit in hits]),
        "OR, on a new searcher": (
            lambda seed: reopened(geo.ix, plain, seed),
            lambda seed: reopened(geo, expanding, seed),
        ),
        "Free text": text(),
        "Free text, filter keeps 0.2%": text(filter=few),
        "Free text, filter keeps half": text(filter=half),
        "Similar documents": like(),
        "Similar documents, filter keeps 0.2%": like(filter=few),
        "Similar documents, filter keeps half": like(filter=half),
        "Similar to a text": (
            lambda seed: stock.more_like(None, "body", text=seed.text),
            lambda seed: ours.more_like(text=seed.text),
        ),
        "`related`": (None, lambda seed: ours.related(seed.first(1))),
        "`explain`": (None, lambda seed: ours.explain(expanding.parse(any_of(seed)), seed.docnum)),
    }


def clock(call: Callable, *args: Any) -> float:
    started = time.perf_counter()
    call(*args)
    return 1000 * (time.perf_counter() - started)


def race(pair: Pair, inputs: Iterator[Seed]) -> str:
    deadline, times = time.monotonic() + SECONDS, []
    while len(times) < WARM_UP + 5 or (len(times) < INPUTS and time.monotonic() < deadline):
        seed = next(inputs)
        times.append([clock(call, seed) for call in pair if call])
    return cell(*map(median, zip(*times[WARM_UP:], strict=True)))


def cell(*times: float) -> str:
    text = " / ".join(map(figure, times))
    if len(times) == 1:
        return f"– / {text}"
    ratio = f"{figure(times[0] / times[1])}×"
    return f"{text} = {ratio if times[0] >= times[1] else f'**{ratio}**'}"


def pinned(geo: Any, inputs: Iterator[Seed]) -> str:
    chosen = list(islice(inputs, INPUTS))
    for seed in chosen:
        geo.pin(*seed.words[:2])
    with geo.ix.searcher() as stock, geo.searcher() as ours:
        return race(calls(geo, stock, ours)["One word"], iter(chosen))


def update(geo: Any, inputs: Iterator[Seed], count: int) -> str:
    def commit() -> None:
        writer = geo.ix.writer()
        for _ in range(count):
            writer.add_document(body=next(inputs).text)
        writer.commit(merge=False)

    times = [(clock(commit), clock(geo.update)) for _ in range(3)]
    return cell(*map(median, zip(*times, strict=True)))


def measure(c: Collection, segments: int, only: Sequence[str]) -> dict[str, str]:
    def wanted(name: str) -> bool:
        return not only or any(part.lower() in name.lower() for part in only)

    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(full_index(c, segments).storage.folder, Path(scratch, "index"))
        geo = hg.attach(folder)
        geo.train(progress=False)
        with geo.ix.searcher() as stock, geo.searcher() as ours:
            # Each row has its own inputs, so that none finds its words cached by another.
            column = {
                name: race(pair, seeds(c, random.Random(name)))
                for name, pair in calls(geo, stock, ours).items()
                if wanted(name)
            }
        if wanted(name := "A pinned word's first search"):
            column[name] = pinned(geo, seeds(c, random.Random(name)))
        for count in (1, 100):
            if wanted(name := f"`update` after adding {count} (stock: the commit)"):
                column[name] = update(geo, seeds(c, random.Random(name)), count)
    return column


def main() -> None:
    cli = arguments(__doc__)
    cli.add_argument("--indexes", nargs="+", choices=INDEXES, default=list(INDEXES))
    cli.add_argument("--rows", nargs="+", default=[], metavar="TEXT", help="only rows that hold it")
    args = cli.parse_args()

    table = {}
    for heading in args.indexes:
        name, segments = INDEXES[heading]
        table[f"{heading} ({name})"] = measure(Collection(args.data_dir, name), segments, args.rows)
    rows = ([row, *(of[row] for of in table.values())] for row in next(iter(table.values())))
    print_table("Milliseconds, stock Whoosh / ours = times faster", ["Call", *table], rows)
    print_machine()


if __name__ == "__main__":
    main()
