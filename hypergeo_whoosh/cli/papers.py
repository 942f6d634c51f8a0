"""The `classify` and `plot` verbs."""

import argparse
import sys
from typing import Any
lazy from dataclasses import asdict

from hypergeo_whoosh.cli.common import add_filter, add_verb, file_text, open_geo, print_json, safe
from hypergeo_whoosh.errors import HypergeoError
lazy from hypergeo_whoosh import plots
lazy from hypergeo_whoosh.cli.opening import parse_filter

# Each kind's function in `plots`, and the options that it takes.
_KINDS = {
    "word-map": ("word_map", ["node", "word", "title_field"]),
    "document-map": ("document_map", []),
    "u-matrix": ("u_matrix", ["label_field"]),
    "components": ("component_planes", ["words"]),
    "surface": ("distance_surface", []),
    "lattice": ("lattice_in_data", ["label_field", "documents"]),
    "precision-recall": ("precision_recall", ["label_field"]),
}
_FLAGS = {
    "node": "--node",
    "word": "--word",
    "words": "--words",
    "title_field": "--title-field",
    "label_field": "--label-field",
    "documents": "--no-documents",
}


def add_commands(subparsers: Any) -> None:
    parser = add_verb(
        subparsers,
        "classify",
        _classify,
        "give a text a subject from a stored field",
        "hypergeo classify idx --label-field topic --text 'a quiet cove with white sand'",
        "hypergeo classify idx --label-field topic --file a.pdf --file b.html",
        "hypergeo classify idx --label-field topic --nodes",
    )
    add = parser.add_argument
    add("--label-field", required=True, metavar="NAME", help="the stored field of subjects")
    many: dict[str, Any] = {"action": "append", "default": []}
    add("--text", metavar="TEXT", help="a text to classify; may be repeated", **many)
    add("--file", metavar="FILE", help="a file, or - for standard input; may be repeated", **many)
    add("--nodes", action="store_true", help="list every node's subject instead")
    add_filter(parser)

    parser = add_verb(
        subparsers,
        "plot",
        _plot,
        "draw a figure of the maps",
        "hypergeo plot idx document-map -o map.png",
        "hypergeo plot idx u-matrix --label-field topic -o u-matrix.pdf",
        "hypergeo plot idx components --words beach wine museum -o planes.svg",
    )
    add = parser.add_argument
    add("kind", choices=_KINDS, metavar="KIND", help=f"one of: {', '.join(_KINDS)}")
    add("-o", "--output", metavar="FILE", help="a .png, .svg or .pdf file (default: KIND.png)")
    add("--label-field", metavar="NAME", help="u-matrix, lattice, precision-recall: the subjects")
    add("--words", nargs="+", metavar="WORD", help="components: the words (default: telling ones)")
    add_node = parser.add_mutually_exclusive_group().add_argument
    add_node("--node", type=int, metavar="N", help="word-map: the node (default: the fullest)")
    add_node("--word", metavar="WORD", help="word-map: the node that has this word")
    add("--title-field", metavar="NAME", help="word-map: what names a document")
    omit: dict[str, Any] = {"action": "store_const", "const": False, "dest": "documents"}
    add("--no-documents", help="lattice: draw the lattice alone", **omit)
    add_filter(parser)


def _classify(args: argparse.Namespace) -> None:
    """Label each node of the document map with the commonest value that its documents have in a
    stored field, and give each text the label of its best node. With no --text or --file, the
    text is read from standard input.
    """
    if args.nodes and (args.text or args.file):
        raise HypergeoError("--nodes classifies nothing. Give it, or --text and --file.")
    if not (args.nodes or args.text or args.file):
        if sys.stdin.isatty():
            raise HypergeoError("Classify what? Give --text, --file or --nodes, or pipe a text in.")
        args.file = ["-"]
    with open_geo(args).searcher() as searcher:
        classifier = searcher.classifier(args.label_field, parse_filter(args.filter, searcher))
        if args.nodes:
            found = [(None, subject) for subject in classifier.nodes()]
        else:
            found = [(text, classifier.classify(text)) for text in args.text]
            found += [(name, classifier.classify(file_text(name))) for name in args.file]

    if args.json:
        unknown = dict.fromkeys(["label", "node", "votes", "documents"])
        rows = [(name, asdict(subject) if subject else unknown) for name, subject in found]
        print_json([row if name is None else {"input": name, **row} for name, row in rows])
        return
    for name, subject in found:
        answer = "no subject: none of its words is on the map"
        if subject:
            votes = f"{subject.votes} of {subject.documents} on node {subject.node}"
            answer = f"{subject.label} ({votes})"
        print(safe(f"{name[:60]}: {answer}" if name and len(found) > 1 else answer))


def _plot(args: argparse.Namespace) -> None:
    """Draw a figure: the word map's density with one node's words and documents, the labelled
    document map, its U-matrix, component planes for some words, the distance surface, the lattice
    among the documents, or precision against recall. It needs the plots extra.
    """
    function, accepted = _KINDS[args.kind]
    options = {name: vars(args)[name] for name in _FLAGS if vars(args)[name] is not None}
    if unused := options.keys() - accepted:
        raise HypergeoError(f"{args.kind} takes no {_FLAGS[min(unused)]}. Leave it out.")
    if args.kind == "precision-recall" and not args.label_field:
        raise HypergeoError("Say which documents are relevant to each other, with --label-field.")
    output = args.output or f"{args.kind}.png"
    if not output.lower().endswith((".png", ".svg", ".pdf")):
        raise HypergeoError(f"Cannot tell a format from {output!r}. End it in .png, .svg or .pdf.")

    geo = open_geo(args)
    with geo.searcher() as searcher:
        allowed = parse_filter(args.filter, searcher)
    getattr(plots, function)(geo, filter=allowed, **options).savefig(output)
    if args.json:
        print_json({"path": output})
    else:
        print(f"Wrote {safe(output)}.")
