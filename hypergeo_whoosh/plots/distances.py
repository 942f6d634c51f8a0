"""Figures of how the document map lies in the space of the documents."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import Delaunay

from hypergeo_whoosh import Hypergeo, Map, Subject
from hypergeo_whoosh.errors import HypergeoError
from hypergeo_whoosh.plots import drawing
from hypergeo_whoosh.plots.drawing import HUES, INK, Figure, opened, plain

_POINTS = 3000  # More documents than this hide the lattice.


def u_matrix(geo: Hypergeo, label_field: str | None = None, *, filter: Any = None) -> Figure:
    """Draw the distances between neighbouring nodes; dark ridges part the clusters.

    `label_field` marks each node with its commonest value (Mehrad, fig. 3 and 4).
    """
    with opened(geo, filter) as atlas:
        som, lattice = atlas.document_map, atlas.document_map.lattice
    with geo.searcher() as searcher:
        subjects = searcher.classifier(label_field, filter).nodes() if label_field else []

    # A cell between two nodes shows their distance; a node's own shows the mean of those.
    pairs = drawing.edges(lattice)
    centres = [lattice.positions, lattice.positions[pairs].mean(axis=1)]
    one, other = som.codebook[pairs.T]
    values = [som.u_matrix(), np.linalg.norm(one - other, axis=1)]
    if not lattice.hexagonal:  # Four nodes leave a gap in their middle: the mean of its diagonals.
        grid: Any = som.codebook.reshape(lattice.rows, lattice.columns, -1)
        diagonals = grid[:-1, :-1] - grid[1:, 1:], grid[1:, :-1] - grid[:-1, 1:]
        values.append(np.linalg.norm(diagonals, axis=-1).mean(axis=0).ravel())
        corners: Any = lattice.positions.reshape(lattice.rows, lattice.columns, 2)
        centres.append(corners[:-1, :-1].reshape(-1, 2) + 0.5)

    figure = drawing.new_figure(9.4 if subjects else 8, 7.2)
    axes = figure.add_subplot()
    cells = drawing.draw_cells(
        axes, lattice, np.concatenate(centres), 0.5, array=np.concatenate(values), cmap="Greys"
    )
    cells.set(edgecolor="face", linewidth=0.3)
    drawing.add_scale(axes, cells, "Distance between nodes", location="bottom", aspect=40)
    labelled = f", labelled by {plain(label_field)}" if label_field else ""
    axes.set_title(f"U-matrix of the document map{labelled}", loc="left")
    if subjects:
        _mark_subjects(axes, som, subjects)
    else:
        x, y = lattice.positions.T
        axes.scatter(x, y, s=50 / lattice.columns, color=drawing.ACCENT, lw=0)
    return figure


def _mark_subjects(axes: Any, som: Map, subjects: list[Subject]) -> None:
    """Put a dot on each labelled node, and each class's name on its largest patch."""
    lattice = som.lattice
    names, classes = _commonest([s.label for s in subjects], [s.votes for s in subjects])
    nodes, colours = np.array([subject.node for subject in subjects]), drawing.palette(len(names))
    size = min(200, (200 / lattice.columns) ** 2)
    axes.scatter(*lattice.positions[nodes].T, size, colours[classes], edgecolor="white", lw=0.4)
    drawing.add_legend(axes.figure, names, colours)

    pairs, step = drawing.edges(lattice), 0.75**0.5 if lattice.hexagonal else 1
    for number, name in enumerate(names[:HUES]):
        own = nodes[classes == number]
        inner = pairs[np.isin(pairs, own).all(axis=1)]
        graph = csr_array((np.ones(len(inner)), inner.T), (len(lattice), len(lattice)))
        patches = connected_components(graph, directed=False)[1][own]
        largest = own[patches == np.bincount(patches).argmax()]
        x, y = drawing.central(lattice, largest)
        place = np.array([x, ((y + 1e-6) // step + 0.5) * step])  # Between two rows of dots.
        drawing.add_label(axes, place, [plain(name, 18)], backdrop=True)
    drawing.separate_labels(axes)


def distance_surface(geo: Hypergeo, *, filter: Any = None) -> Figure:
    """Draw each node's mean distance to its neighbours as a height (Mehrad, fig. 5)."""
    with opened(geo, filter) as atlas:
        som, lattice = atlas.document_map, atlas.document_map.lattice
    if min(lattice.rows, lattice.columns) < 2:
        raise HypergeoError("A surface needs 2 × 2 nodes. Train with a larger document_map_side.")

    figure = drawing.new_figure(8, 6.2)
    axes = drawing.add_space(figure, ["Column", "Row", "Mean distance to neighbours"])
    # Triangles of neighbours only: along a hexagonal lattice's ragged edge, Delaunay adds slivers.
    triangles = Delaunay(lattice.positions).simplices
    corners = lattice.positions[triangles]
    longest = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max(axis=1)
    rows = np.arange(len(lattice)) // lattice.columns
    surface = axes.plot_trisurf(
        lattice.positions[:, 0],
        rows,
        som.u_matrix(),
        triangles=triangles[longest < 1.5],
        cmap="viridis",
        edgecolor=(1, 1, 1, 0.35),
        linewidth=0.25,
    )
    axes.invert_yaxis()
    axes.view_init(elev=42, azim=-65)
    axes.set_box_aspect((1, 1, 0.42))
    for axis in axes.xaxis, axes.yaxis:
        axis.get_major_locator().set_params(integer=True)
    drawing.add_scale(axes, surface, shrink=0.5, pad=0.1)
    axes.set_title("Distance surface of the document map", loc="left")
    return figure


def lattice_in_data(
    geo: Hypergeo, label_field: str | None = None, *, documents: bool = True, filter: Any = None
) -> Figure:
    """Draw the lattice among the documents, on their three main axes (Mehrad, fig. 6 and 7)."""
    with opened(geo, filter) as atlas:
        som = atlas.document_map
        docs = np.random.default_rng(0).permutation(atlas.docnums)[:_POINTS]
        vectors = atlas.vectors(docs)
        subjects = atlas.subjects(label_field, docs) if label_field else []

    centre = vectors.mean(axis=0)
    main = np.linalg.svd(vectors - centre, full_matrices=False).Vh[:3].T
    main = np.pad(main, [(0, 0), (0, 3 - main.shape[1])])
    points, nodes = (vectors - centre) @ main, (som.codebook - centre) @ main

    figure = drawing.new_figure(9 if subjects else 7.6, 6.8)
    axes = drawing.add_space(figure, [f"Principal axis {number}" for number in (1, 2, 3)])
    axes.computed_zorder = False  # The lattice stays in front.
    if documents:
        colours: Any = drawing.palette(1)
        if subjects:
            names, classes = _commonest([row[0] if row else "(none)" for row in subjects], None)
            drawing.add_legend(figure, names, drawing.palette(len(names)))
            colours = drawing.palette(len(names))[classes]
        size = np.clip(8000 / len(docs), 5, 22)
        axes.scatter(*points.T, s=size, c=colours, alpha=0.8, linewidth=0, depthshade=False)
    width = min(0.7, 7 / som.lattice.columns)
    links = np.pad(
        nodes[drawing.edges(som.lattice)], [(0, 0), (0, 1), (0, 0)], constant_values=np.nan
    )
    axes.plot(*links.reshape(-1, 3).T, color=INK, linewidth=width, alpha=min(0.55, width))
    axes.scatter(*nodes.T, s=12 * width, color=INK, linewidth=0, depthshade=False)
    axes.margins(0)
    axes.view_init(elev=28, azim=-58)
    among = f" among {len(docs):,} documents" if documents else ""
    axes.set_title(f"The document map's lattice{among}", loc="left")
    return figure


def _commonest(labels: list[str], weights: list[int] | None) -> tuple[list[str], Any]:
    """Return the commonest labels in order, then "(others)" if any, and each label's place."""
    distinct, inverse = np.unique(labels, return_inverse=True)
    kept = np.sort((-np.bincount(inverse, weights)).argsort(kind="stable")[:HUES])
    places = np.full(len(distinct), len(kept))
    places[kept] = np.arange(len(kept))
    return distinct[kept].tolist() + ["(others)"] * (len(distinct) > len(kept)), places[inverse]
