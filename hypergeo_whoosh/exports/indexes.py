"""A copy of the index in which `wcm` and `dm_node` are real fields."""

import pickle
import warnings
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

from whoosh import fields, index
from whoosh.filedb.filestore import FileStorage

from hypergeo_whoosh import Hypergeo
from hypergeo_whoosh.adapter.internals.copying import copy_segment, with_fields
from hypergeo_whoosh.errors import HypergeoError, HypergeoWarning, ModelError


def export_index(geo: Hypergeo, directory: str | PathLike[str]) -> int:
    """Write the copy into a new or empty directory, and return its number of documents."""
    out, name = Path(directory), geo.ix.indexname
    _check_destination(out, geo.ix)
    added = {"dm_node": fields.ID(sortable=True), "wcm": fields.KEYWORD()}
    if taken := [field for field in added if field in geo.ix.schema]:
        raise HypergeoError(
            f"The index already has a field {taken[0]!r}. Export from an index without one."
        )
    schema = with_fields(geo.ix.schema, added)
    with geo.searcher() as searcher:
        if not searcher.trained:
            raise ModelError(geo.status().advice)
        if b"hypergeo_whoosh" in pickle.dumps(schema):
            warnings.warn(
                "The index uses HypergeoAnalyzer, so opening the copy needs hypergeo_whoosh "
                "installed. It needs no model and no plugin.",
                HypergeoWarning,
                stacklevel=2,
            )
        # An index with no segments has one reader, of nothing.
        leaves = [leaf for leaf, _ in searcher.reader().leaf_readers() if leaf.doc_count_all()]
        is_new = not out.exists()
        out.mkdir(parents=True, exist_ok=True)
        try:
            storage = FileStorage(str(out))
            segments = [copy_segment(leaf, storage, added) for leaf in leaves]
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
