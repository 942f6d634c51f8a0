import json

import pytest
from whoosh import index, qparser

from hypergeo_whoosh import HypergeoError
from hypergeo_whoosh.sources import column_order, column_range, index_sources


@pytest.fixture
def select(save, tmp_path):
    """Index a column of values, and return those that a range selects."""

    def select(values, condition):
        rows = [{"id": n, "text": "tent", "value": value} for n, value in enumerate(values)]
        index_sources(tmp_path / "index", save("a.json", json.dumps(rows)))
        with index.open_dir(tmp_path / "index").searcher() as s:
            parser = qparser.QueryParser("text", s.schema)
            parser.add_plugin(qparser.GtLtPlugin())
            q = column_range(parser.parse(f"value:{condition}"), s.reader())
            return [values[docnum] for docnum in sorted(s.docs_for_query(q))]

    return select


@pytest.mark.parametrize(
    ("outside", "inside", "condition"),
    [
        (["9", "-20", "n/a"], ["10", "1e3", "10.5"], ">9"),
        (["999,5"], ["1.234,5", "12.000"], ">=1.234,5"),
        (["999,5"], ["1.234,5", "12.000"], ">=1234.5"),
        (["1,234.5"], ["1,235", "1,23,456"], ">1,234.5"),
        (["999,99 €"], ["1\u202f234,50 €", "2000"], ">1000"),
        (["$9.50", "-$20.00"], ["$1,200.00"], ">$10"),
        (["1'000.5"], ["−3", "999"], "<1000"),
        (["12 kg"], ["2,5 kg"], "[2 TO 3]"),
        ([1.234], [2.125], ">2"),
        (["500"], ["1.234"], "{500 TO 2.000,0]"),
        (["31/12/2023"], ["31/12/2024", "01/02/2025"], ">=31/12/2024"),
        (["12/31/2023", "1/2/2025"], ["2/1/2025"], ">=2025-01-15"),
        (["01.02.24"], ["02.01.25"], ">2024"),
        (["03/04/2023"], ["05/06/2024"], ">=2024-01-01"),
        (["2024-02-01T00:00:00Z"], ["2024-01-31 23:59"], "<=2024-01-31"),
        (["2023-12-31", "2024-03-01"], ["2024-02-29"], "[2024-01 TO 2024-02]"),
        (["31 Dec 2023", "1-Jan-24"], ["February 3rd, 2024"], ">2024-01"),
        (["12/31/2024 11:00 AM"], ["12/31/2024 1:00 PM"], "{'2024-12-31 12:00' TO]"),
        (["1999"], ["2024"], ">=2000"),
        (["pear"], ["apple"], "[a TO m]"),
        (["5"], [], ">7"),
    ],
)
def test_a_range_is_right_in_the_columns_own_spelling(select, outside, inside, condition):
    assert select(outside + inside, condition) == inside


@pytest.mark.parametrize(
    ("values", "condition", "cause"),
    [
        (["500", "1.234"], ">600", "decimal point or .* decimal comma, so '1.234'"),
        (["01/02/2024", "03/04/2024"], ">=2024-02-01", "day first or .* month first"),
        (["1,5", "2.5"], ">2", "in one spelling"),
        (["13/01/2024", "01/13/2024"], ">2023", "in one spelling"),
        (["3 mars 2024", "1 juin 2024"], ">2024-04", "in one spelling"),
        (["900 g", "2 kg"], ">1", "cannot compare"),
        (["900", "1.2k"], ">1000", "cannot compare"),
        (["1.5", "2.5"], ">1,5", "Cannot compare '1,5'"),
        (["1.5", "2.5"], ">2024-01-01", "Cannot compare"),
    ],
)
def test_a_range_that_needs_a_guess_is_refused_with_the_cause(select, values, condition, cause):
    with pytest.raises(HypergeoError, match=cause):
        select(values, condition)


def test_a_value_that_has_been_put_right_is_forgotten(select):
    values = [str(n) for n in range(20)]
    with pytest.raises(HypergeoError):
        select([*values, "2.5", "1,5"], ">18")
    assert select([*values, "2.5"], ">18") == ["19"]


def test_a_column_is_ordered_by_its_values_unless_that_needs_a_guess(save, tmp_path):
    table = "text;price;code;day\na;1.200,5;x9;01/02/2024\nb;n/a;x10;02/01/2024\nc;30;x2;\n"
    index_sources(tmp_path / "index", save("a.csv", table))
    with index.open_dir(tmp_path / "index").reader() as reader:
        assert column_order("price", reader) == ["30", "1.200,5"]
        assert column_order("code", reader) == []
        with pytest.raises(HypergeoError, match="order is unknown"):
            column_order("day", reader)
