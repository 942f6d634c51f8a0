"""Sum a stored field up for each node: by its mean if it is a quantity, else by its values."""

import math
from collections import Counter
from typing import Any

import numpy as np

from hypergeo_whoosh.explorer.cards import as_text

_MOST_VALUES = 16  # As many as there are hues to tell apart. Rarer values are drawn grey.
_LONGEST_VALUE = 40


def shading(values: list[Any], nodes: np.ndarray, size: int) -> dict[str, Any]:
    """`values` and `nodes` are those of each document. Of a list, the first value counts."""
    firsts = (value[:1] if isinstance(value, list | tuple) else value for value in values)
    texts = [as_text(value).strip()[:_LONGEST_VALUE] for value in firsts]
    counts = Counter(filter(None, texts))
    numbers = {text: _number(text) for text in counts}
    quantities = sum(counts[text] for text in counts if not math.isnan(numbers[text]))
    if len(counts) > _MOST_VALUES and quantities > 0.9 * counts.total():
        column = np.array([numbers.get(text, math.nan) for text in texts])
        known = ~np.isnan(column)
        sizes = np.bincount(nodes[known], minlength=size)
        means = np.bincount(nodes[known], column[known] / sizes[nodes[known]], size)
        return {
            "means": [float(f"{m:.4g}") if n else None for m, n in zip(means, sizes, strict=True)]
        }

    codes = {text: code for code, (text, _) in enumerate(counts.most_common(_MOST_VALUES))}
    tallies = [Counter[int]() for _ in range(size)]
    for node, text in zip(nodes.tolist(), texts, strict=True):
        if text in codes:
            tallies[node][codes[text]] += 1
    return {"values": list(codes), "tallies": [tally.most_common() for tally in tallies]}


def _number(text: str) -> float:
    try:
        return number if math.isfinite(number := float(text)) else math.nan
    except ValueError:
        return math.nan
