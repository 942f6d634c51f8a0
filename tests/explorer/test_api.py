import json
import random
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

import pytest
from flask import Flask
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from whoosh import fields, query

import hypergeo_whoosh as hg
from hypergeo_whoosh.explorer import create_app
from tests import corpora

PUBLIC = query.Term("access", "public")


@pytest.fixture
def client(geo):
    return create_app(geo, link="/pages/{id}", shade_by=["country"], show=["topic"]).test_client()


def ids(answer):
    return [document["id"] for document in answer.json["documents"]]


def plain(answer):
    return {key: value for key, value in answer.json.items() if key != "version"}


def everything(client, **options):
    """Return the text of the page and of each endpoint's answers."""
    nodes, categories = (
        client.get(f"/api/{name}", **options).json for name in ("nodes", "categories")
    )
    paths = [
        *("", "api/nodes", "api/categories", "api/shading?field=kind"),
        *(f"api/search?q={q}&limit=100" for q in ("protocol", "ask", "beach")),
        *("api/complete?q=zanz", "api/search?q=zanz&prefix=1", "api/search?q=zanzibat"),
        *(f"api/related?word={word}" for word in ("protocol", "ask")),
        *(f"api/nodes/{node}?limit=100" for node in range(len(nodes["counts"]))),
        *(f"api/regions/0/{region}?limit=100" for region in range(max(nodes["levels"][0]) + 1)),
        *(f"api/categories/{node}" for node in range(len(categories["counts"]))),
    ]
    answers = [client.get(f"/{path}", **options) for path in paths]
    assert {answer.status_code for answer in answers} == {200}
    return "".join(answer.text for answer in answers).lower()


def test_search_gives_the_librarys_hits_with_snippets_and_nodes(client, geo):
    answer = client.get("/api/search?q=wine+tasting")
    with geo.searcher() as searcher:
        results = searcher.search_text("wine tasting", 20)
        assert ids(answer) + ids(client.get("/api/search?q=wine+tasting&offset=10")) == [
            hit["id"] for hit in results
        ]
        assert answer.json["total"] == len(results)
        assert results[0].docnum in searcher.atlas().members(answer.json["documents"][0]["node"])
    best = answer.json["documents"][0]
    assert best["link"] == f"/pages/{best['id']}"
    assert best["fields"] == {"topic": "wine"}
    assert any(piece.lower().startswith(("wine", "tast")) for piece in best["snippet"][1::2])
    assert sum(node["hits"] for node in answer.json["nodes"]) == answer.json["total"]


def test_the_counts_on_nodes_cover_every_hit_and_agree_with_their_lists(client):
    path = "/api/search?q=town+beach+wine+castle+walk+village&limit=100"
    answer = client.get(path).json
    assert sum(lit["hits"] for lit in answer["nodes"]) == answer["total"] > 250
    for lit in answer["nodes"][::5]:
        listed = client.get(f"{path}&node={lit['node']}").json
        assert listed["total"] == lit["hits"]
        assert [document["node"] for document in listed["documents"]] == [lit["node"]] * lit["hits"]


def test_a_query_cannot_ask_about_a_field_that_is_not_searched(mixed):
    client = create_app(mixed).test_client()
    asked = (f"beach AND {field}:qwxz" for field in ("access", "unheard"))
    known, unknown = (client.get("/api/search", query_string={"q": q}).json for q in asked)
    assert known["total"] >= unknown["total"] > 0


def test_the_reader_gives_the_title_and_the_text_and_no_other_field(mixed, pages):
    answer = create_app(mixed).test_client().get(f"/api/document?id={pages[3]['id']}")
    assert "".join(answer.json["after"]).endswith(pages[3]["text"])
    assert "public" not in answer.text


def test_a_half_typed_or_misspelt_word_is_searched_as_the_library_does(client, geo):
    with geo.searcher() as searcher:
        expected = [hit["id"] for hit in searcher.search_text("old monas", prefix=True)]
        completions = searcher.complete("old monas", 5)
    answer = client.get("/api/search?q=old+monas&prefix=1")
    assert ids(answer) == expected and answer.json["completions"] == completions != []
    assert client.get("/api/complete?q=old+monas&limit=5").json["completions"] == completions
    assert client.get("/api/search?q=monastry").json["corrected"] == "monastery"
    assert client.get("/api/search?q=monastry&typos=0").json["total"] == 0


def test_related_words_can_be_switched_off(client):
    before = client.get("/api/search?q=wine").json
    words = [relative["word"] for relative in before["related"]["wine"]]
    after = client.get("/api/search", query_string={"q": "wine", "without": words}).json
    assert words and not after["related"]
    assert after["total"] < before["total"]


def test_similar_gives_the_librarys_documents(client, geo, pages):
    answer = client.get(f"/api/similar?id={pages[7]['id']}&limit=5")
    with geo.searcher() as searcher:
        assert ids(answer) == [hit["id"] for hit in searcher.more_like(7, top=5)]
    assert answer.json["document"]["title"] == pages[7]["title"]


def test_nodes_and_regions_each_list_every_document_once(client, pages):
    sheet = client.get("/api/nodes").json
    for kind, count in ("nodes", len(sheet["counts"])), ("regions/0", max(sheet["levels"][0]) + 1):
        listed = []
        for number in range(count):
            total = client.get(f"/api/{kind}/{number}").json["total"]
            for offset in range(0, total, 10):
                listed += ids(client.get(f"/api/{kind}/{number}?offset={offset}"))
        assert sorted(listed) == sorted(page["id"] for page in pages)


def test_a_word_leads_to_its_category_and_the_documents_that_hold_its_words(client, geo):
    number = client.get("/api/related?word=beaches").json["category"]
    answer = client.get(f"/api/categories/{number}").json
    assert any(word.startswith("beach") for word in answer["words"])
    with geo.searcher() as searcher:
        assert answer["total"] == len(searcher.search(query.Term("wcm", str(number))))
    assert plain(client.get("/api/related?word=qwxz")) == {"category": None, "related": []}


def test_a_text_lands_on_its_documents_node(client, pages):
    page = pages[40]
    node = client.get(f"/api/similar?id={page['id']}").json["document"]["node"]
    text = f"{page['title']}. {page['text']}"
    assert client.post("/api/locate", json={"text": text}).json["node"] == node
    assert client.post("/api/locate", json={"text": "qwxz"}).json["node"] is None


def test_shading_tallies_values_and_averages_quantities(client, mixed):
    answer = client.get("/api/shading?field=country").json
    assert sorted(answer["values"]) == ["Germany", "Greece", "Spain"]
    assert sum(count for node in answer["tallies"] for _, count in node) == 450

    client = create_app(mixed, shade_by=["price"]).test_client()
    means, counts = (
        client.get("/api/shading?field=price").json["means"],
        client.get("/api/nodes").json["counts"],
    )
    total = sum(mean * count for mean, count in zip(means, counts, strict=True) if count)
    assert total == pytest.approx(sum(range(150)), rel=1e-3)


def test_each_visitor_sees_only_what_the_request_filter_allows(mixed):
    def allowed(request):
        return query.Every() if "X-Staff" in request.headers else PUBLIC

    client = create_app(mixed, request_filter=allowed, shade_by=["kind"]).test_client()
    assert "zanzibar" in everything(client, headers={"X-Staff": "yes"})
    assert "zanzibar" not in everything(client)
    assert sum(client.get("/api/nodes").json["counts"]) == 112
    assert client.get("/").headers["Cache-Control"] == "no-store"


def test_a_hidden_document_or_word_looks_like_one_that_does_not_exist(mixed, pages):
    client = create_app(mixed, filter=lambda stored: stored["access"] == "public").test_client()
    for path in "similar", "document":
        hidden, missing = (client.get(f"/api/{path}?id={key}") for key in (pages[0]["id"], "none"))
        assert (hidden.status_code, hidden.json) == (missing.status_code, missing.json)
        assert hidden.status_code == 404
    for word in "zanzibar", "qwxz":
        related = client.get(f"/api/related?word={word}")
        assert plain(related) == {"category": None, "related": []}
        assert client.post("/api/locate", json={"text": word}).json["node"] is None
        assert plain(client.get(f"/api/search?q={word}")) == {
            "total": 0, "corrected": None, "documents": [], "nodes": [], "related": {}
        }  # fmt: skip


def test_an_empty_filter_shows_nothing(mixed):
    client = create_app(mixed, filter=set(), shade_by=["kind"]).test_client()
    assert '"id"' not in everything(client).rpartition("</html>")[2]


def test_a_request_filter_that_returns_nothing_shows_nothing(geo):
    answer = create_app(geo, request_filter=lambda request: None).test_client().get("/")
    assert answer.status_code == 500


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("127.0.0.1", 200),
        ("[::1]:80", 200),
        ("example.org", 400),
        ("localhost.example.org", 400),
    ],
)
def test_a_foreign_host_is_refused(client, host, status):
    assert client.get("/api/related?word=wine", headers={"Host": host}).status_code == status


@pytest.mark.parametrize("host", ["my_app", "MY_APP:8000"])
def test_a_host_name_may_have_an_underscore(geo, host):
    client = create_app(geo, hosts=["my_app"]).test_client()
    assert client.get("/", headers={"Host": host}).status_code == 200
    assert client.get("/", headers={"Host": "other_app"}).status_code == 400


def test_hosts_can_be_named(geo):
    client = create_app(geo, hosts="example.org").test_client()
    assert client.get("/", headers={"Host": "example.org"}).status_code == 200
    assert "--allow-host" in client.get("/api/nodes").json["error"]
    with pytest.raises(hg.HypergeoError, match="hosts is empty"):
        create_app(geo, hosts=[])


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("search", 400),
        ("search?q=" + "a" * 1001, 400),
        ("search?q=a" + "&without=b" * 201, 400),
        ("search?q=wine&limit=0", 400),
        ("search?q=wine&limit=101", 400),
        ("search?q=wine&offset=-1", 400),
        ("search?q=wine&node=²", 400),
        ("search?q=%00%ff%ed%a0%80*(", 200),
        ("similar?id=%00%ff", 404),
        ("nodes/99999999999999999999999", 404),
        ("regions/9/0", 404),
        ("regions/0/99999999999999999999999", 404),
        ("categories/99999", 404),
        ("shading?field=text", 404),
        ("locate", 405),
        ("nodes/0/regions/99999999999999999999999?limit=x", 400),
        ("nodes/99999/regions/0", 404),
        ("document?id=none&q=wine", 404),
        ("nothing", 404),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_a_reason(client, path, status):
    answer = client.get(f"/api/{path}")
    assert (answer.status_code, "error" in answer.json) == (status, status != 200)


@pytest.mark.parametrize(
    ("body", "status"),
    [("{", 400), ("[]", 400), ('{"text": 1}', 400), ("[" * 100_000, 400), (" " * 1_000_001, 413)],
    ids=["broken", "list", "number", "nested", "large"],
)
def test_a_bad_body_gets_a_reason(client, body, status):
    answer = client.post("/api/locate", data=body, content_type="application/json")
    assert answer.status_code == status
    assert answer.json["error"]


def test_the_map_follows_commits_and_training_on_an_index_with_no_stored_text(tmp_path):
    ix, _ = corpora.build(random.Random(0), segments=3, deleted=10, folder=tmp_path)
    geo = hg.attach(ix)
    client = create_app(geo).test_client()
    assert client.get("/").status_code == 503
    geo.train()
    assert sum(client.get("/api/nodes").json["counts"]) == 140
    with ix.writer() as writer:
        writer.add_document(id="new", body="beach sand wave")
    assert sum(client.get("/api/nodes").json["counts"]) == 141
    document = client.get("/api/similar?id=new").json["document"]
    assert (document["title"], document["snippet"]) == ("new", None)


def test_it_can_be_mounted_under_a_site(geo):
    site = Flask(__name__)
    site.wsgi_app = DispatcherMiddleware(site.wsgi_app, {"/explore": create_app(geo)})
    client = site.test_client()
    assert client.get("/explore").location.endswith("/explore/")
    assert client.get("/explore/api/search?q=wine").json["total"] > 0


def test_four_clients_at_once_get_the_same_answers(geo, serving):
    paths = "nodes", "categories", "search?q=ferry", "similar?id=gr-001", "regions/0/1"

    def client(url):
        return [json.load(urlopen(f"{url}api/{path}")) for path in paths * 3]

    with serving(create_app(geo)) as url, ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(client, [url] * 4)
    assert others == [first] * 3


@pytest.mark.parametrize("key", [fields.NUMERIC(stored=True, unique=True), fields.STORED])
@pytest.mark.parametrize("count", [1, 3])
def test_a_tiny_index_with_a_numeric_key_or_none_is_served(build, pages, key, count):
    rows = [{"key": n, "body": page["text"], "kind": [n]} for n, page in enumerate(pages[:count])]
    client = create_app(build(rows, key=key, body=fields.TEXT), shade_by="kind").test_client()
    key = re.search(r'"id":"(0[^"]*)"', everything(client))[1]
    assert len(ids(client.get(f"/api/similar?id={key}"))) == count - 1
    for wrong in "7", "x", "-1", "1e999", "9" * 50, "0~0":
        assert client.get(f"/api/similar?id={wrong}").status_code == 404
