"""The `export-index` and `export-synonyms` verbs."""

import argparse
import sys
from contextlib import suppress
from typing import Any

from hypergeo_whoosh.cli.common import add_verb, note, open_geo, print_json, safe
lazy from hypergeo_whoosh.exports import export_index
lazy from hypergeo_whoosh.exports.synonyms import relatives_by_word, solr_rules


def add_commands(subparsers: Any) -> None:
    parser = add_verb(
        subparsers,
        "export-index",
        _export_index,
        "copy the index, with wcm and dm_node as real fields",
        "hypergeo export-index idx idx-with-nodes",
    )
    parser.add_argument("out", metavar="OUT", help="a new or empty directory")

    parser = add_verb(
        subparsers,
        "export-synonyms",
        _export_synonyms,
        "print the learned relatives as Solr synonyms",
        "hypergeo export-synonyms idx > synonyms.txt",
        "hypergeo export-synonyms idx --min-weight 0.5 --json",
    )
    parser.add_argument(
        "--min-weight",
        type=_weight,
        default=0.0,
        metavar="W",
        help="leave out weaker relatives; from 0 (the default) to 1",
    )
    parser.add_argument(
        "--no-weights",
        action="store_true",
        help="write inn for inn|0.5, as Elasticsearch and OpenSearch need",
    )


def _weight(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) <= 1:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 1")


def _export_index(args: argparse.Namespace) -> None:
    """Write a copy of the index in which wcm and dm_node are real fields, so that plain Whoosh
    can filter and facet on them. Nothing is ever overwritten.
    """
    documents = export_index(open_geo(args), args.out)
    if args.json:
        print_json({"documents": documents, "directory": args.out})
    else:
        print(safe(f"Wrote {documents:,} documents to {args.out}."))


def _export_synonyms(args: argparse.Namespace) -> None:
    """Print the learned relatives, with blocks and pins applied, as a Solr synonym file with
    weights. Each spelling of a word has its rule.
    """
    words = relatives_by_word(open_geo(args), args.min_weight)
    if not words:
        note("No word has a relative that strong.")
    if args.json:
        print_json({word: dict(relatives) for word, relatives in words.items()})
    else:
        # The engines read UTF-8, whatever the terminal's locale.
        rules = solr_rules(words.items(), not args.no_weights)
        sys.stdout.buffer.writelines(rule.encode() for rule in rules)
