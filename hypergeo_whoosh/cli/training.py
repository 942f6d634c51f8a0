"""The `train`, `update` and `status` verbs."""

import argparse
import warnings
from contextlib import suppress
from typing import Any
lazy from dataclasses import asdict

from hypergeo_whoosh.cli.common import (
    add_encoder,
    add_filter,
    add_verb,
    open_geo,
    print_json,
    print_text,
)
from hypergeo_whoosh.cli.words import steering_lines
from hypergeo_whoosh.errors import HypergeoError, HypergeoWarning
lazy from hypergeo_whoosh import Hypergeo, Report
lazy from hypergeo_whoosh.cli.opening import parse_filter


def add_commands(subparsers: Any) -> None:
    parser = add_verb(
        subparsers,
        "train",
        _train,
        "learn both maps from any Whoosh index",
        "hypergeo train idx",
        "hypergeo train idx --if-stale",
        "hypergeo train idx --encoder sentence-transformers/all-MiniLM-L6-v2",
        "hypergeo train idx --filter tenant:acme --model-dir models/acme",
    )
    add = parser.add_argument
    add("--preset", metavar="NAME", help="the method (default: default)")
    add("--seed", type=int, metavar="N", help="the same seed gives the same model (default: 0)")
    add(
        "--set",
        action="append",
        type=_setting,
        default=[],
        metavar="NAME=VALUE",
        help="change one setting, as in epochs=20; may be repeated",
    )
    add_filter(parser)
    add("--if-stale", action="store_true", help="train as last time if it is due; else update")
    either = parser.add_mutually_exclusive_group()
    add_encoder(either, "a pretrained model's name or folder, to teach the maps")
    drop: dict[str, Any] = {"action": "store_const", "const": False, "dest": "encoder"}
    either.add_argument("--no-encoder", help="forget what an encoder has taught", **drop)

    parser = add_verb(
        subparsers, "update", _update, "place new documents on the maps, without training"
    )
    add_encoder(parser, "the encoder that taught the model, to encode the new documents")
    add_verb(subparsers, "status", _status, "say whether the model is up to date")


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = (part.strip() for part in text.partition("="))
    name = name.replace("-", "_")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    if name in ("preset", "seed", "filter", "progress", "self"):
        raise argparse.ArgumentTypeError(f"{name} is not a setting")
    for kind in (int, float):
        with suppress(ValueError):
            return name, kind(value)
    return name, {"true": True, "false": False}.get(value.lower(), value)


def _train(args: argparse.Namespace) -> None:
    """Learn the word category map and the document map. The index is only read, and searches go on
    with the old model until the new one is complete.
    """
    geo = open_geo(args)
    given = {"preset": args.preset, "seed": args.seed, **dict(args.set)}
    options = {name: value for name, value in given.items() if value is not None}
    if args.filter:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", HypergeoWarning)  # That there is no model yet.
            searcher = geo.searcher()
        with searcher:
            options["filter"] = parse_filter(args.filter, searcher)
    outcome = refresh(geo, args, **options) if args.if_stale else geo.train(**options)
    if args.json:
        print_json(outcome_json(outcome))
    else:
        print_outcome(outcome)


def refresh(geo: Hypergeo, args: argparse.Namespace, **options: Any) -> Report | int:
    """Train as last time if it is due, or else update. Return what `train` or `update` returns."""
    status = geo.status()
    if not status.trained:
        return geo.train(**options)
    if not status.stale:
        return geo.update()
    if status.filtered and "filter" not in options:
        raise HypergeoError(
            "The model is stale, and was trained with a filter. "
            "Run 'hypergeo train' with that --filter, or without one to learn from everything."
        )
    args.fields = args.fields or status.fields
    before = {"preset": status.preset, "seed": status.seed, **status.settings}
    return open_geo(args).train(**before | options)


def outcome_json(outcome: Report | int) -> dict[str, Any]:
    if isinstance(outcome, int):
        return {"trained": False, "placed": outcome}
    return {"trained": True, **asdict(outcome)}


def print_outcome(outcome: Report | int) -> None:
    if not isinstance(outcome, int):
        print_text(outcome)
    elif outcome:
        print(f"Placed {outcome:,} document{'s' * (outcome != 1)} on the maps.")
    else:
        print("The model is up to date.")


def _update(args: argparse.Namespace) -> None:
    """Place the documents of recent commits on the existing maps and save them, so that no search
    has to. It is quick when there is nothing to do, and suits cron.
    """
    placed = open_geo(args).update()
    if args.json:
        print_json({"placed": placed})
    else:
        print_outcome(placed)


def _status(args: argparse.Namespace) -> None:
    """Show whether the index is trained, how many documents are not yet placed or encoded, how far
    it has drifted from the model, what to do next, and the blocked and pinned words.
    """
    geo = open_geo(args)
    status, steering = geo.status(), geo.steering()
    if args.json:
        print_json(asdict(status) | asdict(steering))
    else:
        print_text("\n".join([str(status), *steering_lines(steering)]))
