"""Carries a ranked list of keys into a query, in standard SQL."""

from collections.abc import Callable
from datetime import date, time
from decimal import Decimal
from itertools import chain
from typing import Any
from uuid import UUID

from sqlalchemy import Integer, String, Uuid, bindparam, case
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import TypeDecorator, UserDefinedType

from hypergeo_whoosh.errors import HypergeoError

type Keys = list[Any]

_FEW = 300  # Up to this many keys, one CASE sorts faster than one for each digit.


def as_keys(column: Any, values: list[Any]) -> Keys:
    """Return an index's values as their column's type. All but integers are indexed as text."""
    if not values or not isinstance(values[0], str) or isinstance(column.type, TypeDecorator):
        return values
    if isinstance(column.type, Uuid):
        return [UUID(value) if column.type.as_uuid else str(UUID(value)) for value in values]
    kind = column.type.python_type
    if issubclass(kind, date | time):
        return [kind.fromisoformat(value) for value in values]
    return [kind(value) for value in values] if kind in (int, float, Decimal) else values


class _Integers(UserDefinedType[list[int]]):
    """A whole list as one literal. SQLAlchemy takes five calls to render each of its items."""

    cache_ok = True

    def literal_processor(self, dialect: Any) -> Callable[[list[int]], str]:
        return lambda keys: f"({repr(list(map(int, keys)))[1:-1] or 'NULL'})"


class _Ranks(UserDefinedType[list[int]]):
    """The branches of a CASE that gives each of some integers its place in their list."""

    cache_ok = True

    def literal_processor(self, dialect: Any) -> Callable[[list[int]], str]:
        return lambda keys: " ".join(f"WHEN {key:d} THEN {rank}" for rank, key in enumerate(keys))


class _Rank(FunctionElement[int]):
    inherit_cache = True


@compiles(_Rank)
def _rank(element: _Rank, compiler: Any, **options: Any) -> str:
    column, branches = (compiler.process(clause, **options) for clause in element.clauses)
    return f"CASE {column} {branches} ELSE {_FEW} END"


def among(column: Any, keys: Keys | Callable[[], Keys]) -> Any:
    """`column IN keys`. A function is asked for them only if the statement is run."""
    given: dict[str, Any] = {"callable_": keys} if callable(keys) else {"value": keys}
    # A database takes only so many parameters, so the common types are written as literals.
    if isinstance(column.type, Integer):
        listed = bindparam(None, type_=_Integers(), literal_execute=True, **given)
        return column.bool_op("IN")(listed)
    literal = isinstance(column.type, String | Uuid)
    return column.in_(
        bindparam(None, type_=column.type, expanding=True, literal_execute=literal, **given)
    )


class ReadOrWrite(FunctionElement[Any]):
    """One condition for a SELECT, and another for any part of a statement that writes.

    The choice is made as the SQL is compiled, so it holds in subqueries and in `whereclause` too.
    Without a second condition, a write is refused.
    """

    inherit_cache = True


@compiles(ReadOrWrite)
def _read_or_write(element: ReadOrWrite, compiler: Any, **options: Any) -> str:
    read, *write = element.clauses
    around = [compiler.statement, *(entry["selectable"] for entry in compiler.stack)]
    if not any(getattr(statement, "is_dml", False) for statement in around):
        return compiler.process(read, **options)
    if not write:
        raise HypergeoError(
            "A bulk write cannot use more_like_this. Fetch the rows, and write by their keys."
        )
    return compiler.process(write[0], **options)


def in_order(column: Any, keys: Keys) -> list[Any]:
    """Return ORDER BY terms that put the rows in the order of `keys`, and other rows last.

    One CASE with a branch for each key takes quadratic time. So for many keys there is one for
    each decimal digit of the rank, which has only ten branches.
    """
    if 0 < len(keys) <= _FEW and isinstance(column.type, Integer):
        return [_Rank(column, bindparam(None, keys, _Ranks(), literal_execute=True))]
    terms = []
    for power in reversed(range(len(str(len(keys) - 1)) if keys else 0)):
        step = 10**power
        runs = [keys[start : start + step] for start in range(0, len(keys), step)]
        branches = [
            (among(column, list(chain.from_iterable(runs[digit::10]))), digit)
            for digit in range(min(10, len(runs)))
        ]
        terms.append(case(*branches, else_=10))
    return terms
