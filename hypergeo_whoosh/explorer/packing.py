"""Pack the offline file's words, rankings and vectors small. `static/wordlist.js` reads them."""

import base64
import gzip
from bisect import bisect_right

import numpy as np
import scipy

from hypergeo_whoosh import Atlas
from hypergeo_whoosh.explorer.site import Json
from hypergeo_whoosh.explorer.wordlist import Entry, shared_start

# The rankings get this many bytes for each document, which keeps 20,000 short ones within 5 MB.
_BYTES, _FEWEST_DOCUMENTS = 90, 20_000
_FEWEST_HITS = 100  # Of a word, whatever that costs.
_EXACT = 12  # Hits whose order survives rounding.
_LEVELS, _COARSE = 127, 8  # The steps of a score, and how many of them make one for later hits.
_DIMENSIONS = 64
_EMPHASISED = 60  # Words. Those after them count once.
_WORD_STEPS, _NODE_STEPS = 15, 127  # On either side of zero. A text's words even out their errors.


def pack_words(
    families: list[list[Entry]], numbers: np.ndarray, atlas: Atlas
) -> tuple[Json, bytes]:
    """Return the words, and the bytes that go with them. `numbers` renumbers the documents.

    The bytes are three planes of the gaps between each word's documents, then twice each hit's
    score plus one if it holds the word, and then the vectors of the words and of the nodes.
    """
    entries = [entry for family in families for entry in family]
    most = _most_hits(np.array([len(entry.docs) for entry in entries]), len(atlas.docnums))
    gaps, levels = [np.zeros(0, int)], [np.zeros(0, int)]
    for entry in entries:
        docs = numbers[entry.docs[:most]]
        order = docs.argsort()
        gaps.append(np.diff(docs[order], prepend=0))
        levels.append((2 * _levels(entry.scores[:most]) + entry.holds[:most])[order])
    planes = np.concatenate(gaps) >> np.array([[0], [8], [16]])

    stems = [shared_start(entry.spellings) for entry in entries]
    endings: dict[tuple[str, ...], int] = {}
    kinds = [
        endings.setdefault(tuple(text[len(stem) :] for text in entry.spellings), len(endings))
        for entry, stem in zip(entries, stems, strict=True)
    ]
    usual = [entry.spellings[0] for entry in entries]
    cuts = np.cumsum([len(centre) for centre in atlas.centres])[:-1]
    runs = [_axes(part) for part in np.split(atlas.document_map.codebook, cuts, axis=1)]
    axes = scipy.linalg.block_diag(*runs)
    lengths, word_vectors, node_vectors = _vectors(usual, axes, atlas)
    words = {
        "stems": stems,
        "kinds": kinds,
        "leads": [int(not place) for family in families for place in range(len(family))],
        "endings": list(endings),
        "sizes": [len(each) for each in gaps[1:]],
        "cut": [number for number, entry in enumerate(entries) if len(entry.docs) > most],
        "best": [float(f"{entry.scores.max(initial=0):.2g}") for entry in entries],
        "categories": [atlas.category_of(text) for text in usual],
        "lengths": [float(f"{length:.2g}") for length in lengths],
        "centres": [(c @ run).tolist() for c, run in zip(atlas.centres, runs, strict=True)],
        "emphasis": atlas.emphasis(_EMPHASISED).round(2).tolist(),
    }
    arrays = planes, np.concatenate(levels), word_vectors, node_vectors
    return words, b"".join(array.astype(np.uint8).tobytes() for array in arrays)


def compressed(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, 6, mtime=0)).decode()


def _most_hits(sizes: np.ndarray, documents: int) -> int:
    """Return how many hits a word may keep."""

    def cost(most: int) -> int:
        kept = sizes.clip(1, most)
        return int(kept @ (np.log2(documents / kept) + 6)) // 8

    budget = _BYTES * max(documents, _FEWEST_DOCUMENTS)
    return _FEWEST_HITS + bisect_right(range(_FEWEST_HITS, documents), budget, key=cost)


def _levels(scores: np.ndarray) -> np.ndarray:
    """Round scores, which are best first, without changing which are the best."""
    levels = np.rint(_LEVELS * scores / (scores.max(initial=0) or 1)).astype(int)
    levels[_EXACT:] -= levels[_EXACT:] % _COARSE
    ranks = np.arange(len(levels)).clip(max=_EXACT)
    return (np.minimum.accumulate(levels.clip(_EXACT + 1) + ranks) - ranks).clip(1)


def _axes(codebook: np.ndarray) -> np.ndarray:
    """Return all axes of the nodes' space or, if they are many, the main ones."""
    if codebook.shape[1] <= _DIMENSIONS:
        return np.eye(codebook.shape[1])
    return np.linalg.svd(codebook, full_matrices=False).Vh[:_DIMENSIONS].T


def _vectors(words: list[str], axes: np.ndarray, atlas: Atlas) -> tuple[np.ndarray, ...]:
    """Return the words' scales, their vectors and the nodes'."""
    vectors = np.array([atlas.direction(word) @ axes for word in words]).reshape(-1, axes.shape[1])
    scales = np.abs(vectors).max(axis=1, keepdims=True)
    nodes = atlas.document_map.codebook @ axes
    if atlas.document_map.euclidean:  # The page knows only the inner product.
        nodes /= np.linalg.norm(nodes, axis=1, keepdims=True) + 1e-9
    return (
        scales.ravel(),
        np.rint(_WORD_STEPS * vectors / (scales + 1e-30)).astype(np.int8),
        np.rint(_NODE_STEPS * nodes / (np.abs(nodes).max() + 1e-30)).astype(np.int8),
    )
