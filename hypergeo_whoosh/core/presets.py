"""From a preset's name and a user's changes to checked settings."""

import math
from collections.abc import Mapping
from dataclasses import fields
from typing import Any, NamedTuple, get_args

from hypergeo_whoosh.core.settings import Cutting, Papers, Ranking, Training
from hypergeo_whoosh.errors import HypergeoError

# The papers count every occurrence alike, and rank by the cosine alone.
_PLAIN = {
    "document_sigma": 0.4,
    "epochs": 10,
    "pull_documents": 0,
    "coverage_share": 0.0,
    "lead_weight": 0.0,
    "form_share": 0.0,
    "long_form_share": 0.0,
    "pair_weight": 0.0,
    "long_pair_weight": 0.0,
    "title_coverage": 0.0,
    "text_coverage": 0.0,
    "feedback_weight": 0.0,
    "lexical_share": 0.0,
    "document_trainer": "online",
    "winner": "euclidean",
}

PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "hypergeo": {
        **_PLAIN,
        "keep_numbers": False,
        "min_frequency": 1,
        "min_occurrences": 3,
        "word_vectors": "surrounding",
        "word_trainer": "online",
        "word_map_side": 27,
        "expansion": "category",
        "document_vectors": "histogram",
        "document_map_side": 9,
        "retrieval": "winner",
    },
    "mehrad": {
        **_PLAIN,
        "word_vectors": "context",
        "document_vectors": "tf-idf",
        "steady_change": 0.01,
        "retrieval": "near",
    },
}

# Each setting's group and type.
KNOWN = {
    field.name: (group, field.type)
    for group in (Cutting, Training, Ranking, Papers)
    for field in fields(group)
    if field.type not in (Cutting, Papers)
}

# Outside these bounds a method is undefined, or its arrays would not fit in memory.
_BOUNDS = {
    "dimensions": (1, 4096),
    "document_dimensions": (1, 4096),
    "repeat_damping": (0.001, math.inf),
    "passage_length": (1, math.inf),
    "lead_length": (0.1, math.inf),
    "pooling_softness": (0.1, math.inf),
    "pooling_allowance": (0.1, math.inf),
    "words_per_node": (1, math.inf),
    "sample": (100, math.inf),
    "relative_nodes": (1, 1000),
    "min_cosine": (0, 0.99),
    "coverage_share": (0, 1),
    "weak_coverage": (0, 1),
    "form_share": (0, 0.99),
    "long_form_share": (0, 0.99),
    "stop_weight": (0.0001, 1),
    "candidates": (1, math.inf),
    "feedback_documents": (1, math.inf),
    "word_map_side": (0, 300),
    "document_map_side": (0, 300),
    "epochs": (1, math.inf),
    "final_sigma": (0.01, 300),
    "document_sigma": (0.01, 300),
    "context_window": (1, 100),
    "context_rate": (0, 1),
    "context_document_rate": (0, 1),
    "features": (1, math.inf),
    "learning_rate": (0, 1),
    "epoch_samples": (1, math.inf),
}


class Settings(NamedTuple):
    preset: str
    changes: dict[str, Any]
    training: Training
    ranking: Ranking


def settings_for(preset: str = "default", changes: Mapping[str, Any] = frozendict()) -> Settings:
    if preset not in PRESETS:
        raise HypergeoError(f"There is no preset {preset!r}. Choose from: {', '.join(PRESETS)}.")
    for name, value in changes.items():
        if name not in KNOWN:
            raise HypergeoError(f"There is no setting {name!r}. Choose from: {', '.join(KNOWN)}.")
        _check(name, KNOWN[name][1], value)
    values = {**PRESETS[preset], **changes}

    def filled[Group](group: type[Group], *parts: object) -> Group:
        return group(*parts, **{name: values[name] for name in values if KNOWN[name][0] is group})

    papers = filled(Papers)
    training = filled(Training, filled(Cutting), papers)
    by_subject = papers.feature_selection != "tf-idf"
    if by_subject != bool(papers.category_field) or (
        by_subject and training.document_vectors != "tf-idf"
    ):
        raise HypergeoError(
            "Selecting words by category takes three settings together: document_vectors='tf-idf', "
            "feature_selection='df' or 'cf-df', and category_field, the name of a stored field."
        )
    return Settings(preset, dict(changes), training, filled(Ranking))


def _check(name: str, kind: Any, value: Any) -> None:
    low, high = _BOUNDS.get(name, (0, math.inf))
    if choices := get_args(kind):
        if value not in choices:
            raise HypergeoError(f"{name} cannot be {value!r}. Choose from: {', '.join(choices)}.")
    elif not isinstance(value, (int, float) if kind is float else kind):
        raise HypergeoError(f"The setting {name} takes a {kind.__name__}, not {value!r}.")
    elif kind is not str and not (low <= value <= high and value < math.inf):
        span = f"{low} or more" if high == math.inf else f"from {low} to {high}"
        raise HypergeoError(f"The setting {name} cannot be {value}. Give {span}.")
