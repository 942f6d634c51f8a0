"""What the figures share: cells on a lattice, colours, and users' text made safe to draw."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from hypergeo_whoosh import Atlas, Hypergeo, Lattice
from hypergeo_whoosh.errors import HypergeoError, require

matplotlib = require("matplotlib", "plots")

from matplotlib.collections import LineCollection, PolyCollection  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402
from matplotlib.lines import Line2D  # noqa: E402
from matplotlib.ticker import MaxNLocator  # noqa: E402

HUES = 20
INK = "#1f2933"
ACCENT = "#d1342f"
BLANK = (0.96, 0.96, 0.97)


@contextmanager
def opened(geo: Hypergeo, filter: Any) -> Iterator[Atlas]:
    with geo.searcher() as searcher:
        atlas = searcher.atlas(filter)
        if not len(atlas.docnums):
            raise HypergeoError("No document is on the map. Check the filter, or run update.")
        yield atlas


def new_figure(width: float, height: float) -> Figure:
    """Return a figure that pyplot does not know of, so that it needs no display and no closing."""
    return Figure((width, height), dpi=150, layout="constrained")


def plain(text: object, longest: int = 60) -> str:
    """Return one short line in which nothing is read as mathematics."""
    line = " ".join("".join(c if c.isprintable() else " " for c in str(text)[:1000]).split())
    return (line if len(line) <= longest else line[: longest - 1] + "…").replace("$", r"\$")


def size(lattice: Lattice) -> str:
    return f"{lattice.rows} × {lattice.columns} nodes"


def palette(count: int) -> np.ndarray:
    """Return `count` RGB colours: `HUES` distinct ones, and then grey."""
    strong, dark = (matplotlib.colormaps[name].colors for name in ("tab20", "tab20b"))
    hues = [strong[n] for n in (0, 2, 4, 6, 8, 10, 12, 16, 18, 1, 3, 5, 7, 9, 11, 19)]
    hues += [dark[n] for n in (0, 4, 8, 16)]
    return np.array(hues + [(0.6, 0.6, 0.6)] * count)[:count]


def outline(lattice: Lattice) -> np.ndarray:
    """Return the corners of a cell around the origin: a regular hexagon, or a square."""
    sides, start = (6, math.pi / 6) if lattice.hexagonal else (4, math.pi / 4)
    angles = start + np.arange(sides) * 2 * math.pi / sides
    return np.column_stack([np.cos(angles), np.sin(angles)]) * 0.5 / math.cos(math.pi / sides)


def edges(lattice: Lattice) -> np.ndarray:
    """Return each pair of neighbouring nodes once, as (pairs, 2)."""
    pairs = [(a, b) for a in range(len(lattice)) for b in lattice.neighbours(a) if a < b]
    return np.array(pairs, int).reshape(-1, 2)


def draw_cells(
    axes: Any, lattice: Lattice, centres: np.ndarray | None = None, scale: float = 1.0, **style: Any
) -> PolyCollection:
    """Draw a cell on each node, or on other `centres`, with the first row at the top."""
    centres = lattice.positions if centres is None else centres
    style = {"edgecolor": "white", "linewidth": min(0.8, 8 / lattice.columns), **style}
    cells = PolyCollection(list(centres[:, None] + scale * outline(lattice)), **style)
    axes.add_collection(cells)
    right, bottom = lattice.positions.max(axis=0) + 0.62
    axes.set(xlim=(-0.62, right), ylim=(bottom, -0.62), aspect="equal")
    axes.set_axis_off()
    return cells


def draw_borders(axes: Any, lattice: Lattice, groups: np.ndarray, **style: Any) -> None:
    """Draw the sides that lie between cells of different groups."""
    pairs = edges(lattice)
    one, other = groups[pairs.T]
    pairs = pairs[one != other]
    first, second = lattice.positions[pairs.T]
    half = (second - first)[:, ::-1] * [1, -1] * (0.5 / math.sqrt(3 if lattice.hexagonal else 1))
    middle = (first + second) / 2
    sides = np.stack([middle - half, middle + half], axis=1)
    axes.add_collection(LineCollection(list(sides), capstyle="round", **style))


def add_scale(axes: Any, cells: Any, label: str = "", whole: bool = False, **options: Any) -> None:
    scale = axes.figure.colorbar(cells, ax=axes, label=label, **{"shrink": 0.6} | options)
    scale.locator = MaxNLocator(6, integer=whole, steps=[1, 2, 5, 10])
    scale.outline.set(edgecolor="0.8", linewidth=0.5)
    scale.ax.tick_params(labelsize=8.5)


def add_space(figure: Figure, labels: Sequence[str]) -> Any:
    """Add three-dimensional axes."""
    axes: Any = figure.add_subplot(projection="3d")
    for axis, label in zip((axes.xaxis, axes.yaxis, axes.zaxis), labels, strict=True):
        axis.set_label_text(label, size=9.5)
        axis.set_pane_color(BLANK)
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.tick_params(labelsize=8.5)
    axes.set_box_aspect(None, zoom=0.92)
    return axes


def add_label(axes: Any, place: np.ndarray, lines: Sequence[str], backdrop: bool = False) -> None:
    box = {"boxstyle": "round,pad=0.2", "color": "white", "alpha": 0.88 * backdrop, "lw": 0}
    style = {"ha": "center", "va": "center", "size": 9.5, "color": INK, "bbox": box}
    axes.text(*place, "\n".join(lines), in_layout=False, gid="label", **style)


def separate_labels(axes: Any) -> None:
    """Nudge the labels until none overlaps another or sticks out of the map."""
    axes.figure.draw_without_rendering()
    labels = [text for text in axes.texts if text.get_gid() == "label"]
    boxes = np.array([text.get_window_extent().padded(6).get_points() for text in labels])
    centres, halves = boxes.mean(axis=1), (boxes[:, 1] - boxes[:, 0]) / 2
    low, high = axes.bbox.get_points()
    order = np.arange(len(labels))
    for _ in range(100):
        gaps = centres[:, None] - centres + 1e-6 * (order[:, None] - order)[..., None]
        depths = halves[:, None] + halves - np.abs(gaps)
        # Two labels part along the axis on which they overlap less.
        pushes = (depths > 0).all(axis=2, keepdims=True) * (depths == depths.min(2, keepdims=True))
        centres += (np.sign(gaps) * pushes * depths).sum(axis=1) / 4
        centres = centres.clip(low + halves, high - halves)
    for text, centre in zip(labels, axes.transData.inverted().transform(centres), strict=True):
        text.set_position(centre)


def add_legend(figure: Figure, labels: Sequence[str], colours: np.ndarray) -> None:
    dots = [Line2D([], [], marker="o", linestyle="", color=colour) for colour in colours]
    names = [plain(label, 24) for label in labels]
    figure.legend(dots, names, loc="outside right center", frameon=False, fontsize=9)


def central(lattice: Lattice, nodes: np.ndarray) -> np.ndarray:
    """Return the middle of some nodes or, if that lies on another node, the nearest of them."""
    middle = lattice.positions[nodes].mean(axis=0)
    gaps = np.linalg.norm(lattice.positions - middle, axis=1)
    inside = np.isin((gaps < gaps.min() + 0.2).nonzero()[0], nodes).all()
    nearest = nodes[gaps[nodes].argmin()]
    return middle if inside else lattice.positions[nearest]
