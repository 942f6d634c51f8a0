import base64
import gzip
import json
import re
import socket
import subprocess
import sys
from urllib.request import urlopen

import pytest
from whoosh import fields, query

import hypergeo_whoosh as hg
from hypergeo_whoosh.cli import main
from hypergeo_whoosh.explorer import write_map
from tests.encoders import Encoder


@pytest.fixture
def path(tmp_path):
    return tmp_path / "map.html"


def data_of(path):
    text = path.read_text("utf-8")
    data = json.loads(re.search(r'application/json">(.*?)</script>', text)[1])
    return data | {"contents": json.loads(gzip.decompress(base64.b64decode(data["contents"])))}


def all_text(path):
    """Everything that the file holds, unpacked, with each word's spellings written out."""
    data = data_of(path)
    words = data["contents"]["words"]
    kinds = zip(words["stems"], words["kinds"], strict=True)
    spellings = [stem + ending for stem, kind in kinds for ending in words["endings"][kind]]
    return json.dumps([data | {"arrays": None}, spellings], ensure_ascii=False).lower()


def test_the_page_holds_titles_and_no_other_stored_field(geo, pages, path):
    assert write_map(geo, path) == 450
    assert sorted(data_of(path)["contents"]["titles"]) == sorted(page["title"] for page in pages)
    text = all_text(path)
    assert not any(page["text"][20:60].lower() in text or page["id"] in text for page in pages)


@pytest.mark.parametrize("holders", [2, 3])
def test_a_word_is_in_the_page_only_if_three_documents_have_it(build, pages, path, holders):
    rows = [{"title": page["title"], "body": page["text"]} for page in pages[:40]]
    rows += [{"title": "Fish", "body": f"Swordfish {n} swordfish"} for n in range(holders)]
    rows += [{"title": "Code", "body": "beach_secret_town, at Swordfish Kowalczyk"}] * (holders - 2)
    write_map(build(rows, body=fields.TEXT(hg.HypergeoAnalyzer(), stored=True)), path)
    assert ("swordfish" in all_text(path)) == (holders == 3)
    assert not re.search("secret|kowalczyk", all_text(path))


def test_documents_without_titles_show_their_first_words_or_get_advice(build, pages, path, capsys):
    rows = [{"body": page["text"]} for page in pages[:20]]
    geo = build(rows, body=fields.TEXT(stored=True))
    command = ["map", geo.ix.storage.folder, "-o", str(path)]
    assert main([*map(str, command)]) == 0
    assert re.search("--title-field.*--text", capsys.readouterr().err)
    assert data_of(path)["contents"]["titles"][:2] == ["Document 0", "Document 1"]
    assert main([*map(str, command), "--text"]) == 0
    assert not capsys.readouterr().err
    titles = data_of(path)["contents"]["titles"]
    assert {title[:40] for title in titles} == {row["body"][:40] for row in rows}


def test_text_that_is_not_stored_cannot_be_asked_for(build, pages, path):
    geo = build([{"body": page["text"]} for page in pages[:5]], body=fields.TEXT)
    with pytest.raises(hg.HypergeoError, match="body is not stored"):
        write_map(geo, path, text=True)


def test_the_page_holds_only_what_the_filter_allows(mixed, path):
    options = {"shade_by": ["kind"], "show": ["kind"], "text": True}
    write_map(mixed, path, **options)
    assert "zanzibar" in all_text(path)
    assert write_map(mixed, path, filter=query.Term("access", "public"), **options) == 112
    assert "zanzibar" not in all_text(path)
    assert write_map(mixed, path, filter=set()) == 0


def test_similar_documents_in_the_page_are_the_librarys(geo, pages, path):
    write_map(geo, path)
    contents = data_of(path)["contents"]
    titles = contents["titles"]
    listed = [titles[other] for other in contents["similar"][titles.index(pages[0]["title"])]]
    with geo.searcher() as searcher:
        assert listed == [hit["title"] for hit in searcher.more_like(0, top=8)]


def test_map_takes_a_filter_a_title_field_and_a_link_pattern(example_dir, path, capsys):
    options = (
        "--filter",
        "country:Greece",
        "--title-field",
        "id",
        "--link",
        "https://a.example/{id}",
    )
    assert main(["map", str(example_dir), "-o", str(path), "--json", *options]) == 0
    assert json.loads(capsys.readouterr().out)["documents"] == 150
    contents = data_of(path)["contents"]
    assert all(title.startswith("gr-") for title in contents["titles"])
    links = [contents["linkPrefix"] + link for link in contents["links"]]
    assert links == [f"https://a.example/{title}" for title in contents["titles"]]


@pytest.mark.parametrize("verb", ["map", "serve"])
def test_a_missing_model_is_reported_and_nothing_is_written(
    verb, example_dir, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    assert main([verb, str(example_dir), "--model-dir", str(tmp_path)]) == 1
    assert "hypergeo train" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_serve_reports_a_port_in_use(example_dir, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", str(example_dir), "--port", str(taken.getsockname()[1])]) == 1
    assert "Choose another --port" in capsys.readouterr().err


def test_serve_answers_on_loopback_under_its_filter(example_dir):
    command = sys.executable, "-m", "hypergeo_whoosh", "serve", example_dir, "--port", "0"
    with subprocess.Popen(
        [*command, "--filter", "country:Spain"], stdout=subprocess.PIPE
    ) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline().decode())[0]
            assert sum(json.load(urlopen(f"{url}api/nodes"))["counts"]) == 150
        finally:
            server.terminate()


def test_serve_refuses_an_encoder_that_did_not_teach_the_model(
    example_dir, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr("hypergeo_whoosh.adapter.index.encoder._load", lambda name: Encoder(1))
    hg.attach(example_dir, model_dir=tmp_path, encoder=Encoder()).train()
    command = ["serve", str(example_dir), "--model-dir", str(tmp_path), "--port", "0"]
    assert main([*command, "--encoder", "another"]) == 1
    assert "trained with the encoder toy-0" in capsys.readouterr().err
