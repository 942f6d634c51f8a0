"""Read documents' subjects from a stored field."""

from collections.abc import Iterable
from typing import Any

from whoosh import fields

from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.core.arrays import Ints
from hypergeo_whoosh.errors import HypergeoError


def subjects_of(snapshot: Snapshot, fieldname: str, docs: Ints) -> list[list[str]]:
    """Return each document's subjects. A list, or the text of a KEYWORD field, can give several."""
    _check_stored(snapshot.schema, fieldname)
    field, stored = snapshot.schema[fieldname], snapshot.reader.stored_fields
    values = (_values(field, stored(doc).get(fieldname)) for doc in docs.tolist())
    labels = ((" ".join(str(value).split()) for value in row) for row in values)
    return [list(dict.fromkeys(filter(None, row))) for row in labels]


def _values(field: fields.FieldType, value: Any) -> Iterable[Any]:
    if isinstance(value, str) and isinstance(field, fields.KEYWORD):
        return [value[t.startchar : t.endchar] for t in field.analyzer(value, chars=True)]
    values = value if isinstance(value, list | tuple | set) else [value]
    return [each for each in values if each is not None]


def _check_stored(schema: fields.Schema, fieldname: str) -> None:
    if fieldname not in schema or not schema[fieldname].stored:
        stored = ", ".join(name for name, field in schema.items() if field.stored)
        advice = f"Use: {stored}." if stored else "Index the subjects in a field with stored=True."
        raise HypergeoError(f"There is no stored field {fieldname!r}. {advice}")
