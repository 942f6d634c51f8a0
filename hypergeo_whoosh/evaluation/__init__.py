"""Judge the maps against stock Whoosh, on your own queries and relevance judgements."""

lazy from hypergeo_whoosh.evaluation.judgements import read_qrels, read_queries
lazy from hypergeo_whoosh.evaluation.measures import Comparison, Evaluation
lazy from hypergeo_whoosh.evaluation.runs import any_word_parser, evaluate

__all__ = ["Comparison", "Evaluation", "any_word_parser", "evaluate", "read_qrels", "read_queries"]
