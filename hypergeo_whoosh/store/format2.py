"""Model format 2. Every name in a file stands here, so that the classes are free to change."""

from typing import Any

from hypergeo_whoosh.core.arrays import Rows
from hypergeo_whoosh.core.model.meanings import Meanings, WordTable
from hypergeo_whoosh.core.model.model import Model, TextField
from hypergeo_whoosh.core.model.projector import Projector
from hypergeo_whoosh.core.model.relatives import Relatives
from hypergeo_whoosh.core.presets import KNOWN
from hypergeo_whoosh.core.settings import Cutting
from hypergeo_whoosh.core.som.lattice import Lattice
from hypergeo_whoosh.core.som.maps import Map
from hypergeo_whoosh.core.text import inflections
from hypergeo_whoosh.core.text.lexicon import Lexicon
from hypergeo_whoosh.core.text.vocabulary import Vocabulary

# What a file holds of each class, in the order of the class's own fields.
_NAMES: dict[type, str] = {
    Model: "preset changes seed cutting fields projector word_vectors word_map categories "
    "relatives document_map documents profile filtered meanings",
    Cutting: "long_document passage_length lead_weight lead_length",
    TextField: "name stemmed passage_size passage_count",
    Projector: "vocabulary projection centre landmarks pull linear taught say",
    Meanings: "encoder probe words synonyms mean axes offsets slopes",
    WordTable: "written vectors centre mapped general general_rows",
    Vocabulary: "keys terms words firsts mapped idf burstiness salience",
    Lexicon: "text starts hashes numbers",
    Map: "lattice codebook euclidean",
    Lattice: "rows columns hexagonal",
    Relatives: "rows grades",
    Rows: "starts ids values",
}
# The names that stand for another class.
_PARTS: dict[str, type] = {
    "cutting": Cutting,
    "fields": TextField,
    "projector": Projector,
    "vocabulary": Vocabulary,
    "keys": Lexicon,
    "terms": Lexicon,
    "word_map": Map,
    "document_map": Map,
    "lattice": Lattice,
    "relatives": Relatives,
    "rows": Rows,
    "meanings": Meanings,
    "words": WordTable,
    "written": Lexicon,
    "general": Lexicon,
    "synonyms": Relatives,
}


def write(model: Model) -> dict[str, Any]:
    return {**_tree(model), "inflections": inflections.RULES}


def read(tree: dict[str, Any]) -> Model:
    if tree["inflections"] != inflections.RULES:
        raise ValueError("its words are keyed by rules that this release does not know")
    # A setting that has been removed since no longer has any effect.
    changes = {name: value for name, value in tree["changes"].items() if name in KNOWN}
    return _record(Model, tree | {"changes": changes})


def _tree(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_tree(item) for item in value]
    names = _NAMES.get(type(value))
    return {name: _tree(getattr(value, name)) for name in names.split()} if names else value


def _record(kind: type | None, value: Any) -> Any:
    if kind and isinstance(value, list):
        return tuple(_record(kind, item) for item in value)
    if kind and isinstance(value, dict):
        return kind(*(_record(_PARTS.get(name), value[name]) for name in _NAMES[kind].split()))
    return value
