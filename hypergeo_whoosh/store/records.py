"""Models and caches as the trees of their files.

A model must open in every later release, so each format has a reader. A cache can be made again:
it is simply its classes' fields, and counts as missing unless its recipe is today's.
"""

from dataclasses import fields, is_dataclass
from typing import Any, get_args, get_origin

from hypergeo_whoosh.core.model.cache import Cache, recipe
from hypergeo_whoosh.core.model.model import Model
from hypergeo_whoosh.store import format2
lazy from hypergeo_whoosh.store import format1

model_tree = format2.write


def read_model(version: int, tree: Any) -> Model:
    match version:
        case 1:
            return format1.read(tree)
        case 2:
            return format2.read(tree)
    raise ValueError(f"there is no format {version}")


def cache_tree(model: Model, cache: Cache) -> dict[str, Any]:
    return {"recipe": recipe(model), "cache": _tree(cache)}


def read_cache(model: Model, version: int, tree: Any) -> Cache | None:
    return _record(Cache, tree["cache"]) if tree.get("recipe") == recipe(model) else None


def _tree(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: _tree(getattr(value, field.name)) for field in fields(value)}
    return [_tree(item) for item in value] if isinstance(value, tuple) else value


def _record(kind: Any, value: Any) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(*(_record(field.type, value[field.name]) for field in fields(kind)))
    if get_origin(kind) is tuple:
        return tuple(_record(get_args(kind)[0], item) for item in value)
    return value
