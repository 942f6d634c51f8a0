"""Model format 1, read by mapping its tree to that of format 2."""

import json
from typing import Any

import numpy as np

from hypergeo_whoosh.core.model.model import Model
from hypergeo_whoosh.core.model.relatives import Grade
from hypergeo_whoosh.store import format2


def _table(text: str) -> dict[str, Any]:
    return {name: json.loads(value) for name, value in (pair.split("=") for pair in text.split())}


# A file has every setting. Only these tables of what was usual tell which ones its user changed.
_DEFAULTS = _table("""
    long_document=300 passage_length=130 pooling_softness=4.7 pooling_allowance=8.0
    lead_weight=2.0 lead_length=10.0 burstiness=0.8 stop_weight=0.01 min_frequency=2
    max_words=20000 dimensions=160 document_dimensions=64 repeat_damping=0.3 sample=60000
    word_map_side=0 document_map_side=0 words_per_node=8.0 epochs=15 final_sigma=0.4
    document_sigma=0.25 pull_documents=300 min_documents=20 relative_nodes=6 relatives=16
    min_cosine=0.35 min_kin_cosine=0.1 kin_bonus=0.4 generality=3.0 min_weight=0.05
    min_evidence=0.35 coverage_share=0.26 weak_coverage=0.4 strong_weight=0.6 form_share=0.15
    short_field_weight=0.55 candidates=200 feedback_documents=10 feedback_sharpness=10.0
    feedback_weight=0.7 feedback_nodes=8 min_topic_cosine=0.3 routed_nodes=9
    routed_documents=200 reranked=24 same_topic=0.95 lexical_share=0.25 unlike_weight=0.5
    word_vectors="latent" word_trainer="batch" expansion="nearest" document_vectors="latent"
    document_trainer="batch" retrieval="ranked" lattice="hexagonal" winner="inner-product"
    keep_numbers=true min_occurrences=0 epsilon=0.2 context_window=5 context_rate=0.5
    context_document_rate=0.05 smoothing=0.5 features=500 feature_selection="tf-idf"
    category_field="" category_threshold=0 initialisation="sample" learning_rate=0.5
    epoch_samples=4000 steady_change=0.0 max_epochs=50 activation_threshold=0.1
    acceptance_threshold=0.1 near_radius=2.0
""")
_HYPERGEO = _table("""
    lead_weight=0.0 min_frequency=1 word_map_side=27 document_map_side=9 epochs=10
    document_sigma=0.4 pull_documents=0 coverage_share=0.0 form_share=0.0 feedback_weight=0.0
    lexical_share=0.0 word_vectors="surrounding" word_trainer="online" expansion="category"
    document_vectors="histogram" document_trainer="online" retrieval="winner" winner="euclidean"
    keep_numbers=false min_occurrences=3
""")
_MEHRAD = _table("""
    lead_weight=0.0 epochs=10 document_sigma=0.4 pull_documents=0 coverage_share=0.0
    form_share=0.0 feedback_weight=0.0 lexical_share=0.0 word_vectors="context"
    document_vectors="tf-idf" document_trainer="online" retrieval="near" winner="euclidean"
    steady_change=0.01
""")
_PRESETS = {"hypergeo": _HYPERGEO, "mehrad": _MEHRAD}


def read(tree: dict[str, Any]) -> Model:
    settings, vocabulary = tree["settings"], tree["encoder"]["vocabulary"]
    usual = _DEFAULTS | _PRESETS.get(settings["preset"], {})

    # A word's weight had its idf, its burstiness and the discount for a stop word multiplied in.
    discount = np.where(vocabulary["salience"] > 0, 1, settings["stop_weight"])
    burstiness = vocabulary["weights"] / (vocabulary["idf"] * discount)
    burstiness **= 1 / settings["burstiness"] if settings["burstiness"] else 0

    strong = tree["relatives"]["values"] >= settings["strong_weight"]
    grades = np.where(strong, Grade.STAND_IN, Grade.RELATIVE).astype(np.uint8)
    return format2.read(
        {
            **tree,
            "inflections": 1,
            "preset": settings["preset"],
            "changes": {name: settings[name] for name in usual if settings[name] != usual[name]},
            "cutting": settings,
            "projector": tree["encoder"]
            | {"vocabulary": vocabulary | {"burstiness": burstiness}, "taught": 0, "say": 0.0},
            "meanings": None,
            "relatives": {"rows": tree["relatives"], "grades": grades},
        }
    )
