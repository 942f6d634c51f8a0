"""One page of results, as text or as JSON."""

import argparse
import os
import shutil
import sys
from dataclasses import asdict
from itertools import zip_longest
from typing import Any

from hypergeo_whoosh.adapter.index.fields import analyze
from hypergeo_whoosh.cli.common import note, print_json, relative, safe
from hypergeo_whoosh.explorer.cards import Cards, as_text
from hypergeo_whoosh.explorer.snippets import snippet

_BOLD, _DIM, _MATCH = "1", "2", "1;33"


class Listing:
    def __init__(self, results: Any, args: argparse.Namespace) -> None:
        self._results, self._args = results, args
        self._fields = results.searcher.fields
        self._schema = results.searcher.schema
        self._cards = Cards(self._schema, args.title_field, None, ())
        self._start = (args.page - 1) * args.limit
        self._hits = self._page(results)
        self._stock: Any = None
        self._stock_ranks: dict[int, int] = {}
        plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        self._colour = sys.stdout.isatty() and not plain

    def compare(self, stock: Any) -> None:
        """Also show what stock Whoosh found."""
        self._stock = stock
        self._stock_ranks = {docnum: rank for rank, (_, docnum) in enumerate(stock.top_n, 1)}

    def show(self, counted: bool = True) -> None:
        """Print the hits, and their count where a pipe does not receive it."""
        if self._args.json:
            print_json([self._record(hit) for hit in self._hits])
            return
        if self._stock is not None:
            self._print_columns()
        if self._stock is None or self._args.explain:
            for hit in self._hits:
                self._print_hit(hit)
        sys.stdout.flush()
        note(self._summary(counted))

    def _page(self, results: Any) -> list[Any]:
        end = min(self._start + self._args.limit, results.scored_length())
        return [results[rank] for rank in range(self._start, end)]

    def _summary(self, counted: bool) -> str:
        total, end = len(self._results), self._start + len(self._hits)
        if not self._hits:
            last = -(-total // self._args.limit)
            return f"The last page is {last:,}." if total else "Nothing was found."
        more = f" For more, add --page {self._args.page + 1}." * (end < total)
        return f"Results {self._start + 1:,} to {end:,}{f' of {total:,}' * counted}.{more}"

    def _record(self, hit: Any) -> dict[str, Any]:
        ours: dict[str, Any] = {"score": hit.score}
        if not hit.fields():
            ours["docnum"] = hit.docnum
        if self._args.explain:
            ours["matches"] = [asdict(match) for match in self._matches(hit)]
        if self._stock is not None:
            ours["stock_rank"] = self._stock_ranks.get(hit.docnum)
        return ours | {name + "_" * (name in ours): v for name, v in hit.fields().items()}

    def _matches(self, hit: Any) -> list[Any]:
        return hit.searcher.explain(self._results.q, hit.docnum, self._results.allowed)

    def _print_hit(self, hit: Any) -> None:
        stored, matches = hit.fields(), self._matches(hit)
        title, score = self._title(hit), self._paint(f"{hit.score:.2f}", _DIM)
        print(f"{hit.rank + 1:2}. {self._paint(safe(title), _BOLD)}  {score}")
        places = [stored.get(self._cards.id_field or "id", stored.get("path")), stored.get("url")]
        shown = [relative(as_text(place)) for place in places if place is not None]
        if where := "  ".join(place for place in shown if place != title):
            print("   ", self._paint(safe(where), _DIM))
        if text := self._snippet(stored, matches):
            print("   ", text)
        if self._args.explain:
            print("    Matched:", safe(_describe(matches)))
        print()

    def _title(self, hit: Any) -> str:
        return relative(self._cards.title(hit.fields(), hit.docnum))

    def _snippet(self, stored: dict[str, Any], matches: list[Any]) -> str:
        texts = {n: as_text(stored.get(n)) for n in self._fields if n != self._cards.title_field}
        name = max(texts, key=lambda name: len(texts[name]), default=None)
        if name is None:
            return ""
        field = self._schema[name]
        terms: dict[str, float] = {}
        for match in sorted(matches, key=lambda match: -match.weight):
            for term in analyze(field, match.found) if match.fieldname == name else ():
                # A typed word is worth more to the reader than several relatives.
                terms.setdefault(term, match.weight if match.weight < 1 else 4)
        pieces = [safe(piece) for piece in snippet(texts[name], field, terms)]
        for n in range(1, len(pieces), 2):
            pieces[n] = self._paint(pieces[n], _MATCH) if self._colour else f"*{pieces[n]}*"
        return "".join(pieces)

    def _print_columns(self) -> None:
        width = max(min(shutil.get_terminal_size((100, 0)).columns, 140) // 2 - 2, 20)

        def cell(hit: Any, mark: str = " ") -> str:
            text = "" if hit is None else safe(f"{mark}{hit.rank + 1:2}. {self._title(hit)}")
            return (text if len(text) <= width else text[: width - 1] + "…").ljust(width)

        heads = (
            f" Stock Whoosh: {len(self._stock):,} found",
            f" Hypergeo: {len(self._results):,} found",
        )
        print(self._paint(f"{heads[0]:{width}}  {heads[1]}", _BOLD))
        for stock, ours in zip_longest(self._page(self._stock), self._hits):
            is_new = ours is not None and ours.docnum not in self._stock_ranks
            print(f"{cell(stock)}  {cell(ours, '+' if is_new else ' ')}".rstrip())
        if any(hit.docnum not in self._stock_ranks for hit in self._hits):
            print(self._paint(" " * (width + 2) + "+ stock Whoosh does not find it", _DIM))
        print()

    def _paint(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self._colour else text


def _describe(matches: list[Any]) -> str:
    found: dict[str, dict[str, float]] = {}
    for match in matches:
        found.setdefault(match.typed, {}).setdefault(match.found, match.weight)
    parts = []
    for typed, words in found.items():
        listed = ", ".join(word + f" {weight:.2f}" * (weight < 1) for word, weight in words.items())
        parts.append(typed if listed == typed else f"{typed} ({listed})")
    return ", ".join(parts) or "by topic alone"
