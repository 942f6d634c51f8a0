from datetime import date, datetime

import pytest

from hypergeo_whoosh.sources import read_sources
from tests.sources.samples import docx, paragraph, xlsx


def test_a_word_document_gives_its_title_tables_and_current_text(read):
    cells = "".join(f"<w:tc>{paragraph(text)}</w:tc>" for text in ["Berth", "Fee"])
    edit = "<w:ins><w:r><w:t>New</w:t></w:r></w:ins>"
    edit += "<w:del><w:r><w:delText>Old</w:delText></w:r></w:del>"
    xml = f"<w:tbl><w:tr>{cells}</w:tr></w:tbl><w:p>{edit}</w:p>"
    content = docx(("Title", "Moorings"), ("", "Café &lt;b&gt;"), xml=xml, title="Template")
    (document,) = read("a.docx", content)
    assert document["title"] == "Moorings"
    assert document["text"].split() == ["Moorings", "Café", "<b>", "Berth", "Fee", "New"]


def test_a_word_document_without_a_heading_takes_its_title_from_its_properties(read):
    assert read("a.docx", docx(("", "Boats."), title="Moorings"))[0]["title"] == "Moorings"


def test_a_sheet_with_a_text_column_is_a_table(read):
    def pad(book):
        book["Shop"]["A5"].number_format = "000"

    rows = [
        ["Our stock"],
        [],
        ["ID", "Name", "Description", "Price", "Added", 2024],
        [1, "Tent", "Dry", 0.1 + 0.2, date(2024, 12, 31), 0],
        [7, "Stove", "Hot", None, datetime(2025, 1, 2, 9, 30)],
    ]
    assert read("a.xlsx", xlsx(pad, Shop=rows)) == [
        {"id": "1", "title": "Tent", "text": "Dry", "price": 0.3, "added": "2024-12-31", "2024": 0},
        {"id": "007", "title": "Stove", "text": "Hot", "added": "2025-01-02T09:30:00"},
    ]


def test_any_other_sheet_is_one_document_unless_it_is_hidden(read, folder):
    def hide(book):
        book["Pay"].sheet_state = "hidden"

    costs = [["Summary"], ["Rent", 900], [None, None], ["Fuel", None, 12.5]]
    content = xlsx(hide, Costs=costs, Pay=[["Ann", 1]], Blank=[], Notes=[["text"], ["Hi"]])
    found = [
        (d["id"].removeprefix(str(folder)), d["title"], d["text"]) for d in read("a.xlsx", content)
    ]
    assert found == [
        ("/a.xlsx#Costs", "a: Costs", "Summary\nRent\t900\nFuel\t12.5"),
        ("/a.xlsx#Notes!1", "", "Hi"),
    ]


def test_a_sheet_without_the_named_column_is_reported_and_the_rest_are_read(read):
    content = xlsx(A=[["sku", "cons"], [1, "Heavy"]], B=[["sku", "pros"], [2, "Dry"]])
    skip, document = read("a.xlsx", content, text_columns=("pros",))
    assert skip.startswith("sheet A: no column 'pros'")
    assert document["text"] == "Dry"


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "a broken"), (b"PK\x05\x06" + bytes(18), "a broken"), (b"\xd0\xcf\x11\xe0", "an encr")],
)
def test_a_bad_file_is_named(read, name, content, cause):
    assert read(name, content)[0].startswith(cause)


def test_the_size_limit_counts_after_unzipping(read):
    assert "limit of 50 MB" in read("a.docx", docx(("", "a" * 50_000_001)))[0]


def test_the_mark_of_an_open_file_is_left_out(save, folder):
    save("~$a.docx", "Ann")
    assert list(read_sources(folder)) == []
