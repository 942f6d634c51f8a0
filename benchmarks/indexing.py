"""The command's speed and memory: `python benchmarks/indexing.py CORPUS.jsonl[.gz] [--files N]`.

Every figure is of a whole process, start-up included; `index` does not train. The corpus needs
`id`, `title` and `text`. Memory is the largest resident size of any one process (Linux).
"""

import argparse
import gzip
import html
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import chain, islice, repeat
from pathlib import Path

lazy from whoosh import analysis, fields, index


def rows(corpus):
    with (gzip.open if corpus.endswith(".gz") else open)(corpus, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def plain_whoosh(directory, corpus):
    def prose():
        return fields.TEXT(analysis.StemmingAnalyzer(), stored=True)

    schema = fields.Schema(id=fields.ID(stored=True, unique=True), title=prose(), text=prose())
    for name in {"path", *next(rows(corpus))} - set(schema.names()):
        schema.add(name, fields.STORED())
    Path(directory).mkdir()
    with index.create_in(directory, schema).writer() as writer:
        for row in rows(corpus):
            writer.add_document(**row | {"id": str(row["id"]), "path": corpus})


def measure(*arguments):
    """Return a Python process's wall seconds, CPU seconds and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def command(*arguments):
    return measure("-m", "hypergeo_whoosh", *arguments)


def hypergeo(directory, source):
    return command("index", directory, source, "--no-train")


def show(name, figures):
    print("{:36}{:8.2f} s wall{:8.2f} s CPU{:6.0f} MB".format(name, *figures), flush=True)


def write_pages(folder, corpus, count):
    # No row is kept, since a child's peak memory starts at its parent's.
    endless = chain.from_iterable(map(rows, repeat(corpus)))
    for number, row in enumerate(islice(endless, count)):
        page = folder / str(number // 500) / f"{number}.html"
        page.parent.mkdir(parents=True, exist_ok=True)
        title, text = html.escape(row["title"]), html.escape(row["text"])
        page.write_text(f"<title>{title}</title><nav>Home</nav><p>{text}</p>", encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--files", type=int, nargs="*", default=[10_000], help="HTML page counts")
    parser.add_argument("--no-train", action="store_true", help="leave out training and search")
    parser.add_argument("--plain", metavar="DIR", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.plain:
        return plain_whoosh(args.plain, args.corpus)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        plain = measure("-W", "ignore", __file__, args.corpus, "--plain", scratch / "plain")
        show("JSON Lines, plain Whoosh", plain)
        show("JSON Lines, hypergeo index", hypergeo(scratch / "ours", args.corpus))
        words = next(rows(args.corpus))["text"].split()[:5]
        verbs = [["train"], ["status"], ["search", " ".join(words), "--plain"]]
        for verb, *rest in [] if args.no_train else verbs:
            show(f"hypergeo {verb}", command(verb, scratch / "ours", *rest))
        show("hypergeo --help", command("--help"))
        for count in args.files:
            pages, directory = scratch / f"pages{count}", scratch / f"index{count}"
            write_pages(pages, args.corpus, count)
            show(f"{count:,} pages, first run", hypergeo(directory, pages))
            show(f"{count:,} pages, unchanged", hypergeo(directory, pages))
    return None


if __name__ == "__main__":
    main()
