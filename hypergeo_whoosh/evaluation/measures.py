"""trec_eval's measures for each query, and how one system's compare with stock Whoosh's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
lazy from scipy.stats import ttest_1samp

from hypergeo_whoosh.errors import LimitError, require

type Qrels = Mapping[str, Mapping[str, int]]
type Scores = dict[str, dict[str, float]]  # Measure, then query id.

MAX_GRADE = 1000  # trec_eval keeps a counter for every grade up to the highest.
_SAME = 1e-9


def score(rankings: Mapping[str, Sequence[object]], qrels: Qrels, cutoff: int = 10) -> Scores:
    """Measure each judged query's list of document ids, best first. No answer scores zero."""
    names = {
        f"nDCG@{cutoff}": f"ndcg_cut_{cutoff}",
        f"P@{cutoff}": f"P_{cutoff}",
        "MAP": "map",
        "Recall@100": "recall_100",
    }
    # trec_eval is C, so it gets only ASCII, and grades that it can count.
    judged = {
        ascii(query): {ascii(document): max(int(grade), 0) for document, grade in grades.items()}
        for query, grades in qrels.items()
    }
    if any(grade > MAX_GRADE for grades in judged.values() for grade in grades.values()):
        raise LimitError(f"A grade is above {MAX_GRADE}. Check the order of the qrels' columns.")
    run = {
        ascii(query): {ascii(doc): -float(rank) for rank, doc in enumerate(dict.fromkeys(ranking))}
        for query, ranking in rankings.items()
        if ranking
    }
    found = require("pytrec_eval", "eval").RelevanceEvaluator(judged, names.values()).evaluate(run)
    return {
        name: {query: found.get(ascii(query), {}).get(key, 0.0) for query in qrels}
        for name, key in names.items()
    }


@dataclass(frozen=True)
class Comparison:
    """One system against stock Whoosh on one measure. `p_value` is None for a single query."""

    difference: float
    wins: int
    losses: int
    ties: int
    p_value: float | None


@dataclass(frozen=True)
class Evaluation:
    """`scores[system][measure][query id]`. The systems are "stock", "plugin" and "text"."""

    scores: dict[str, Scores]
    notes: tuple[str, ...] = ()

    @property
    def measures(self) -> list[str]:
        return list(self.scores["stock"])

    @property
    def query_ids(self) -> list[str]:
        return list(self.scores["stock"]["MAP"])

    def mean(self, system: str, measure: str) -> float:
        return fmean(self.scores[system][measure].values())

    def compare(self, system: str, measure: str) -> Comparison:
        """Count wins and losses against stock Whoosh, and run a two-sided paired t-test."""
        ours, stock = self.scores[system][measure], self.scores["stock"][measure]
        gains = np.array([ours[query] - stock[query] for query in stock])
        wins, losses = int((gains > _SAME).sum()), int((gains < -_SAME).sum())
        if len(gains) < 2:
            p_value = None
        elif np.ptp(gains) < _SAME:  # Without spread, t is 0/0 or infinite.
            p_value = 0.0 if wins or losses else 1.0
        else:
            p_value = float(ttest_1samp(gains, 0).pvalue)
        return Comparison(float(gains.mean()), wins, losses, len(gains) - wins - losses, p_value)

    def __str__(self) -> str:
        lines = [
            f"Judged queries: {len(self.query_ids):,}",
            "",
            f"{'':12}{'system':8}{'mean':>6}{'change':>8}{'wins':>7}{'losses':>7}{'ties':>7}{'p':>8}",
        ]
        for measure in self.measures:
            lines.append(f"{measure:12}{'stock':8}{self.mean('stock', measure):6.3f}")
            for system in [name for name in self.scores if name != "stock"]:
                c = self.compare(system, measure)
                lines.append(
                    f"{'':12}{system:8}{self.mean(system, measure):6.3f}{c.difference:+8.3f}"
                    f"{c.wins:7}{c.losses:7}{c.ties:7}{_p_text(c.p_value):>8}"
                )
        return "\n".join([*lines, *([""] if self.notes else []), *self.notes])


def _p_text(p_value: float | None) -> str:
    if p_value is None:
        return "-"
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"
