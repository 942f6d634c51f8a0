"""How good the relatives are that `related` shows, and how far they swell a word's count.

    hypergeo index INDEX_DIR MANUAL_DIR
    python -m benchmarks.relatives INDEX_DIR

The words are the 1,000 that most documents write in lower case, without stop words. The sample is
their pairs with the lowest hashes, so most of it survives a change of method. A pair is acceptable
if someone who seeks the word would expect pages about the relative: a synonym, a derivation, a
kind or a part of the thing. relatives.tsv holds those verdicts, which are model-labelled. Pairs
that it lacks are printed, to be labelled.
"""

import argparse
import re
from collections import Counter
from hashlib import blake2b
from pathlib import Path
from statistics import mean, quantiles

from whoosh import index, qparser

from benchmarks.corpora import trained
from benchmarks.reporting import print_table
from hypergeo_whoosh.core.text.stopwords import ENGLISH

WORDS, SAMPLE = 1000, 150
LABELS = Path(__file__).with_suffix(".tsv")


def common_words(ix: index.Index) -> list[str]:
    """One spelling for each of the commonest terms."""
    with ix.searcher() as searcher:
        texts = [stored["text"] for stored in searcher.all_stored_fields()]
    counts = Counter(w for text in texts for w in sorted(set(re.findall(r"\b[a-z]{3,}\b", text))))
    spellings: dict[tuple[str, ...], str] = {}
    for word, _ in counts.most_common(5 * WORDS):
        if word not in ENGLISH:
            spellings.setdefault(tuple(ix.schema["text"].process_text(word)), word)
    return list(spellings.values())[:WORDS]


def measure(folder: Path, labels: dict[str, bool]) -> list[object]:
    ix = index.open_dir(str(folder))
    words, parser = common_words(ix), qparser.QueryParser("text", ix.schema)
    with trained(ix) as geo, geo.searcher() as s:
        related = {word: [other for other, _ in s.related(word)] for word in words}
        plain = [len(s.search(parser.parse(word))) for word in words]
        parser.add_plugin(geo.plugin())
        expanded = [len(s.search(parser.parse(word))) for word in words]
    pairs = [f"{word}\t{other}" for word in words for other in related[word]]
    sample = sorted(pairs, key=lambda pair: blake2b(pair.encode()).digest())[:SAMPLE]
    verdicts = [labels[pair] for pair in sample if pair in labels]
    for pair in sample:
        if pair not in labels:
            print(f"{pair}\t?")
    growth = quantiles((new / max(1, old) for old, new in zip(plain, expanded, strict=True)), n=10)
    covered = [mean(float(bool(related[word])) for word in words[:n]) for n in (WORDS // 4, WORDS)]
    return [folder.name, *covered, len(pairs), f"{sum(verdicts)} of {len(verdicts)}", *growth[4::4]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("indexes", nargs="+", type=Path, help="made by `hypergeo index`")
    rows = (line.rpartition("\t") for line in LABELS.read_text("utf-8").splitlines())
    labels = {pair: verdict == "yes" for pair, _, verdict in rows}
    header = (
        "Index",
        "Top 250 with any",
        "All with any",
        "Pairs",
        "Acceptable",
        "Count grows, median",
        "90th centile",
    )
    print_table("Relatives", header, [measure(f, labels) for f in parser.parse_args().indexes])


if __name__ == "__main__":
    main()
