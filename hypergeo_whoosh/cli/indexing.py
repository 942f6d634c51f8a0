"""The `index` verb."""

import argparse
import sys
import time
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any

from hypergeo_whoosh.cli.common import add_verb, note, print_json, relative, safe
from hypergeo_whoosh.cli.training import outcome_json, print_outcome, refresh
from hypergeo_whoosh.errors import HypergeoError
lazy from hypergeo_whoosh import Hypergeo, attach
lazy from hypergeo_whoosh.sources import IndexReport, ReadOptions, Skip, index_sources

_SKIPS_SHOWN = 10  # Of one kind. Broken files are all named.


def add_commands(subparsers: Any) -> None:
    parser = add_verb(
        subparsers,
        "index",
        _index,
        "index files and folders, then train",
        "hypergeo index idx ~/Documents --exclude drafts",
        "hypergeo index idx reviews.csv --id-column sku --text-column review",
    )
    add = parser.add_argument
    add("sources", nargs="+", metavar="SOURCE", help="a file, or a folder to read in full")
    add("--language", help="for stemming and stop words (default: english), or 'none'")
    add("--id-column", metavar="NAME", help="a table's id (default: id, doc_id, ...)")
    add("--title-column", metavar="NAME", help="a table's title (default: title, name, ...)")
    add(
        "--text-column",
        action="append",
        default=[],
        metavar="NAME",
        help="a table's text (default: text, body, ...); repeat it to join several",
    )
    add("--encoding", help="the files' encoding (default: detected)")
    add("--exclude", action="append", default=[], metavar="GLOB", help="names or paths to omit")
    add("--prune", action="store_true", help="remove the documents of sources not named here")
    add("--allow-removal", action="store_true", help="let a source lose most of its documents")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--encoder", metavar="NAME", help="a pretrained model's name or folder, to teach the maps")
    add("--no-train", action="store_true", help="build only the Whoosh index")


def _index(args: argparse.Namespace) -> None:
    """Build a Whoosh index from HTML, PDF, Word, Markdown, text, Excel, CSV, TSV, JSON and JSON
    Lines files, gzipped or not, and train on it. Run it again to take in what has changed.
    """
    args.index_name = args.index_name or "MAIN"
    columns = args.id_column, args.title_column, tuple(args.text_column)
    with _ProgressLine() as progress:
        report = index_sources(
            args.index_dir,
            args.sources,
            ReadOptions(*columns, encoding=args.encoding, exclude=tuple(args.exclude)),
            language=args.language,
            indexname=args.index_name,
            prune=args.prune,
            allow_removal=args.allow_removal,
            progress=progress if sys.stderr.isatty() else None,
        )
    if not (report.total or report.removed):
        if len(report.skipped) > 1 and not args.json:
            _print_report(report)
        cause = report.skipped[0] if report.skipped else "the sources hold no files"
        raise HypergeoError(f"Nothing was indexed: {cause}")
    if not args.json:
        _print_report(report)
        sys.stdout.flush()
    for source in report.gone:
        note(
            f"{relative(source)} is gone, but its documents are still in the index. "
            "To drop them, name all the sources that you keep and add --prune."
        )
    outcome = None
    if not args.no_train:
        outcome = 0 if _is_settled(args, report) else refresh(_attach(args), args)
    if args.json:
        print_json(asdict(report) | {"model": None if outcome is None else outcome_json(outcome)})
    elif outcome is not None:
        print_outcome(outcome)


def _attach(args: argparse.Namespace) -> Hypergeo:
    options = {"indexname": args.index_name, "encoder": args.encoder}
    return attach(args.index_dir, args.fields, args.model_dir, **options)


def _is_settled(args: argparse.Namespace, report: IndexReport) -> bool:
    """Tell from file times that the model has seen the last commit; loading it takes longer."""
    if report.added or report.changed or report.removed or args.fields or args.encoder:
        return False
    folder, prefix = Path(args.model_dir or args.index_dir), f"hypergeo-{args.index_name}"
    commits = Path(args.index_dir).glob(f"_{args.index_name}_*.toc")
    committed = max(path.stat().st_mtime for path in commits)
    placed = any(path.stat().st_mtime > committed for path in folder.glob(f"{prefix}.*.cache"))
    return placed and (folder / f"{prefix}.current").exists()


def _print_report(report: IndexReport) -> None:
    # A folder of saved pages holds hundreds of pictures, and a table may have as many bad rows.
    kinds: dict[object, list[Skip]] = defaultdict(list)
    for skip in report.skipped:
        cause = skip.reason.split(" (")[0]
        common = cause.startswith(("not a format", "a link to"))
        kinds[cause if common else (skip.path, cause.split()[0])].append(skip)
    for skips in kinds.values():
        shown = skips if len(skips) <= _SKIPS_SHOWN else skips[:3]
        for skip in shown:
            print("Skipped", safe(relative(str(skip))))
        if len(shown) < len(skips):
            print(f"  ... and {len(skips) - len(shown):,} more like these (--json lists them all)")
    print(
        f"{report.added:,} added, {report.changed:,} changed, {report.removed:,} removed, "
        f"{report.unchanged:,} unchanged, {len(report.skipped):,} skipped."
    )


class _ProgressLine:
    """One line on a terminal, rewritten a few times a second and wiped at the end."""

    def __init__(self) -> None:
        self._shown_at = 0.0

    def __call__(self, files: int, all_files: int, documents: int) -> None:
        if files == all_files:
            self._show(f"Writing the index: {documents:,} documents")
        elif time.monotonic() > self._shown_at + 0.2:
            self._show(f"Reading file {files + 1:,} of {all_files:,}, document {documents:,}")

    def _show(self, text: str) -> None:
        self._shown_at = time.monotonic()
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)

    def __enter__(self) -> _ProgressLine:
        return self

    def __exit__(self, *_: object) -> None:
        if self._shown_at:
            self._show("")
