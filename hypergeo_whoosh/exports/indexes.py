"""A copy of the index in which `wcm` and `dm_node` are real fields."""

import copy
import pickle
import warnings
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

from whoosh import fields, index
from whoosh.filedb.filestore import FileStorage

from hypergeo_whoosh.adapter.index.map_fields import CATEGORY, NODE, MapField
from hypergeo_whoosh.errors import HypergeoError, HypergeoWarning, ModelError
from hypergeo_whoosh.exports.segments import copy_segment
from hypergeo_whoosh.facade import Hypergeo


def export_index(geo: Hypergeo, directory: str | PathLike[str]) -> int:
    """Write the copy into a new or empty directory, and return its number of documents."""
    out, name = Path(directory), geo.ix.indexname
    _check_destination(out, geo.ix)
    if not (status := geo.status()).trained:
        raise ModelError(status.advice)
    with geo.searcher() as searcher:
        added = {NODE: fields.ID(sortable=True), CATEGORY: fields.KEYWORD()}
        schema = _with_fields(searcher.schema, added)
        leaves, model = searcher.snapshot.leaves, searcher.snapshot.trained
        for leaf in leaves:  # Unlike a search, an export can wait for a large commit to be placed.
            leaf.segment.placement = leaf.segment.placement or leaf.place(model)
        is_new = not out.exists()
        out.mkdir(parents=True, exist_ok=True)
        try:
            storage = FileStorage(str(out))
            segments = [copy_segment(leaf.reader, storage, added) for leaf in leaves]
            # The table of contents comes last, so a copy that is cut short is not an index.
            index.TOC(schema, segments, 1).write(storage, name)
        except BaseException:
            for path in out.iterdir():
                if path.name.startswith((f"{name}_", f"_{name}_")):
                    path.unlink()
            if is_new:
                with suppress(OSError):
                    out.rmdir()
            raise
        return searcher.doc_count()


def _check_destination(out: Path, ix: Any) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise HypergeoError(f"{out} exists and is left as it is. Name a new or empty directory.")
    source = getattr(ix.storage, "folder", None)
    if source and out.resolve().is_relative_to(Path(source).resolve()):
        raise HypergeoError(f"{out} is inside the index's directory. Name one outside it.")


def _with_fields(source: fields.Schema, added: dict[str, fields.FieldType]) -> fields.Schema:
    for name in added:
        if not isinstance(source[name], MapField):
            raise HypergeoError(
                f"The index already has a field {name!r}. Export from an index without one."
            )
    schema = copy.copy(source)  # `Schema.copy` drops glob fields and fails on spelling fields.
    schema._fields = source._fields | added
    if b"hypergeo_whoosh" in pickle.dumps(schema):
        warnings.warn(
            "The index uses HypergeoAnalyzer, so opening the copy needs hypergeo_whoosh installed. "
            "It needs no model and no plugin.",
            HypergeoWarning,
            stacklevel=3,
        )
    return schema
