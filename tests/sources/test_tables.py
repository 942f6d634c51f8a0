import json
import subprocess
import sys

import pytest

from hypergeo_whoosh.errors import HypergeoError
from hypergeo_whoosh.sources import ReadOptions

ROWS = [
    {"id": "1", "title": "Café Central", "text": "Crème brûlée, près du port.", "city": "Málaga"},
    {"id": "2", "title": "Große Straße", "text": 'The "big" street’s shops.', "city": "Köln"},
]
CSV = (
    "id,title,text,city\n"
    '1,Café Central,"Crème brûlée, près du port.",Málaga\n'
    '2,Große Straße,"The ""big"" street’s shops.",Köln\n'
)
TSV = "".join("\t".join(row) + "\n" for row in [ROWS[0], *(r.values() for r in ROWS)])
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
ARRAY = json.dumps(ROWS, ensure_ascii=False, indent=1)
CLEAN = {"a.csv": CSV, "a.tsv": TSV, "a.jsonl": LINES, "a.json": ARRAY, "A.CSV.gz": CSV}


@pytest.mark.parametrize("name", CLEAN)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_change_nothing(read, name, encoding, newline):
    assert read(name, CLEAN[name].replace("\n", newline).encode(encoding)) == ROWS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("semicolons.csv", TSV.replace("\t", ";")),
        ("excel.csv", "sep=;\n" + TSV.replace("\t", ";")),
        ("title.csv", "Places to see,,,\nExported in May\n\n" + CSV),
        ("empty rows.csv", CSV.replace("\n", "\n,,,\n\n")),
        ("capitals.csv", CSV.replace("id,title,text,city", " ID , Title ,BODY,City")),
        ("joined.csv", CSV.replace("\n2,", "\n\ufeffid,title,text,city\n2,")),
        ("joined.jsonl", LINES.replace("\n", "\n\n\ufeff", 1)),
        ("colours.csv", CSV.replace("Café Central", "\x1b[32mCafé Central\x1b[0m\0")),
        ("lines.json", LINES),
        ("array.jsonl", ARRAY),
        ("wrapped.json", json.dumps({"count": 2, "data": ROWS})),
        ("keyed.json", json.dumps({row["id"]: row for row in ROWS})),
        ("pandas.jsonl", LINES.replace('"1"', "1.0").replace('"2"', "2")),
    ],
    ids=lambda value: value[:16],
)
def test_tables_as_people_save_them(read, name, content):
    assert read(name, content) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_late_accent_survives(read, encoding):
    rows = "".join(f"{n},{'plain words ' * 100}\n" for n in range(1000))
    found = read("a.csv", f"id,text\n{rows}x,A café in Köln\n".encode(encoding))
    assert found[-1]["text"] == "A café in Köln"


def test_a_named_encoding_is_obeyed_or_the_file_is_refused(read):
    data = "id,text\n1,Málaga\n".encode("cp850")
    assert read("a.csv", data, encoding="cp850")[0]["text"] == "Málaga"
    assert "not valid utf-8" in read("a.csv", data, encoding="utf-8")[0]
    with pytest.raises(HypergeoError, match="no encoding 'klingon'"):
        ReadOptions(encoding="klingon")


def test_a_very_long_cell_is_read_whole(read):
    assert len(read("a.csv", f'id,text\n1,"{"word " * 400_000}x"\n')[0]["text"]) == 2_000_001


def test_columns_can_be_named(read):
    options = {"id_column": "SKU", "title_column": "item", "text_columns": ("pros", "cons")}
    assert read("a.csv", "sku,Item,cons,pros,text\n7,Tent,Heavy,Dry,x\n", **options) == [
        {"id": "7", "title": "Tent", "text": "Dry\n\nHeavy", "text_": "x"}
    ]


def test_a_missing_column_is_reported_with_those_that_exist(read):
    assert "columns are sku, pros" in read("a.csv", "sku,pros\n7,Dry\n")[0]
    assert "no column 'key'" in read("a.csv", CSV, id_column="key")[0]


def test_other_columns_get_names_that_a_query_can_spell(read):
    (document,) = read("a.csv", "text,Price (€),score,path,_note\nx,1,2,3,4\n")
    assert document.pop("id").endswith("a.csv#1")
    assert list(document) == ["title", "text", "price", "score_", "path_", "note"]


def test_a_bad_row_is_reported_by_its_line_and_the_rest_are_read(read):
    first, *skips, last = read("a.jsonl", LINES.replace("\n", '\n{"id":\n[1]\n{"id": 9}\n', 1))
    assert [first, last] == ROWS
    assert [skip[:16] for skip in skips] == [
        "line 2: not JSON",
        "line 3: not a JS",
        "line 4: no text",
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [("3,Inn,Warm, dry,Bonn\n", "line 4: more cells"), ('3,Inn,"Warm\n4,a,b,c\n', "lines 4 to 5")],
)
def test_ambiguous_quoting_is_never_guessed_at(read, row, cause):
    *documents, skip = read("a.csv", CSV + row)
    assert documents == ROWS
    assert skip.startswith(cause)


def test_tables_in_text_need_no_extra(save, tmp_path):
    code = (
        "import sys; sys.modules.update(openpyxl=None, loky=None, resiliparse=None)\n"
        "from hypergeo_whoosh.sources import read_sources\n"
        "print(*(document['id'] for document in read_sources(sys.argv[1:])))"
    )
    command = [sys.executable, "-c", code, save("a.jsonl", LINES), save("a.csv", CSV)]
    assert subprocess.check_output(command, text=True) == "1 2 1 2\n"
