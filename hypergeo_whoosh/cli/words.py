"""The `related`, `block`, `pin` and `import-synonyms` verbs."""

import argparse
from typing import Any
lazy from dataclasses import asdict

from hypergeo_whoosh.cli.common import (
    add_filter,
    add_verb,
    note,
    open_geo,
    positive,
    print_json,
    print_text,
    safe,
)
lazy from hypergeo_whoosh import Steering
lazy from hypergeo_whoosh.cli.opening import parse_filter

_LISTED = 30  # An imported file may pin thousands of words.


def add_commands(subparsers: Any) -> None:
    parser = add_verb(
        subparsers, "related", _related, "show a word's relatives", "hypergeo related idx hotel"
    )
    parser.add_argument("word", metavar="WORD")
    parser.add_argument("-n", "--limit", type=positive, metavar="N", help="show at most N")
    add_filter(parser)

    block = add_verb(
        subparsers,
        "block",
        _block,
        "stop a word from expanding to some relatives, or to any",
        "hypergeo block idx hotel casino resort",
        "hypergeo block idx java",
        "hypergeo block idx java --undo",
    )
    pin = add_verb(
        subparsers,
        "pin",
        _pin,
        "make a word or a phrase always find some others",
        "hypergeo pin idx cheap budget affordable",
        "hypergeo pin idx tv 'flat screen' --both",
        "hypergeo pin idx cheap budget --undo",
    )
    for parser in (block, pin):
        parser.add_argument("words", nargs="+", metavar="WORD", help="the word, then its relatives")
        parser.add_argument("--undo", action="store_true", help="take them off the list again")
    pin.add_argument("--both", action="store_true", help="let the others find the first too")

    parser = add_verb(
        subparsers,
        "import-synonyms",
        _import_synonyms,
        "pin the rules of a Solr synonyms file",
        "hypergeo import-synonyms idx synonyms.txt",
    )
    parser.add_argument("file", metavar="FILE", help="lines such as 'sofa, couch' or 'tv => telly'")


def _related(args: argparse.Namespace) -> None:
    """Show the words that a search for WORD also looks for, strongest first, with their weights."""
    geo = open_geo(args)
    with geo.searcher() as searcher:
        allowed = parse_filter(args.filter, searcher)
        related = searcher.related(args.word, filter=allowed)[: args.limit]
    if args.json:
        print_json([{"word": word, "weight": weight} for word, weight in related])
    elif not related:
        note(f"{args.word!r} has no relatives. Rare, very common and blocked words have none.")
    else:
        for word, weight in related:
            print(f"{weight:.2f}  {safe(word)}")


def _block(args: argparse.Namespace) -> None:
    """Stop the first word from expanding to the others, or to anything if it stands alone. This
    applies at once and survives training. 'hypergeo status' lists what is blocked.
    """
    geo = open_geo(args)
    (geo.unblock if args.undo else geo.block)(*args.words)
    _print_steering(geo.steering(), args.json)


def _pin(args: argparse.Namespace) -> None:
    """Make the first word expand to the others at full weight. Any of them may be a phrase, in
    quotes. This applies at once and survives training. 'hypergeo status' lists what is pinned.
    """
    geo = open_geo(args)
    (geo.unpin if args.undo else geo.pin)(*args.words, both=args.both)
    _print_steering(geo.steering(), args.json)


def _import_synonyms(args: argparse.Namespace) -> None:
    """Add the rules of a file in Solr's format to the pins. A bad line is named, and then nothing
    is imported.
    """
    rules = open_geo(args).import_synonyms(args.file)
    if args.json:
        print_json({"rules": rules})
    else:
        print(f"Imported {rules:,} rule{'s' * (rules != 1)}.")


def _print_steering(steering: Steering, as_json: bool) -> None:
    if as_json:
        print_json(asdict(steering))
    else:
        print_text("\n".join(steering_lines(steering)) or "Nothing is blocked or pinned.")


def steering_lines(steering: Steering) -> list[str]:
    lines = [
        f"{kind} for {word}: {', '.join(relatives) or 'all relatives'}"
        for kind, lists in [("Blocked", steering.blocked), ("Pinned", steering.pinned)]
        for word, relatives in lists.items()
    ]
    if len(lines) > _LISTED:
        lines[_LISTED:] = [f"... and {len(lines) - _LISTED:,} more (--json lists them all)"]
    return lines
