"""What the verbs share: their common arguments, opening the index and printing safely."""

import argparse
import os
import re
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any
lazy import json

lazy from hypergeo_whoosh import Hypergeo, attach
lazy from hypergeo_whoosh.cli.opening import open_index
lazy from hypergeo_whoosh.sources import read_text

type Handler = Callable[[argparse.Namespace], int | None]

# Control characters drive a terminal, and the bidirectional ones reorder what it shows.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def add_verb(
    subparsers: Any, name: str, handler: Handler, summary: str, *examples: str
) -> argparse.ArgumentParser:
    """Add a verb with the common arguments. The handler's docstring is its description."""
    parser = subparsers.add_parser(
        name,
        help=summary,
        description=textwrap.fill(" ".join((handler.__doc__ or summary).split()), 79),
        epilog="\n  ".join(["examples:", *examples]) if examples else None,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(handler=handler)
    parser.add_argument("index_dir", metavar="INDEX_DIR", help="the Whoosh index's directory")
    add = parser.add_argument_group("common options").add_argument
    add("--index-name", metavar="NAME", help="which index, if the directory holds several")
    add("--model-dir", metavar="DIR", help="where the model lives (default: INDEX_DIR)")
    add("--fields", metavar="A,B", type=_names, help="the text fields (default: all prose fields)")
    add("--json", action="store_true", help="print JSON")
    return parser


def add_filter(parser: argparse.ArgumentParser) -> None:
    """Add `--filter`, for `parse_filter` to read."""
    parser.add_argument(
        "--filter",
        action="append",
        metavar="QUERY",
        help="use only the documents that match, as in 'country:greece'; may be repeated",
    )


def add_encoder(parser: Any, summary: str) -> None:
    """Add `--encoder`, for `open_geo` to read."""
    parser.add_argument("--encoder", metavar="NAME", help=summary)


def positive(text: str) -> int:
    """An argument type for counts."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def open_geo(args: argparse.Namespace) -> Hypergeo:
    """Attach to the index that the common arguments name."""
    ix = open_index(args.index_dir, args.index_name)
    return attach(ix, args.fields, args.model_dir, encoder=vars(args).get("encoder"))


def file_text(name: str) -> str:
    """Return the text of a file in any format that we index, or of standard input for "-"."""
    return read_text(sys.stdin.buffer if name == "-" else name)


def safe(value: object) -> str:
    """Return `value` as one line that a terminal can only display."""
    return _UNSAFE.sub(" ", str(value))


def relative(path: str) -> str:
    """Shorten a path that lies under the current directory."""
    return path.removeprefix(f"{Path.cwd()}{os.sep}")


def print_text(value: object) -> None:
    """Print something that may have several lines."""
    print("\n".join(map(safe, str(value).split("\n"))))


def note(message: object) -> None:
    """Tell the user something, outside the output that a pipe receives."""
    print(safe(message), file=sys.stderr)


def print_json(value: object) -> None:
    """Print strict JSON in ASCII, which is safe on any terminal and in any locale."""
    lenient = json.dumps(value, default=_jsonable, skipkeys=True)
    print(json.dumps(json.loads(lenient, parse_constant=lambda _: None), indent=2))


def _jsonable(value: Any) -> object:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    for method in ("tolist", "isoformat"):  # numpy's values, dates.
        if hasattr(value, method):
            return getattr(value, method)()
    return list(value) if isinstance(value, set | frozenset) else str(value)
