"""The slowest searches after plain Whoosh has changed a large index, before any `update`.

It works on a copy: first the largest commit that a search places itself, then an optimize.
Each search has a new searcher, and is timed in processor seconds.
"""

import shutil
import tempfile
import time
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import hypergeo_whoosh as hg
from benchmarks.corpora import Collection, parser, words
from benchmarks.reporting import arguments, figure, print_table
from hypergeo_whoosh.adapter.index.snapshot import PLACED_IN_SEARCH


def slowest(geo: hg.Hypergeo, search: Callable[[Any, Any], object], inputs: Iterable[Any]) -> str:
    times = []
    for value in inputs:
        started = time.process_time()
        with geo.searcher() as s:
            search(s, value)
        times.append(time.process_time() - started)
    return figure(max(times))


def measure(geo: hg.Hypergeo, collection: Collection) -> Iterable[tuple[str, str]]:
    rows, parse = collection.sample(10), parser(geo.ix, geo.plugin()).parse
    texts = [collection.texts[row] for row in rows]
    queries = [" ".join(words(text)[-30:]) for text in texts]

    with geo.ix.reader() as reader:
        share = 0.95 * PLACED_IN_SEARCH / reader.field_length("body")
    added = collection.texts[:: round(1 / min(1, share))]
    with geo.ix.writer(limitmb=1024) as writer:
        for text in added:
            writer.add_document(body=text)
    with warnings.catch_warnings(action="error", category=hg.HypergeoWarning):
        seconds = slowest(geo, lambda s, text: s.search_text(text), queries)
    yield f"First search after a commit of {len(added):,} documents", seconds

    with geo.ix.writer(limitmb=1024) as writer:
        writer.optimize = True
    searches = {
        "Parsed query of up to 30 words": (lambda s, text: s.search(parse(text)), queries),
        "Free text of up to 30 words": (lambda s, text: s.search_text(text), queries),
        "Related words": (lambda s, text: s.related(text.split()[0]), queries),
        "Similar to a text": (lambda s, text: s.more_like(text=text), texts),
        "Similar to a document with no stored text": (lambda s, n: s.more_like(n), rows),
        "Similar to ten of them": (lambda s, ns: s.search(hg.MoreLikeThis(ns)), [rows]),
    }
    with warnings.catch_warnings(action="ignore", category=hg.HypergeoWarning):
        for name, (search, inputs) in searches.items():
            yield f"After an optimize: {name.lower()}", slowest(geo, search, inputs)
    started = time.process_time()
    count = geo.update()
    yield f"Then `update`, of {count:,} documents", figure(time.process_time() - started)


def main() -> None:
    cli = arguments(__doc__)
    cli.add_argument("--collection", default="gcide", metavar="NAME")
    args = cli.parse_args()
    collection = Collection(args.data_dir, args.collection)
    with tempfile.TemporaryDirectory() as folder:
        geo = hg.attach(shutil.copytree(collection.ix.storage.folder, folder, dirs_exist_ok=True))
        geo.train(progress=False)
        print_table("Stalls", [args.collection, "Slowest, s"], measure(geo, collection))


if __name__ == "__main__":
    main()
