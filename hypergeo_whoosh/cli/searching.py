"""The `search` and `similar` verbs."""

import argparse
import re
import sys
from typing import Any

from hypergeo_whoosh.cli.common import (
    add_filter,
    add_verb,
    file_text,
    note,
    open_geo,
    positive,
    safe,
)
from hypergeo_whoosh.errors import HypergeoError

# What nobody types by accident: an operator in capitals, a phrase in quotes or a prefix*.
_SYNTAX = re.compile(r'\b(?:AND|OR|NOT|ANDNOT|ANDMAYBE)\s+\S|"[^"]+"|\w\*(?!\S)')
_RANKED_AT_ONCE = 100  # Similar documents. Pages of one ranking never overlap.


def add_commands(subparsers: Any) -> None:
    parser = add_verb(
        subparsers,
        "search",
        _search,
        "search, with related words",
        "hypergeo search idx where can we stay on a budget",
        "hypergeo search idx 'cheap hotel NOT casino' --explain",
        "hypergeo search idx ferry --filter country:greece --page 2",
    )
    add = parser.add_argument
    add("query", nargs="+", metavar="QUERY", help="words, or - to read them from standard input")
    add_mode = parser.add_mutually_exclusive_group().add_argument
    add_mode("--syntax", action="store_true", help="always use Whoosh's query language")
    add_mode("--plain", action="store_true", help="always read QUERY as free text")
    add("--explain", action="store_true", help="show which word matched through which relative")
    add("--compare", action="store_true", help="show stock Whoosh's results beside ours")
    add("--strength", type=float, default=1.0, metavar="S", help="from 0 (off) to 10; default: 1")
    add("--without", action="append", default=[], metavar="WORD", help="never use this relative")
    _add_paging(parser)

    parser = add_verb(
        subparsers,
        "similar",
        _similar,
        "find documents like a document, a file or a text",
        "hypergeo similar idx --id gr-001 --filter country:spain",
        "hypergeo similar idx --file draft.pdf",
        "cat draft.txt | hypergeo similar idx",
    )
    for option, metavar, kind, summary in [
        ("--id", "ID", str, "an indexed document, by its id or path"),
        ("--docnum", "N", int, "an indexed document, by Whoosh's number"),
        ("--file", "FILE", str, "a file in any format that 'index' reads, or - for standard input"),
        ("--text", "TEXT", str, "any text"),
        ("--unlike", "ID", str, "an indexed document to steer away from"),
    ]:
        parser.add_argument(
            option, action="append", default=[], type=kind, metavar=metavar, help=summary
        )
    parser.add_argument(
        "--id-field", metavar="NAME", help="where ids are (default: the unique one)"
    )
    parser.add_argument("--explain", action="store_true", help="show the main shared words")
    _add_paging(parser)


def _add_paging(parser: argparse.ArgumentParser) -> None:
    add_filter(parser)
    add = parser.add_argument
    add("-n", "--limit", type=positive, default=10, metavar="N", help="a page's size (default: 10)")
    add("--page", type=positive, default=1, metavar="N", help="which page (default: 1)")
    add("--title-field", metavar="NAME", help="the stored field to show (default: title, name...)")


def _search(args: argparse.Namespace) -> None:
    """Search for free text: a question or a few keywords. A query with AND, OR or NOT in capitals,
    a "phrase", a prefix* or a field:value is read in Whoosh's query language instead, where every
    word or a close relative must match, unless it ends in a question mark.
    """
    from hypergeo_whoosh.cli import opening
    from hypergeo_whoosh.cli.listing import Listing

    text = file_text("-") if args.query == ["-"] else " ".join(args.query)
    if not text.strip():
        raise HypergeoError("The query is empty. Give some words to search for.")
    geo = open_geo(args)
    with geo.searcher() as searcher:
        allowed = opening.parse_filter(args.filter, searcher)
        limit, steering = (
            args.page * args.limit,
            {"strength": args.strength, "without": args.without},
        )
        syntax = args.syntax or (not args.plain and _looks_like_syntax(text, searcher.schema))
        if syntax:
            parser = opening.syntax_parser(searcher, searcher.fields)
            parser.add_plugin(geo.plugin(**steering))
            q = opening.parse(parser, text, searcher)
            results = searcher.search(q, limit=limit, filter=allowed)
        else:
            results = searcher.search_text(text, limit=limit, filter=allowed, **steering)

        listing = Listing(results, args)
        if args.explain and not args.json:
            _print_expansions(searcher.expansions(results.q, filter=allowed))
        if args.compare:
            stock = opening.stock_query(text, searcher, searcher.fields, syntax)
            listing.compare(searcher.search(stock, limit=None, filter=allowed))
        listing.show()
    if syntax and not (args.syntax or args.json):
        note("The query was read in Whoosh's query language. For free text, add --plain.")


def _print_expansions(expansions: dict[str, list[tuple[str, float]]]) -> None:
    for typed, relatives in expansions.items():
        listed = ", ".join(f"{word} {weight:.2f}" for word, weight in relatives)
        print(safe(f"{typed}: {listed or 'no relatives'}"))
    if expansions:
        print()


def _looks_like_syntax(text: str, schema: Any) -> bool:
    named = any(name in schema for name in re.findall(r"(?<!\w)(\w+):\S", text))
    return bool(named or _SYNTAX.search(text)) and not text.rstrip().endswith("?")


def _similar(args: argparse.Namespace) -> None:
    """Find the documents most like indexed documents, files, a text or standard input. The options
    that name seeds may be repeated and mixed. A seed is never among the results.
    """
    from hypergeo_whoosh import MoreLikeThis
    from hypergeo_whoosh.cli import opening
    from hypergeo_whoosh.cli.listing import Listing

    if not (args.id or args.docnum or args.file or args.text):
        if sys.stdin.isatty():
            raise HypergeoError("Similar to what? Give --id, --file or --text, or pipe a text in.")
        args.file = ["-"]
    geo = open_geo(args)
    with geo.searcher() as searcher:
        allowed = opening.parse_filter(args.filter, searcher)
        like, unlike = (
            [n for key in keys for n in opening.find_documents(searcher, key, args.id_field)]
            for keys in (args.id, args.unlike)
        )
        text = "\n\n".join([*args.text, *map(file_text, args.file)]).strip()
        if not (text or like or args.docnum):
            raise HypergeoError("The text is empty. Give --id, --file or --text, or pipe one in.")
        limit = args.page * args.limit
        q = MoreLikeThis(
            docnums=like + args.docnum,
            text=text or None,
            unlike=unlike,
            top=max(limit + 1, _RANKED_AT_ONCE),
        )
        seeds = {n for name in args.file for n in opening.documents_of_file(searcher, name)}
        results = searcher.search(q, limit=limit, filter=allowed, mask=seeds or None)
        Listing(results, args).show(counted=False)
