"""Ranges and order in a column of numbers or dates, in whichever spelling its table uses.

A column is indexed as text, so that each value is found as it was written. Its type is that of
the spellings which can read all its values: one "12,5" settles what "1.234" means, and one
"31/12/2024" what "01/02/2025" means.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import partial
from typing import Any

from whoosh import query

from hypergeo_whoosh.errors import HypergeoError

# A number is (amount,) and a date is (year, month, day, hour, minute, second), or its first parts.
type _Value = tuple[Any, ...]
type _Spelling = Callable[[str], _Value | None]

_CURRENCY = r"[a-z]{0,2}[$£¥€₹₩₽₺₪]"
_QUANTITY = re.compile(rf"(?:[-+−.,]|(?:{_CURRENCY}|eur|usd|gbp|chf) ?)*\d")
_AMOUNT = re.compile(
    rf"(?P<sign>[-+−]?)(?P<before>{_CURRENCY}|[a-z]{{3}}(?= ))? ?(?P<late_sign>[-−]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?\.?(?:e[-+]?\d{1,3})?) ?(?P<after>[^\d\s.,()-]*)"
)
_NUMBERS = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?:[{group}'’ ]\d\d\d?)*[{group}'’ ]\d\d\d)(?:[{mark}]\d*)?(?:e.+)?"
    )
    for mark, group in (".,", ",.")
}
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = re.compile(rf"\b({'|'.join(_MONTHS)})[a-z]*")
_PART = r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"{_PART}[-/., ]{{1,2}}{_PART}[-/., ]{{1,2}}(\d{{1,4}})\.?"
    r"(?:,?[t ](\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([ap]m)? ?(?:z|utc|[-+]\d\d:?\d\d)?)?"
)
_YEAR_OR_MONTH = re.compile(r"(\d{4})(?:-(0[1-9]|1[0-2]))?")


def column_range(q: query.TermRange, reader: Any) -> query.Query:
    """Return the query that compares a text field's values with `q`'s bounds as numbers or dates.

    A range of words is returned as it is. Where the values have no one spelling, or the answer
    depends on a guess between two, the error names a value and the cause.
    """
    bounds = [bound for bound in (q.start, q.end) if bound]
    if not any(map(_is_quantity, bounds)):
        return q
    terms = _terms(q.fieldname, reader)
    answers = {}
    for name, values in _readings(q.fieldname, terms, reader).items():
        read = partial(_bound, _SPELLINGS[name], _STANDARDS[name.split()[0]])
        if all(map(read, bounds)):
            low, high = read(q.start or "") or (), read(q.end or "") or ()
            answers[name] = {t for t, value in values.items() if _is_inside(value, low, high, q)}
    _check_units(q.fieldname, terms, bounds)
    if not answers:
        raise HypergeoError(
            f"Cannot compare {' and '.join(map(repr, bounds))} with the values of {q.fieldname}"
            f"{f', such as {terms[0]!r}' if terms else ''}. "
            "Write the range as they are written, or like 1234.5 or 2024-01-31."
        )
    (name, inside), *others = answers.items()
    for other, rival in others:
        if doubtful := inside ^ rival:
            raise HypergeoError(
                f"{q.fieldname} may hold {name} or {other}, so {min(doubtful)!r} may or may not be "
                "in this range. Write the range and the table's values like 1234.5 or 2024-01-31."
            )
    # Whoosh would drop an empty Or from an And, so a term that no document has stands for it.
    return query.Or([query.Term(q.fieldname, term) for term in sorted(inside) or ["\0"]])


def column_order(fieldname: str, reader: Any) -> list[str]:
    """Return a text field's numbers or dates in ascending order, or [] if it holds words."""
    terms = _terms(fieldname, reader)
    if 2 * sum(map(_is_quantity, terms)) <= len(terms):
        return []
    readings = _readings(fieldname, terms, reader)
    _check_units(fieldname, terms, [])
    (name, order), *others = ((n, sorted(v, key=v.__getitem__)) for n, v in readings.items())
    for other, rival in others:
        if rival != order:
            raise HypergeoError(
                f"{fieldname} may hold {name} or {other}, so its order is unknown. "
                "Write the table's values like 1234.5 or 2024-01-31."
            )
    return order


def _is_quantity(text: str) -> bool:
    return bool(_QUANTITY.match(text) or _date("mdy", text))


def _terms(fieldname: str, reader: Any) -> list[str]:
    """Return the values that live documents hold, apart from those like "n/a" with no digit."""
    terms = [term for term in reader.field_terms(fieldname) if re.search(r"\d", term)]
    if not reader.has_deletions():
        return terms
    return [term for term in terms if reader.postings(fieldname, term).is_active()]


def _readings(fieldname: str, terms: Sequence[str], reader: Any) -> dict[str, dict[str, _Value]]:
    """Return the column's values under each spelling that can read them all."""
    readings, furthest = {}, 0
    for name, spelling in _SPELLINGS.items():
        values = {}
        for term in terms:
            value = spelling(term)
            if value is None:
                break
            values[term] = value
        else:
            readings[name] = values
        furthest = max(furthest, len(values))
    if not readings:
        rest = f", unlike {terms[furthest - 1]!r}" if furthest else ""
        raise HypergeoError(
            f"Comparing needs numbers or dates in one spelling, but {fieldname} holds "
            f"{terms[furthest]!r}{rest}. Write them like 1234.5 or 2024-01-31 in the table."
        )
    # JSON and spreadsheets tell numbers from text, and 1.234 is then no thousand.
    if _POINT in readings and (sample := next((t for t in terms if "." in t), None)):
        stored = reader.stored_fields(reader.first_id(fieldname, sample))
        if isinstance(stored.get(fieldname), float):
            return {_POINT: readings[_POINT]}
    return readings


def _check_units(fieldname: str, terms: Sequence[str], bounds: Sequence[str]) -> None:
    """Refuse to compare "900 g" with "2 kg". A bound or a price may leave its unit out."""
    examples = {}
    for text in *terms, *bounds:
        if amount := _AMOUNT.fullmatch(text):
            unit = (amount["before"] or "") + amount["after"]
            if unit or text not in bounds:
                examples[unit] = text
    if any(re.fullmatch(_CURRENCY, unit) for unit in examples):
        examples.pop("", None)
    if len(examples) > 1:
        first, second, *_ = examples.values()
        raise HypergeoError(
            f"{fieldname} needs one unit: we cannot compare {first!r} with {second!r}."
        )


def _bound(spelling: _Spelling, standard: _Spelling, text: str) -> _Value | None:
    return spelling(text) or standard(text)


def _is_inside(value: _Value, low: _Value, high: _Value, q: query.TermRange) -> bool:
    # A bound such as 2024-01 stands for the whole month, so only as many parts are compared.
    whole = value + (0, 1, 1, 0, 0, 0)[len(value) :]
    start, end = whole[: len(low)], whole[: len(high)]
    above = not low or start > low or (start == low and not q.startexcl)
    return above and (not high or end < high or (end == high and not q.endexcl))


def _number(mark: str, text: str) -> _Value | None:
    """Read an amount whose decimals follow `mark`."""
    amount = _AMOUNT.fullmatch(text)
    if not (amount and _NUMBERS[mark].fullmatch(amount["digits"])):
        return None
    number = Decimal(re.sub(rf"[^\de+{mark}-]", "", amount["digits"]).replace(mark, "."))
    return (-number if {amount["sign"], amount["late_sign"]} & {"-", "−"} else number,)


def _date(order: str, text: str) -> _Value | None:
    """Read a date whose parts come in `order`, unless a long year or a month's name comes first."""
    if found := _YEAR_OR_MONTH.fullmatch(text):
        return tuple(int(part) for part in found.groups() if part)
    if not (found := _DATE.fullmatch(text)):
        return None
    *parts, hour, minute, second, noon = found.groups()
    if parts[0].isalpha():
        order = "mdy"
    elif len(parts[0]) == 4:
        order = "ymd"
    elif parts[1].isalpha():
        order = "dmy"
    elif order == "mdy" and text[len(parts[0])] == ".":
        return None  # Nobody puts the month first between dots.
    year, month, day = (parts[order.index(letter)] for letter in "ymd")
    if len(year) not in (2, 4):
        return None
    with suppress(ValueError):
        name = _MONTH.fullmatch(month)
        century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900  # As POSIX has it.
        number = _MONTHS.index(name[1]) + 1 if name else int(month)
        value: list[Any] = [century + int(year), number, int(day)]
        value += [int(part) for part in (hour, minute, second) if part]
        if noon:
            value[3] = value[3] % 12 + 12 * (noon == "pm")
        datetime(*value)  # It refuses a 31st month.
        return tuple(value)
    return None


_POINT = "numbers with a decimal point"
_SPELLINGS: dict[str, _Spelling] = {
    _POINT: partial(_number, "."),
    "numbers with a decimal comma": partial(_number, ","),
    "dates with the day first": partial(_date, "dmy"),
    "dates with the month first": partial(_date, "mdy"),
}
# Besides the column's own spelling, a bound may be written like 1234.5 or 2024-01-31.
_STANDARDS: dict[str, _Spelling] = {
    "numbers": lambda text: None if "," in text else _number(".", text),
    "dates": lambda text: _date("ymd", text) if text[:4].isdigit() else None,
}
