"""Figures of what lies on the nodes: words, documents, and the weight of chosen words."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from hypergeo_whoosh import Atlas, Hypergeo
from hypergeo_whoosh.errors import HypergeoError, LimitError
from hypergeo_whoosh.plots import drawing
from hypergeo_whoosh.plots.drawing import ACCENT, BLANK, INK, Figure, opened, plain

_LISTED = 12  # Words or documents of a node.
_MOST_PLANES = 24


def word_map(
    geo: Hypergeo,
    node: int | None = None,
    word: str | None = None,
    *,
    title_field: str | None = None,
    filter: Any = None,
) -> Figure:
    """Draw the words on each node, and list one node's words and documents (Hypergeo, fig. 1).

    That is `node`, or the node of `word`, or else the fullest.
    """
    with opened(geo, filter) as atlas:
        sizes, lattice = atlas.category_sizes(), atlas.word_map.lattice
        if node is None and word is not None and (node := atlas.category_of(word)) is None:
            raise _not_on_map(word)
        category = atlas.category(int(sizes.argmax()) if node is None else node)
        titles = _titles(atlas, geo.ix.schema, category.docnums[:_LISTED], title_field)

    figure = drawing.new_figure(10, 6)
    axes, panel = figure.subplots(1, 2, width_ratios=[2.5, 1])
    cells = drawing.draw_cells(axes, lattice, array=sizes, cmap="Greys", edgecolor="0.85")
    cells.set_clim(0, max(1, sizes.max()))
    drawing.add_scale(axes, cells, "Words on the node", whole=True, location="bottom", aspect=40)
    chosen = np.array([category.position])
    drawing.draw_cells(axes, lattice, chosen, facecolor="none", edgecolor=ACCENT, linewidth=2.2)
    axes.set_title(
        f"Word category map: {sizes.sum():,} words on {drawing.size(lattice)}", loc="left"
    )

    row, column = divmod(category.number, lattice.columns)
    words = [plain(each, 30) for each in category.words[: 3 * _LISTED]]
    listed = textwrap.wrap(", ".join(words + ["…"] * (len(category.words) > len(words))), 40)
    heading = {"weight": "bold"}
    lines: list[tuple[str, dict[str, str]]] = [
        (f"Node {category.number} (row {row}, column {column})", heading | {"color": ACCENT}),
        ("", {}),
        (_counted(len(category.words), "word"), heading),
        *((line, {}) for line in listed[:_LISTED]),
        ("", {}),
        (_counted(len(category.docnums), "document"), heading),
        *((plain(title, 40), {}) for title in titles + ["…"] * (len(category.docnums) > _LISTED)),
    ]
    panel.set_axis_off()
    for index, (line, style) in enumerate(lines):
        panel.text(0, 0.97 - index / 31, line, va="top", size=9.5, **{"color": INK} | style)
    return figure


def _titles(atlas: Atlas, schema: Any, docs: list[int], fieldname: str | None) -> list[str]:
    usual = [name for name in ("title", "name", "id", "path") if name in schema.stored_names()]
    rows = [atlas.subjects(name, docs) for name in ([fieldname] if fieldname else usual)]
    return [
        ", ".join(next((row[index] for row in rows if row[index]), [f"Document {doc}"]))
        for index, doc in enumerate(docs)
    ]


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def document_map(geo: Hypergeo, *, filter: Any = None) -> Figure:
    """Draw the document map's regions, each with its distinctive words (Hypergeo, fig. 2)."""
    with opened(geo, filter) as atlas:
        lattice, counts = atlas.document_map.lattice, atlas.counts
        regions = atlas.regions()[0]
        labels = atlas.labels(regions, 3)

    figure = drawing.new_figure(8.6, 7.6)
    axes = figure.add_subplot()
    hues = (0.58 + regions * 0.382) % 1  # The golden angle keeps any number of hues apart.
    depth = np.sqrt(counts / counts.max())
    colours = drawing.matplotlib.colors.hsv_to_rgb(
        np.column_stack([hues, 0.08 + 0.42 * depth, 0.98 - 0.1 * depth])
    )
    colours[regions < 0] = BLANK
    drawing.draw_cells(axes, lattice, facecolor=colours)
    drawing.draw_borders(axes, lattice, regions, color="0.35", linewidth=1.1)
    for region, words in enumerate(labels):
        nodes = (regions == region).nonzero()[0]
        drawing.add_label(axes, drawing.central(lattice, nodes), [plain(w, 18) for w in words])
    title = f"Document map: {_counted(int(counts.sum()), 'document')} on {drawing.size(lattice)}"
    axes.set_title(title, loc="left")
    note = f"A deeper shade is a fuller node; the fullest has {counts.max():,}."
    axes.annotate(note, (0, 0), xycoords="axes fraction", va="top", size=9, color="0.4")
    drawing.separate_labels(axes)
    return figure


def component_planes(geo: Hypergeo, words: Sequence[str] = (), *, filter: Any = None) -> Figure:
    """Draw each word's component of the document map's nodes (Mehrad, fig. 3).

    Under tf-idf that is one coordinate. Otherwise it is the projection on the word's direction.
    Without `words`, the first label of each of the largest regions is drawn.
    """
    words = [words] if isinstance(words, str) else list(words)
    if len(words) > _MOST_PLANES:
        raise LimitError(f"A figure holds {_MOST_PLANES} words, not {len(words)}. Draw several.")
    with opened(geo, filter) as atlas:
        som, words = atlas.document_map, words or _telling_words(atlas)
        directions = np.array([atlas.direction(word) for word in words])
    for word, direction in zip(words, directions, strict=True):
        if not direction.any():
            raise _not_on_map(word)
    planes = directions / np.linalg.norm(directions, axis=1, keepdims=True) @ som.codebook.T

    columns = math.ceil(len(words) / math.ceil(len(words) / 4))
    rows = math.ceil(len(words) / columns)
    figure = drawing.new_figure(3.3 * columns, 2.6 * rows + 0.3)
    for index, (word, plane) in enumerate(zip(words, planes, strict=True)):
        axes = figure.add_subplot(rows, columns, index + 1)
        cells = drawing.draw_cells(axes, som.lattice, array=plane, cmap="YlGnBu", linewidth=0.2)
        drawing.add_scale(axes, cells, shrink=0.7)
        axes.set_title(plain(word, 28), loc="left", size=11, style="italic")
    figure.suptitle("Component planes", x=0.01, ha="left")
    return figure


def _telling_words(atlas: Atlas) -> list[str]:
    regions = atlas.labels(atlas.regions()[0], 3)[:6]
    usable = ([word for word in labels if atlas.direction(word).any()] for labels in regions)
    if words := list(dict.fromkeys(labels[0] for labels in usable if labels)):
        return words
    raise HypergeoError("None of the map's labels has a component. Name the words to draw.")


def _not_on_map(word: str) -> HypergeoError:
    return HypergeoError(
        f"{word[:60]!r} is not on the map: it is absent, rare, a stop word or not among the "
        "selected features. Choose another word."
    )
