"""The `hypergeo` command.

Each group of verbs is a module with `add_commands(subparsers)`. It imports what is heavy lazily, so
that one verb never pays for another's libraries.
"""

import argparse
import atexit
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn
lazy from importlib.metadata import version

from hypergeo_whoosh.cli.common import note
from hypergeo_whoosh.errors import HypergeoError
lazy from hypergeo_whoosh.cli import (
    evaluation,
    explorer,
    exports,
    indexing,
    papers,
    searching,
    training,
    words,
)

# Packages that are known to import nothing for its side effects alone. numpy does, on Windows.
_DEFERRABLE = {"hypergeo_whoosh", "whoosh", *sys.stdlib_module_names}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    args = _parse(sys.argv[1:] if argv is None else argv)
    if argv is None and args.verb in ("search", "complete") and not vars(args).get("encoder"):
        _start_quickly()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", SyntaxWarning)  # Whoosh 2.7.4, when first compiled.
            warnings.showwarning = lambda message, *_, **__: note(f"hypergeo: warning: {message}")
            status = args.handler(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # `head` has seen enough. Python flushes once more on exit, and that must not fail.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        note("hypergeo: interrupted")
        return 130
    except Exception as error:
        if os.environ.get("HYPERGEO_DEBUG"):
            raise
        note(f"hypergeo: error: {_describe(error)}")
        return 1
    return status or 0


def _start_quickly() -> None:
    """Tune a process that is ours alone and ends within a moment, as starting up is most of it."""
    sys.set_lazy_imports_filter(lambda importer, *_: importer.partition(".")[0] in _DEFERRABLE)
    sys.set_lazy_imports("all")  # Whoosh alone would import urllib, email and ssl.
    gc.disable()
    atexit.register(gc.freeze)  # Or Python would collect every object as it exits.


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, HypergeoError | OSError):
        return str(error)
    return f"unexpected {error!r}. Set HYPERGEO_DEBUG=1 to see where."


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        note(f"{self.prog}: error: {message}. See '{self.prog} --help'.")
        self.exit(2)


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        print("hypergeo", version("hypergeo-whoosh"))
        parser.exit()


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = _parser(*argv[:1])
    args, unknown = parser.parse_known_args(argv)
    if unknown and vars(args).get("query") == []:
        args.query = unknown  # A flag of some other program is all that there is to search for.
    elif unknown:
        hint = ". To search for it, put -- before the query" * ("query" in args)
        parser.error(f"unrecognized arguments: {' '.join(unknown)}{hint}")
    return args


def _parser(verb: str = "") -> argparse.ArgumentParser:
    parser = _Parser(
        prog="hypergeo",
        description="Query expansion, similar documents and a browsable map for a Whoosh index.",
        epilog="Start with 'hypergeo index DIR FILES...', or 'hypergeo train DIR' if you have an "
        "index. 'hypergeo VERB --help' describes a verb.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    subparsers = parser.add_subparsers(title="verbs", dest="verb", metavar="VERB", required=True)
    searching.add_commands(subparsers)
    if verb not in subparsers.choices:  # A search need not wait for the others.
        for group in indexing, training, words, explorer, evaluation, exports, papers:
            group.add_commands(subparsers)
    return parser
