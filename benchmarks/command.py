"""The analyzer's speed and the command's cold start: `python -m benchmarks.command DATA_DIR`.

Each figure is the least processor time of several runs, taken in turn with stock Whoosh's.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.corpora import Collection, words
from benchmarks.lookup import command_index, site_index
from benchmarks.reporting import arguments, print_machine, print_table
from hypergeo_whoosh import attach

RUNS = 7
QUERY = "connection limit"
# In a process of its own, so that neither analyzer has met a word before.
ANALYSE = """
import sys, time
from whoosh.analysis import StemmingAnalyzer
from hypergeo_whoosh import HypergeoAnalyzer
analyzer, lines = eval(sys.argv[1])(), open(sys.argv[2], encoding="utf-8").readlines()
started = time.process_time()
for line in lines:
    for token in analyzer(line, positions=True, mode="index"):
        pass
print(time.process_time() - started)
"""
STOCK_SEARCH = """
import argparse
from whoosh import index, qparser
arguments = argparse.ArgumentParser()
arguments.add_argument("folder")
arguments.add_argument("query")
args = arguments.parse_args()
ix = index.open_dir(args.folder)
parser = qparser.MultifieldParser(["title", "text"], ix.schema, group=qparser.OrGroup)
with ix.searcher() as searcher:
    results = searcher.search(parser.parse(args.query))
    for hit in results:
        print(hit["title"], hit["id"], hit.highlights("text"))
    print(len(results))
"""


def analysing(analyzer: str, path: Path) -> float:
    return float(subprocess.check_output([sys.executable, "-c", ANALYSE, analyzer, path]))


def process(*arguments: object) -> float:
    quiet = dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
    _, status, usage = os.wait4(subprocess.Popen([sys.executable, *arguments], **quiet).pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    return usage.ru_utime + usage.ru_stime


def row(name: str, stock: Callable[[], float], ours: Callable[[], float]) -> list[object]:
    theirs, mine = map(min, zip(*((stock(), ours()) for _ in range(RUNS)), strict=True))
    return [name, theirs, mine, f"{theirs / mine:.2f}×"]


def rows(data_dir: Path, home: Path):
    manual, news = Collection(data_dir, "postgres"), Collection(data_dir, "bbc")
    texts = {
        "Analysing words that never recur": dict.fromkeys(words(" ".join(news.texts))),
        "Analysing news": news.texts[:500],
        "Analysing a manual": manual.texts,
    }
    for name, lines in texts.items():
        (path := home / "text").write_text(" ".join(lines), encoding="utf-8")
        yield row(
            name, *(partial(analysing, a, path) for a in ("StemmingAnalyzer", "HypergeoAnalyzer"))
        )

    site = site_index(manual)
    stock = partial(process, "-c", STOCK_SEARCH, site.storage.folder, QUERY)
    for name, ix in {"Whoosh's analyzer": site, "ours": command_index(manual, home)}.items():
        models = tempfile.mkdtemp(dir=home)
        attach(ix, model_dir=models).train(progress=False)
        search = ["search", ix.storage.folder, QUERY, "--model-dir", models]
        yield row(
            f"`hypergeo search`, {name}", stock, partial(process, "-m", "hypergeo_whoosh", *search)
        )


def main() -> None:
    args = arguments(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as home:
        # An installed package has its bytecode.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = f"{home}/bytecode"
        header = ["Job", "Stock Whoosh", "Ours", "Speed"]
        print_table("Processor seconds", header, rows(args.data_dir, Path(home)))
    print_machine()


if __name__ == "__main__":
    main()
