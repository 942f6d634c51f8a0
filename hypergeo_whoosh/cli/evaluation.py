"""The `evaluate` verb."""

import argparse
from dataclasses import asdict
from typing import Any

from hypergeo_whoosh.cli.common import add_verb, open_geo, positive, print_json, safe
lazy from hypergeo_whoosh.evaluation import Evaluation, evaluate, read_qrels, read_queries


def add_commands(subparsers: Any) -> None:
    parser = add_verb(
        subparsers,
        "evaluate",
        _evaluate,
        "compare with stock Whoosh on your judged queries",
        "hypergeo evaluate idx --queries queries.tsv --qrels qrels.txt --per-query",
    )
    add = parser.add_argument
    add("--queries", required=True, metavar="FILE", help="each query's id and text")
    add("--qrels", required=True, metavar="FILE", help="query id, document id and grade")
    add("--id-field", metavar="NAME", help="the documents' ids (default: the unique field)")
    add("--cutoff", type=positive, default=10, metavar="K", help="for nDCG and P (default: 10)")
    add("--strength", type=float, default=1.0, help="of the expansion (default: 1)")
    add("--encoding", help="the files' encoding (default: detected)")
    add("--per-query", action="store_true", help="list each query's nDCG, worst loss first")


def _evaluate(args: argparse.Namespace) -> None:
    """Run judged queries through stock Whoosh ("stock"), the parser plugin ("plugin") and
    free-text search ("text"). Print nDCG, precision, MAP and recall, how many queries each
    system wins and loses against stock Whoosh, and the p-value of a paired t-test.
    """
    queries = read_queries(args.queries, args.encoding)
    qrels = read_qrels(args.qrels, args.encoding)
    options = {"id_field": args.id_field, "cutoff": args.cutoff, "strength": args.strength}
    result = evaluate(open_geo(args), queries, qrels, **options)
    if args.json:
        systems = {s: {m: _entry(result, s, m) for m in result.measures} for s in result.scores}
        print_json({"queries": len(result.query_ids), "systems": systems, "notes": result.notes})
        return
    print(result)
    if args.per_query:
        _print_queries(result, queries)


def _entry(result: Evaluation, system: str, measure: str) -> dict[str, object]:
    comparison = {} if system == "stock" else asdict(result.compare(system, measure))
    per_query = result.scores[system][measure]
    return {"mean": result.mean(system, measure), **comparison, "per_query": per_query}


def _print_queries(result: Evaluation, queries: dict[str, str]) -> None:
    measure = result.measures[0]
    values = {system: scores[measure] for system, scores in result.scores.items()}
    print(f"\n{measure} for each query\n" + "".join(f"{system:>8}" for system in values))
    for query in sorted(result.query_ids, key=lambda q: values["text"][q] - values["stock"][q]):
        figures = "".join(f"{of[query]:8.3f}" for of in values.values())
        print(figures, safe(f" {query}: {queries[query]}"))
