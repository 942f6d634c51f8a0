"""The `search`, `complete` and `similar` verbs."""

import argparse
import sys
from typing import Any

from hypergeo_whoosh.cli.common import (
    add_encoder,
    add_filter,
    add_verb,
    file_text,
    note,
    open_geo,
    positive,
    print_json,
    safe,
)
from hypergeo_whoosh.errors import HypergeoError
lazy from hypergeo_whoosh import MoreLikeThis, Searcher
lazy from hypergeo_whoosh.cli.listing import Listing
lazy from hypergeo_whoosh.cli.opening import find_documents, parse_filter
lazy from hypergeo_whoosh.cli.sorting import sort_by
lazy from hypergeo_whoosh.evaluation import any_word_parser
lazy from hypergeo_whoosh.sources import documents_of_file
lazy from hypergeo_whoosh.typed import parse, search_typed, syntax_parser

_RANKED_AT_ONCE = 100  # Similar documents. Pages of one ranking never overlap.


def add_commands(subparsers: Any) -> None:
    parser = add_verb(
        subparsers,
        "search",
        _search,
        "search, with related words",
        "hypergeo search idx where can we stay on a budget",
        "hypergeo search idx 'cheap hotel NOT casino' --explain",
        "hypergeo search idx ferry --filter country:greece --sort price --page 2",
        "hypergeo search idx -- git push --force-with-lease",
    )
    add = parser.add_argument
    add("query", nargs="*", metavar="QUERY", help="words, or - to read them from standard input")
    add_mode = parser.add_mutually_exclusive_group().add_argument
    mode: dict[str, Any] = {"action": "store_const", "dest": "syntax"}
    add_mode("--syntax", const=True, help="always use Whoosh's query language", **mode)
    add_mode("--plain", const=False, help="always read QUERY as free text", **mode)
    add("--prefix", action="store_true", help="the last word of free text may be unfinished")
    add("--no-typos", dest="typos", action="store_false", help="never respell a word")
    add("--sort", metavar="FIELD", help="order by this field, least first, and then by relevance")
    add("--reverse", action="store_true", help="with --sort: greatest first")
    add("--explain", action="store_true", help="show which word matched through which relative")
    add("--compare", action="store_true", help="show stock Whoosh's results beside ours")
    add("--strength", type=float, default=1.0, metavar="S", help="from 0 (off) to 10; default: 1")
    add("--without", action="append", default=[], metavar="WORD", help="never use this relative")
    add_encoder(parser, "the encoder that taught the model, to read the query too")
    _add_paging(parser)

    parser = add_verb(
        subparsers, "complete", _complete, "finish a half-typed query", "hypergeo complete idx fer"
    )
    parser.add_argument("query", nargs="*", metavar="TEXT", help="what has been typed so far")
    parser.add_argument(
        "-n", "--limit", type=positive, default=10, metavar="N", help="at most N (default: 10)"
    )
    add_filter(parser)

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
    """Search for free text: a question, a few keywords or a pasted message. A query with AND, OR or
    NOT in capitals, a "phrase", a prefix* or a field:value is read in Whoosh's query language
    instead, where every word or a close relative must match.
    """
    text = file_text("-") if args.query == ["-"] else " ".join(args.query)
    if not text.strip():
        raise HypergeoError("The query is empty. Give some words to search for.")
    if args.sort and args.compare:
        raise HypergeoError("--compare compares rankings. Give it, or --sort.")
    if args.reverse and not args.sort:
        raise HypergeoError("--reverse needs --sort and a field.")
    geo = open_geo(args)
    with geo.searcher() as searcher:
        allowed = parse_filter(args.filter, searcher)
        results, syntax = search_typed(
            geo,
            searcher,
            text,
            syntax=args.syntax,
            prefix=args.prefix,
            typos=args.typos,
            limit=None if args.sort else args.page * args.limit,
            filter=allowed,
            strength=args.strength,
            without=args.without,
        )
        if results.corrected:
            note(f"Searched for: {results.corrected} (--no-typos searches as typed)")
        if args.sort:
            sort_by(results, args.sort, args.reverse)
        listing = Listing(results, args)
        if args.explain and not args.json:
            _print_expansions(searcher.expansions(results.q, filter=allowed))
        if args.compare:
            stock = _stock_query(text, searcher, syntax)
            listing.compare(searcher.search(stock, limit=None, filter=allowed))
        listing.show()
    if syntax and not (args.syntax or args.json):
        note("The query was read in Whoosh's query language. For free text, add --plain.")


def _stock_query(text: str, searcher: Searcher, syntax: bool) -> Any:
    """Return the query that stock Whoosh would run: as parsed, or else for any of the words."""
    if syntax:
        return parse(syntax_parser(searcher), text, searcher)
    return any_word_parser(searcher.fields, searcher.schema).parse(text)


def _print_expansions(expansions: dict[str, list[tuple[str, float]]]) -> None:
    for typed, relatives in expansions.items():
        listed = ", ".join(f"{word} {weight:.2f}" for word, weight in relatives)
        print(safe(f"{typed}: {listed or 'no relatives'}"))
    if expansions:
        print()


def _complete(args: argparse.Namespace) -> None:
    """Print ways to finish a query, the likeliest first, one on each line. Each finds something."""
    with open_geo(args).searcher() as searcher:
        allowed = parse_filter(args.filter, searcher)
        completions = searcher.complete(" ".join(args.query), args.limit, allowed)
    if args.json:
        print_json(completions)
    else:
        for completion in completions:
            print(safe(completion))


def _similar(args: argparse.Namespace) -> None:
    """Find the documents most like indexed documents, files, a text or standard input. The options
    that name seeds may be repeated and mixed. A seed is never among the results.
    """
    if not (args.id or args.docnum or args.file or args.text):
        if sys.stdin.isatty():
            raise HypergeoError("Similar to what? Give --id, --file or --text, or pipe a text in.")
        args.file = ["-"]
    geo = open_geo(args)
    with geo.searcher() as searcher:
        allowed = parse_filter(args.filter, searcher)
        like, unlike = (
            [n for key in keys for n in find_documents(searcher, key, args.id_field)]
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
            any_seed=True,
            top=max(limit + 1, _RANKED_AT_ONCE),
        )
        seeds = {n for name in args.file for n in documents_of_file(searcher, name)}
        results = searcher.search(q, limit=limit, filter=allowed, mask=seeds or None)
        Listing(results, args).show(counted=False)
