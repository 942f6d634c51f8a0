"""The experiments of both papers, with each preset beside the default.

    python -m benchmarks.papers DATA_DIR [sizes] [purity] [subjects] [--figure curve.png]

The papers' own documents are not available. These collections are stand-ins for them.
"""

import json
import random
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.preprocessing import normalize
from whoosh import analysis

from benchmarks.corpora import LABELLED, Collection, docnums, plain_index, trained
from benchmarks.reporting import arguments, print_table
from hypergeo_whoosh import plots
from hypergeo_whoosh.core.text.stopwords import ENGLISH

EXAMPLE = Path(__file__).parent.parent / "example_index"
PRESETS = ("default", "hypergeo", "mehrad")
SIDES = ((15, 5), (21, 7), (27, 9))  # Of the word map and the document map.
SEEDS = (0, 1, 2)
RECALL = 92  # In hundredths: where Mehrad and Koleini report a precision of 0.25.

# Like the paper's three kinds of cross-section, each trio is parts of one broader subject.
TRIOS = {
    "berlitz": ("Greece", "Spain", "Germany"),
    "wikitravel-sections": ("eat", "drink", "sleep"),
    "bbc": ("business", "politics", "tech"),
}


class Sample:
    """Labelled texts, and their plain index, in which a document's number is its row."""

    def __init__(self, name: str, texts: Sequence[str], labels: Sequence[str]) -> None:
        self.name, self.texts, self.labels = name, texts, np.array(labels)

    @classmethod
    def of(cls, data_dir: Path, name: str, subjects: Sequence[str] = (), each: int = 0) -> Sample:
        """A whole collection, or its documents on some `subjects`, or `each` of those on each."""
        collection = Collection(data_dir, name)
        labels = [row["labels"][0] for row in collection.documents]
        rows = list(range(len(labels)))
        if subjects:
            groups = [[row for row in rows if labels[row] == subject] for subject in subjects]
            rng = random.Random(1)
            rows = [row for group in groups for row in rng.sample(group, each or len(group))]
            rng.shuffle(rows)  # Or ties would fall in the order of the subjects.
            name = "-".join([name, *subjects, str(len(rows))])
        return cls(name, [collection.texts[row] for row in rows], [labels[row] for row in rows])

    @classmethod
    def example(cls) -> Sample:
        files = sorted(EXAMPLE.glob("*.jsonl"))
        pages = [json.loads(row) for file in files for row in file.read_text("utf-8").splitlines()]
        texts = [f"{page['title']} {page['text']}" for page in pages]
        return cls("example_index", texts, [page["topic"] for page in pages])

    @cached_property
    def ix(self) -> Any:
        return plain_index(self.name, lambda: self.texts)

    @cached_property
    def lsa(self) -> np.ndarray:
        """Unit vectors in 128 dimensions, from log-tf·idf of the same stems and stop words."""
        analyzer = analysis.StemmingAnalyzer(stoplist=ENGLISH | analysis.STOP_WORDS)
        vectorizer = TfidfVectorizer(
            analyzer=lambda text: [token.text for token in analyzer(text)],
            sublinear_tf=True,
            min_df=2,
        )
        weights = vectorizer.fit_transform(self.texts)
        return normalize(TruncatedSVD(128, random_state=0).fit_transform(weights))

    def purity(self, clusters: np.ndarray) -> float:
        return float(contingency_matrix(self.labels, clusters).max(axis=0).sum() / len(clusters))

    def measure(self, **options: Any) -> list[Any]:
        """Train, and return purity, NMI, both errors of the document map, and processor time."""
        ix, started = self.ix, time.process_time()
        with trained(ix, **options) as geo, geo.searcher() as searcher:
            seconds, atlas = time.process_time() - started, searcher.atlas()
            vectors = normalize(atlas.vectors(atlas.docnums))
            return [
                self.purity(atlas.nodes),
                normalized_mutual_info_score(self.labels, atlas.nodes),
                atlas.document_map.quantisation_error(vectors),
                atlas.document_map.topographic_error(vectors),
                f"{seconds:.1f}",
            ]


def sizes(data_dir: Path) -> None:
    header = ["Sides", "Preset", "Purity", "NMI", "Quantisation", "Topographic", "Training, s"]
    for sample in (
        Sample.of(data_dir, "berlitz", TRIOS["berlitz"]),
        Sample.of(data_dir, "wikitravel-sections"),
    ):
        rows = (
            [
                f"{words}, {documents}",
                preset,
                *sample.measure(preset=preset, word_map_side=words, document_map_side=documents),
            ]
            for words, documents in SIDES
            for preset in PRESETS
        )
        print_table(f"{sample.name}: {len(set(sample.labels))} labels", header, rows)


def purity(data_dir: Path) -> None:
    def row(sample: Sample) -> list[float]:
        maps = [
            [sample.measure(preset=preset, seed=seed, document_map_side=9)[0] for seed in SEEDS]
            for preset in PRESETS
        ]
        means = [KMeans(81, random_state=seed).fit_predict(sample.lsa) for seed in SEEDS]
        return np.mean([*maps, [*map(sample.purity, means)]], axis=1).tolist()

    def rows() -> Iterator[list[Any]]:
        yield ["example_index", *row(Sample.example())]
        found = []
        for name in LABELLED:
            found.append(row(Sample.of(data_dir, name)))
            yield [name, *found[-1]]
        yield ["Mean of the last four", *np.mean(found, axis=0).tolist()]

    title = f"Purity of 9 × 9 nodes or 81 clusters, mean of {len(SEEDS)} seeds"
    print_table(title, ["Collection", *PRESETS, "k-means on LSA"], rows())


def retrieval(sample: Sample, preset: str) -> tuple[np.ndarray, list[float]]:
    """Ask with each document in turn, then with each subject's name. Return the first curve too."""
    members = {label: set(np.flatnonzero(sample.labels == label)) for label in set(sample.labels)}
    with trained(sample.ix, preset=preset) as geo, geo.searcher() as searcher:
        by_document = [
            (docnums(searcher.more_like(doc, top=None)), members[label] - {doc})
            for doc, label in enumerate(sample.labels)
        ]
        by_name = [
            (docnums(searcher.search_text(label, limit=None)), relevant)
            for label, relevant in members.items()
        ]
    curves, figures = [], []
    for answers in by_document, by_name:
        curves.append(np.mean([plots.interpolated_precision(*pair) for pair in answers], axis=0))
        recall = np.mean([len(relevant & {*found}) / len(relevant) for found, relevant in answers])
        right = [len(relevant & {*found}) / max(1, len(found)) for found, relevant in answers]
        figures += [curves[-1][RECALL], np.mean(right), recall]
    return curves[0], figures


def subjects(data_dir: Path, figure: Path | None) -> None:
    samples = {name: Sample.of(data_dir, name, trio, 50) for name, trio in TRIOS.items()}
    found = {(name, p): retrieval(sample, p) for name, sample in samples.items() for p in PRESETS}
    rows = [["/".join(TRIOS[name]), p, *figures] for (name, p), (_, figures) in found.items()]
    rows += [["Mean", p, *np.mean([found[n, p][1] for n in samples], axis=0)] for p in PRESETS]
    measures = [f"P at R = {RECALL / 100}", "P", "R"]
    header = [f"{asked}: {measure}" for asked in ("Document", "Name") for measure in measures]
    print_table("Three subjects of 50 documents each", ["Subjects", "Preset", *header], rows)

    # The default's constants were chosen with the trios above in view. These were not seen.
    def unseen(name: str) -> list[Any]:
        labels = Counter(row["labels"][0] for row in Collection(data_dir, name).documents)
        trios = combinations(sorted(label for label in labels if labels[label] >= 50), 3)
        others = [trio for trio in trios if {*trio} != {*TRIOS.get(name, ())}]
        drawn = [Sample.of(data_dir, name, t, 50) for t in random.Random(1).sample(others, 5)]
        precisions = np.array([retrieval(sample, "default")[1] for sample in drawn])[:, [0, 3]]
        return [name, precisions[:, 0].min(), *precisions.mean(axis=0)]

    header = ["Collection", "Document: worst", "Document: mean", "Name: mean"]
    print_table(f"The default on five random trios: {measures[0]}", header, map(unseen, LABELLED))
    if figure:
        curves = {p: np.mean([found[name, p][0] for name in samples], axis=0) for p in PRESETS}
        plots.draw_curves(curves, "Three subjects of 50 documents each").savefig(figure)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("experiments", nargs="*", help="sizes, purity or subjects (default: all)")
    parser.add_argument("--figure", type=Path, help="where to save the precision-recall curves")
    args = parser.parse_args()
    known = {"sizes": sizes, "purity": purity, "subjects": lambda d: subjects(d, args.figure)}
    if unknown := set(args.experiments) - known.keys():
        parser.error(f"there is no experiment {min(unknown)!r}")
    for name in args.experiments or known:
        known[name](args.data_dir)


if __name__ == "__main__":
    main()
