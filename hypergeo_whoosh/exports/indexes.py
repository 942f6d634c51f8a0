"""A copy of the index in which `wcm` and `dm_node` are real fields."""

import pickle
import warnings
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

from whoosh.filedb.filestore import FileStorage

from hypergeo_whoosh import Hypergeo
from hypergeo_whoosh.errors import HypergeoError, HypergeoWarning


def export_index(geo: Hypergeo, directory: str | PathLike[str]) -> int:
    """Write the copy into a new or empty directory, and return its number of documents."""
    out, name = Path(directory), geo.ix.indexname
    _check_destination(out, geo.ix)
    is_new = not out.exists()
    out.mkdir(parents=True, exist_ok=True)
    try:
        count = geo.copy_to(FileStorage(str(out)))
    except BaseException:
        for path in out.iterdir():
            if path.name.startswith((f"{name}_", f"_{name}_")):
                path.unlink()
        if is_new:
            with suppress(OSError):
                out.rmdir()
        raise
    if b"hypergeo_whoosh" in pickle.dumps(geo.ix.schema):
        warnings.warn(
            "The index uses HypergeoAnalyzer, so opening the copy needs hypergeo_whoosh "
            "installed. It needs no model and no plugin.",
            HypergeoWarning,
            stacklevel=2,
        )
    return count


def _check_destination(out: Path, ix: Any) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise HypergeoError(f"{out} exists and is left as it is. Name a new or empty directory.")
    source = getattr(ix.storage, "folder", None)
    if source and out.resolve().is_relative_to(Path(source).resolve()):
        raise HypergeoError(f"{out} is inside the index's directory. Name one outside it.")
