"""Sum a stored field up for each node: by its mean if it is a quantity, else by its values."""

import math
import re
from calendar import day_abbr, day_name, month_abbr, month_name
from collections import Counter
from typing import Any

import numpy as np

from hypergeo_whoosh.explorer.cards import as_text

_MOST_VALUES = 16  # As many as there are colours to tell apart. Rarer values are drawn grey.
_LONGEST_VALUE = 40
_DATE = re.compile(r"(\d{4})-(0[1-9]|1[0-2])(?:-(\d\d))?(?:[ T].*)?")
_SCALES = [*month_name], [*month_abbr], [*day_name], [*day_abbr]


def shading(values: list[Any], nodes: np.ndarray, size: int) -> dict[str, Any]:
    """`values` and `nodes` are those of each document. Of a list, the first value counts."""
    firsts = (value[:1] if isinstance(value, list | tuple) else value for value in values)
    texts = [as_text(value).strip().removesuffix(" 00:00:00")[:_LONGEST_VALUE] for value in firsts]
    counts = Counter(filter(None, texts))
    numbers = {text: _number(text) for text in counts}
    quantities = [text for text in counts if not math.isnan(numbers[text])]
    if (
        len(counts) > _MOST_VALUES
        and sum(map(counts.__getitem__, quantities)) > 0.9 * counts.total()
    ):
        column = np.array([numbers.get(text, math.nan) for text in texts])
        known = ~np.isnan(column)
        sizes = np.bincount(nodes[known], minlength=size)
        means = np.bincount(nodes[known], column[known] / sizes[nodes[known]], size)
        return {
            "means": [float(f"{m:.7g}") if n else None for m, n in zip(means, sizes, strict=True)],
            "dates": all(map(_DATE.fullmatch, quantities)),
        }

    shown = _in_order([text for text, _ in counts.most_common(_MOST_VALUES)])
    codes = {text: code for code, text in enumerate(shown)}
    tallies = [Counter[int]() for _ in range(size)]
    for node, text in zip(nodes.tolist(), texts, strict=True):
        if text in codes:
            tallies[node][codes[text]] += 1
    return {
        "values": shown,
        "others": len(counts) - len(shown),
        "tallies": [tally.most_common() for tally in tallies],
    }


def _number(text: str) -> float:
    """A date counts in years."""
    if date := _DATE.fullmatch(text):
        return int(date[1]) + (int(date[2]) - 1 + int(date[3] or 1) / 32) / 12
    try:
        return number if math.isfinite(number := float(text)) else math.nan
    except ValueError:
        return math.nan


def _in_order(texts: list[str]) -> list[str]:
    """Months and days go as in the calendar, numbers by size, and "week 9" before "week 10"."""
    for scale in _SCALES:
        if all(text.title() in scale for text in texts):
            return sorted(texts, key=lambda text: scale.index(text.title()))

    def place(text: str) -> tuple[float, str]:
        padded = re.sub(r"\d+", lambda digits: digits[0].zfill(_LONGEST_VALUE), text.casefold())
        return math.inf if math.isnan(number := _number(text)) else number, padded

    return sorted(texts, key=place)
