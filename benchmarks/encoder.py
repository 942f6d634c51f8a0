"""What a pretrained encoder adds: to a small shop, to similar documents, and to a search's time.

    python -m benchmarks.encoder DATA_DIR [--encoder NAME] [--collections 10kgnad]

Each collection is indexed with stored text. "Light" searches a taught model without the encoder.
"""

import tempfile
import time
from collections.abc import Iterable, Iterator
from functools import partial
from statistics import mean, median
from typing import Any

from whoosh import analysis, fields, index

import hypergeo_whoosh as hg
from benchmarks import shop
from benchmarks.corpora import Collection, cached_index, docnums, words
from benchmarks.reporting import arguments, milliseconds, print_machine, print_table

LANGUAGES = {"10kgnad": "de"}


def site(name: str, rows: Iterable[dict[str, Any]]) -> index.FileIndex:
    language = LANGUAGES.get(name)
    analyzer = analysis.LanguageAnalyzer(language) if language else analysis.StemmingAnalyzer()
    prose = fields.TEXT(analyzer, stored=True)

    def build(folder: str) -> None:
        schema = fields.Schema(id=fields.STORED, title=prose, text=prose)
        with index.create_in(folder, schema).writer() as writer:
            for row in rows:
                writer.add_document(id=row["id"], title=row.get("title") or "", text=row["text"])

    return cached_index(f"{name}-stored", build)


def searchers(ix: index.FileIndex, encoder: Any) -> Iterator[tuple[str, float, hg.Searcher]]:
    """Yield each way of working, with the seconds that training took and a searcher."""
    with tempfile.TemporaryDirectory() as folder:
        attach = partial(hg.attach, ix, model_dir=folder)
        for teacher, modes in (None, {"none": None}), (encoder, {"light": None, "full": encoder}):
            geo, started = attach(encoder=teacher), time.process_time()
            geo.train()
            seconds = time.process_time() - started
            for mode, reader in modes.items():
                with attach(encoder=reader).searcher() as searcher:
                    yield mode, seconds, searcher


def shop_rows(encoder: Any) -> Iterator[list[object]]:
    for mode, seconds, s in searchers(site("shop", shop.products()), encoder):
        found = {word: [hit["id"] for hit in s.search_text(word)] for word in shop.SYNONYMS}
        right = sum(product in found[word][:3] for word, product in shop.SYNONYMS.items())
        yield [mode, seconds, f"{right} of {len(found)}", max(map(len, found.values()))]


def similar_rows(collection: Collection, encoder: Any) -> Iterator[list[object]]:
    labels, seeds = [row["labels"][0] for row in collection.documents], collection.sample(300)
    texts = [" ".join(words(collection.texts[seed])[-9:-3]) for seed in seeds]
    for mode, seconds, s in searchers(site(collection.name, collection.documents), encoder):
        lists = {seed: docnums(s.more_like(seed, top=10)) for seed in seeds}
        same = mean(float(labels[d] == labels[seed]) for seed in seeds for d in lists[seed])
        yield [mode, seconds, same, median(milliseconds(s.search_text, texts))]


def run(data_dir: Any, names: Iterable[str], encoder: Any) -> None:
    header = "Encoder", "Training, s"
    print_table("A shop", [*header, "In the top three", "Most hits"], shop_rows(encoder))
    for name in names:
        rows = similar_rows(Collection(data_dir, name), encoder)
        print_table(name, [*header, "Similar, P@10", "Six words, ms"], rows)
    print_machine()


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--collections", nargs="*", default=["bbc"])
    options = parser.parse_args()
    run(options.data_dir, options.collections, options.encoder)
