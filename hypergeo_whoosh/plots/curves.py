"""Precision against recall, with a stored field's subjects as the judgements (Mehrad, figure 8)."""

from collections.abc import Collection, Iterable, Mapping
from itertools import cycle
from typing import Any

import numpy as np

from hypergeo_whoosh import Hypergeo
from hypergeo_whoosh.errors import HypergeoError
from hypergeo_whoosh.plots.drawing import Figure, new_figure, plain

RECALLS = np.arange(101) / 100
_QUERIES = 200


def interpolated_precision(ranking: Iterable[int], relevant: Collection[int]) -> np.ndarray:
    """Return the best precision at each of `RECALLS` or beyond; zero where it is never reached."""
    ranks = 1 + np.flatnonzero([doc in relevant for doc in ranking])
    found = 1 + np.arange(len(ranks))
    precisions = np.maximum.accumulate(np.append(found / ranks, 0)[::-1])[::-1]
    return precisions[(found / len(relevant)).searchsorted(RECALLS - 1e-9)]


def subject_curve(geo: Hypergeo, label_field: str, *, filter: Any = None) -> np.ndarray:
    """Return the mean precision at `RECALLS` when documents ask for more like themselves.

    An answer is relevant if it shares a subject with the document. Up to 200 documents ask.
    """
    with geo.searcher() as searcher:
        atlas = searcher.atlas(filter)
        rows = zip(atlas.docnums.tolist(), atlas.subjects(label_field, atlas.docnums), strict=True)
        subjects = {doc: labels for doc, labels in rows if labels}
        members: dict[str, set[int]] = {}
        for doc, labels in subjects.items():
            for label in labels:
                members.setdefault(label, set()).add(doc)
        seeds = [doc for doc in subjects if any(len(members[x]) > 1 for x in subjects[doc])]
        if not seeds:
            raise HypergeoError(f"No two documents share a value in {label_field!r}. Name another.")
        judged, curves = set(subjects), []
        for seed in np.random.default_rng(0).permutation(seeds)[:_QUERIES].tolist():
            relevant = set[int]().union(*(members[label] for label in subjects[seed])) - {seed}
            results = searcher.more_like(seed, top=None, filter=judged)
            curves.append(interpolated_precision((doc for doc, _ in results.items()), relevant))
    return np.mean(curves, axis=0)


def draw_curves(curves: Mapping[str, np.ndarray], title: str = "Precision and recall") -> Figure:
    """Draw named curves, each with a precision for every one of `RECALLS`."""
    figure = new_figure(6.4, 4.6)
    axes = figure.add_subplot(xlim=(0, 1), ylim=(0, 1.02), xlabel="Recall", ylabel="Precision")
    styled = zip(curves.values(), cycle(["-", "--", "-.", ":"]))
    lines = [axes.plot(RECALLS, curve, style, lw=2, clip_on=False)[0] for curve, style in styled]
    names = [plain(name, 24) for name in curves]
    figure.legend(lines, names, loc="outside lower center", ncols=3, frameon=False)
    axes.grid(color="0.92")
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_title(plain(title), loc="left")
    return figure


def precision_recall(geo: Hypergeo, label_field: str, *, filter: Any = None) -> Figure:
    """Draw how well similar documents keep to the subjects in a stored field."""
    curve = subject_curve(geo, label_field, filter=filter)
    preset = geo.status().preset
    return draw_curves({f"{preset} preset": curve}, f"Similar documents, judged by {label_field}")
