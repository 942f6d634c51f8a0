"""The slowest searches after plain Whoosh has changed a large index, before any `update`.

It works on a copy. The first search places the new segment, in memory, for those after it.
Each search has a new searcher, and is timed in processor seconds.
"""

import shutil
import tempfile
import time
from collections.abc import Iterable

import hypergeo_whoosh as hg
from benchmarks.corpora import Collection, words
from benchmarks.reporting import arguments, figure, print_table


def times(geo: hg.Hypergeo, queries: list[str]) -> tuple[str, str]:
    """Return the time of the first search, and of the slowest after it."""
    seconds = []
    for text in queries:
        started = time.process_time()
        with geo.searcher() as s:
            s.search_text(text)
        seconds.append(time.process_time() - started)
    return figure(seconds[0]), figure(max(seconds[1:]))


def measure(geo: hg.Hypergeo, collection: Collection) -> Iterable[tuple[str, ...]]:
    queries = [" ".join(words(collection.texts[row])[-30:]) for row in collection.sample(10)]
    for count in 1, 1000:
        writer = geo.ix.writer()
        for text in collection.texts[:count]:
            writer.add_document(body=text)
        writer.commit(merge=False)
        yield f"A commit of {count:,}", *times(geo, queries)
    with geo.ix.writer(limitmb=1024) as writer:
        writer.optimize = True
    yield f"An optimize of {geo.ix.doc_count():,}", *times(geo, queries)


def main() -> None:
    cli = arguments(__doc__)
    cli.add_argument("--collection", default="gcide", metavar="NAME")
    args = cli.parse_args()
    collection = Collection(args.data_dir, args.collection)
    with tempfile.TemporaryDirectory() as folder:
        geo = hg.attach(shutil.copytree(collection.ix.storage.folder, folder, dirs_exist_ok=True))
        geo.train(progress=False)
        geo.searcher().close()
        print_table(
            "Stalls", [args.collection, "First, s", "Slowest later, s"], measure(geo, collection)
        )


if __name__ == "__main__":
    main()
