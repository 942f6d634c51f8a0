"""What ten thousand rules cost the searches that use none of them.

python -m benchmarks.synonyms DATA_DIR [--collection cranfield] [--rules 10000]
"""

import random
import shutil
import string
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from time import process_time
from typing import Any

import hypergeo_whoosh as hg
from benchmarks.corpora import Collection, words
from benchmarks.reporting import arguments, print_machine, print_table

_NEW_PROCESS = """
import sys, time, hypergeo_whoosh as hg
with hg.attach(sys.argv[1], strict=True).searcher() as s:
    s.search_text(sys.argv[2])
print(1000 * time.process_time())
"""


def made_up_rules(count: int) -> str:
    """Half are lists of three and half are arrows. A third of their phrases have two words."""
    rng = random.Random(0)

    def phrase() -> str:
        size = rng.choice([1, 1, 2])
        return " ".join("".join(rng.choices(string.ascii_lowercase, k=8)) for _ in range(size))

    signs = [",", " =>"] * (count // 2)
    return "".join(f"{phrase()}{sign} {phrase()}, {phrase()}\n" for sign in signs)


def timed(work: Callable[[], object]) -> float:
    started = process_time()
    work()
    return 1000 * (process_time() - started)


def search(geo: hg.Hypergeo, text: str) -> float:
    def work() -> None:
        with geo.searcher() as s:
            s.search_text(text)

    return timed(work)


def after_a_commit(geo: hg.Hypergeo, text: str) -> float:
    with geo.ix.writer() as writer:
        writer.add_document(id="new", body=text)
    geo.update()
    return search(geo, text)


def in_a_new_process(geo: hg.Hypergeo, text: str) -> float:
    command = [sys.executable, "-c", _NEW_PROCESS, geo.ix.storage.folder, text]
    return float(subprocess.run(command, capture_output=True, check=True).stdout)


def side_by_side(measure: Any, geos: list[hg.Hypergeo], texts: list[str]) -> list[float]:
    turns = [geos[:: 1 if number % 2 else -1] for number in range(len(texts))]
    times = [
        {geo: measure(geo, text) for geo in turn} for turn, text in zip(turns, texts, strict=True)
    ]
    return [median(each[geo] for each in times) for geo in geos]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--collection", default="cranfield")
    parser.add_argument("--rules", type=int, default=10_000)
    args = parser.parse_args()
    collection = Collection(args.data_dir, args.collection)
    texts = [" ".join(words(text)[-3:]) for text in collection.queries.values()]
    print_machine()
    with tempfile.TemporaryDirectory() as scratch:
        plain = shutil.copytree(collection.ix.storage.folder, Path(scratch, "plain"))
        hg.attach(plain).train(progress=False)
        geos = [hg.attach(plain), hg.attach(shutil.copytree(plain, Path(scratch, "pinned")))]
        (path := Path(scratch, "synonyms.txt")).write_text(made_up_rules(args.rules))
        seconds = timed(partial(geos[1].import_synonyms, path)) / 1000
        rows = [
            ["New words", *side_by_side(search, geos, texts)],
            ["Words searched before", *side_by_side(search, geos, texts * 5)],
            ["First after a commit", *side_by_side(after_a_commit, geos, texts[:15])],
            ["A whole new process", *side_by_side(in_a_new_process, geos, texts[:15])],
        ]
    header = "Search", "No rules", f"{args.rules:,} rules"
    print_table(f"Median processor time in ms. The import took {seconds:.1f} s", header, rows)


if __name__ == "__main__":
    main()
