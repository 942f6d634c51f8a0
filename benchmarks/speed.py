"""Search, similar documents and training beside stock Whoosh, bm25s, tantivy and MiniSom.

A time is the median of top-ten calls, parsing included. Each input is used once, and five warm up.
bm25s and tantivy get Whoosh's own terms and expand nothing. Needs bm25s, tantivy and matplotlib.
"""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import bm25s
import tantivy
from matplotlib.figure import Figure
from whoosh.analysis import StemmingAnalyzer

from benchmarks import som
from benchmarks.corpora import Collection, docnums, parser, trained
from benchmarks.reporting import arguments, figure, milliseconds, print_machine, print_table

CHART = Path(__file__).parent.parent / "docs" / "images" / "speed.png"
Times = dict[str, float]

STOCK, BM25S = "Stock Whoosh, plain search", "bm25s, plain search"
EXPANDED, TEXT = "Expanded search", "Free text"
STOCK_SIMILAR, TANTIVY = "Stock Whoosh, more_like", "tantivy, more-like-this"
SIMILAR, INDEXING, TRAINING = "Similar documents", "Whoosh's indexing", "Whole training"
RATIOS = (
    (EXPANDED, STOCK),
    (TEXT, STOCK),
    (EXPANDED, BM25S),
    (SIMILAR, STOCK_SIMILAR),
    (SIMILAR, TANTIVY),
    (TRAINING, INDEXING),
)


def measure(c: Collection) -> Times:
    """Return milliseconds."""
    texts, seeds, ix = [text for text in c.queries.values() if text][:90], c.sample(90), c.ix
    run_bm25s, run_tantivy = peers(c.texts, seeds)
    started = time.perf_counter()
    with trained(ix) as geo:
        training = time.perf_counter() - started
        plain, expanding = parser(ix), parser(ix, geo.plugin())
        with ix.searcher() as stock, geo.searcher() as ours:
            calls = {
                STOCK: (lambda text: docnums(stock.search(plain.parse(text))), texts),
                BM25S: (run_bm25s, texts),
                EXPANDED: (lambda text: docnums(ours.search(expanding.parse(text))), texts),
                TEXT: (lambda text: docnums(ours.search_text(text)), texts),
                STOCK_SIMILAR: (lambda n: docnums(stock.more_like(n, "body", c.texts[n])), seeds),
                TANTIVY: (run_tantivy, seeds),
                SIMILAR: (lambda n: docnums(ours.more_like(n, "body")), seeds),
            }
            times = {name: median(milliseconds(*call)) for name, call in calls.items()}
    return times | {INDEXING: 1000 * c.indexing_seconds, TRAINING: 1000 * training}


def peers(texts: Sequence[str], seeds: Sequence[int]) -> tuple[Callable, Callable]:
    """Return bm25s's search for a text, and tantivy's for documents like one of `seeds`."""
    analyzer = StemmingAnalyzer()

    def terms(text: str) -> list[str]:
        return [token.text for token in analyzer(text)]

    documents = list(map(terms, texts))
    retriever = bm25s.BM25(backend="numba")  # Its fastest.
    retriever.index(documents, show_progress=False)

    schema = tantivy.SchemaBuilder()
    schema.add_integer_field("row", stored=True, indexed=True)
    schema.add_text_field("body", stored=True, tokenizer_name="whitespace")
    engine = tantivy.Index(schema.build())
    writer = engine.writer(num_threads=1)
    for row, document in enumerate(documents):
        writer.add_document(tantivy.Document(row=row, body=" ".join(document)))
    writer.commit()
    writer.wait_merging_threads()
    engine.reload()
    searcher = engine.searcher()
    address = {n: searcher.search(engine.parse_query(f"row:{n}"), 1).hits[0][1] for n in seeds}

    def like(seed: int) -> Any:
        options = {"min_doc_frequency": 2, "min_term_frequency": 1}
        query = tantivy.Query.more_like_this_query(address[seed], **options)
        return searcher.search(query, 11, count=False)  # The seed comes back too.

    return lambda text: retriever.retrieve([terms(text)], k=10, show_progress=False), like


def print_som(collection: Collection) -> None:
    samples, rows = som.word_vectors(collection), []
    for final_sigma in (0.5, 1.8):  # A sharp map, and a smooth one.
        ours = som.batch(samples, final_sigma)
        theirs = som.online(samples, final_sigma, ours.presented)
        for name, run in {"MiniSom": theirs, "Batch trainer": ours}.items():
            speed = f"{figure(theirs.seconds / run.seconds)}×" if run is ours else ""
            errors = run.quantisation_error, run.topographic_error
            rows.append(
                [name, str(final_sigma), f"{run.presented:,}", figure(run.seconds), speed, *errors]
            )
    print_table(
        f"SOM training: {len(samples):,} × {som.DIMENSIONS} word vectors of {collection.name}, "
        f"{som.SIDE} × {som.SIDE} nodes, {som.EPOCHS} epochs",
        [
            "Trainer",
            "Final σ",
            "Samples presented",
            "Seconds",
            "Times faster",
            "Quantisation error",
            "Topographic error",
        ],
        rows,
    )


def draw(title: str, times: Times, path: Path) -> None:
    panels = {
        "Search": (STOCK, BM25S, TEXT, EXPANDED),
        "Similar documents": (STOCK_SIMILAR, TANTIVY, SIMILAR),
    }
    ours = {EXPANDED: "Hypergeo, expanded search", TEXT: "Hypergeo, free text", SIMILAR: "Hypergeo"}
    chart = Figure(figsize=(8, 3.6), dpi=150, layout="constrained")
    chart.suptitle(f"Median time for the top ten: {title}", fontsize=11)
    rows = chart.subplots(2, height_ratios=[len(names) for names in panels.values()])
    for axes, (heading, names) in zip(rows, panels.items(), strict=True):
        values = [times[name] for name in names]
        colours = ["#1b6ca8" if name in ours else "#b4b9bf" for name in names]
        bars = axes.barh([ours.get(name, name) for name in names], values, 0.7, color=colours)
        axes.bar_label(bars, [f"{figure(value)} ms" for value in values], padding=4)
        axes.set_title(heading, loc="left", fontsize=10, fontweight="bold")
        axes.set(xticks=[], xlim=(0, 1.14 * max(values)))
        axes.invert_yaxis()
        axes.tick_params(length=0)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    path.parent.mkdir(parents=True, exist_ok=True)
    chart.savefig(path)


def main() -> None:
    cli = arguments(__doc__)
    cli.add_argument(
        "--collections", nargs="*", default=["npl", "scifact", "gcide"], metavar="NAME"
    )
    cli.add_argument("--chart", type=Path, default=CHART, help="where to draw the last collection")
    cli.add_argument("--no-som", action="store_true", help="skip MiniSom, which takes a minute")
    args = cli.parse_args()

    if names := args.collections:
        table = [measure(Collection(args.data_dir, name)) for name in names]
        print_table(
            "Times faster",
            ["This", "Over", *names],
            ([a, b, *(f"{figure(t[b] / t[a])}×" for t in table)] for a, b in RATIOS),
        )
        rows = ([name, *(figure(times[name]) for times in table)] for name in table[0])
        print_table("Milliseconds", ["Call", *names], rows)
        size = Collection(args.data_dir, names[-1]).ix.doc_count()
        draw(f"{size:,} documents ({names[-1]})", table[-1], args.chart)
    if not args.no_som:
        print_som(Collection(args.data_dir, "scifact"))
    print_machine()


if __name__ == "__main__":
    main()
