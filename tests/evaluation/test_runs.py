import pytest
from whoosh import fields, index, qparser

import hypergeo_whoosh as hg
from hypergeo_whoosh.evaluation import evaluate


@pytest.fixture(scope="module")
def topics(pages):
    """Each topic's name as a query, with its pages as the relevant ones."""
    qrels = {}
    for page in pages:
        qrels.setdefault(page["topic"], {})[page["id"]] = 1
    return {topic: topic for topic in qrels}, qrels


def test_each_system_is_the_search_that_a_user_would_run(geo, topics):
    queries, qrels = topics
    result = evaluate(geo, queries, qrels)
    plain, expanding = (
        qparser.MultifieldParser(geo.fields, geo.ix.schema, group=qparser.OrGroup) for _ in "12"
    )
    expanding.add_plugin(geo.plugin())
    with geo.ix.searcher() as stock, geo.searcher() as ours:
        for topic in queries:
            found = {
                "stock": stock.search(plain.parse(topic), limit=None),
                "plugin": ours.search(expanding.parse(topic), limit=1000),
                "text": ours.search_text(topic, limit=1000),
            }
            for system, hits in found.items():
                right = sum(hit["topic"] == topic for hit in hits[:100])
                recall = result.scores[system]["Recall@100"][topic]
                assert recall == pytest.approx(right / len(qrels[topic]))
    assert result.mean("text", "Recall@100") > result.mean("stock", "Recall@100")


def test_without_strength_the_plugin_ties_with_stock(geo, topics):
    compared = evaluate(geo, *topics, strength=0).compare("plugin", "Recall@100")
    assert compared.ties == len(topics[0])


def test_query_syntax_is_only_text(geo, pages):
    qrels = {page["id"]: 1 for page in pages if "beach" in page["text"]}
    queries = {"plain": "NOT, beach OR, castle", "odd": 'NOT (beach OR "castle?'}
    result = evaluate(geo, queries, dict.fromkeys(queries, qrels))
    for scores in result.scores.values():
        assert scores["MAP"]["odd"] == pytest.approx(scores["MAP"]["plain"])
        assert scores["MAP"]["odd"] > 0.1


def test_whatever_is_left_out_is_named(geo, pages):
    judged = {pages[0]["id"]: 1, "gone": 1}
    result = evaluate(geo, {1: pages[0]["title"], 2: "castle"}, {1: judged, 3: judged})
    assert result.query_ids == ["1"]
    assert result.mean("stock", "Recall@100") == 0.5
    assert [note.rpartition(" ")[2] for note in result.notes] == ["('2')", "('3')", "('gone')"]
    assert all(note in str(result) for note in result.notes)


@pytest.mark.parametrize(
    ("qrels", "options", "message"),
    [
        ({"other": {"a": 1}}, {}, "No query has judgements"),
        ({"q": {"a": 1}}, {}, "No judged document, such as 'a'"),
        ({"q": {"a": 1}}, {"id_field": "isbn"}, "no field 'isbn'"),
        ({"q": {"a": 1}}, {"cutoff": 0}, "cutoff"),
    ],
)
def test_input_that_could_only_score_zero_is_refused(geo, qrels, options, message):
    with pytest.raises(hg.HypergeoError, match=message):
        evaluate(geo, {"q": "beach"}, qrels, **options)


def test_an_untrained_index_is_refused(example_dir, tmp_path, topics):
    with pytest.raises(hg.HypergeoError, match="train"):
        evaluate(hg.attach(example_dir, model_dir=tmp_path), *topics)


@pytest.mark.parametrize("key", [fields.ID(unique=True), fields.NUMERIC(unique=True)])
def test_ids_need_not_be_stored_and_deleted_ones_are_missing(pages, tmp_path, key):
    ix = index.create_in(str(tmp_path), fields.Schema(key=key, text=fields.TEXT))
    with ix.writer() as writer:
        for number, page in enumerate(pages[:60]):
            writer.add_document(key=str(100 + number), text=page["text"])
    with ix.writer() as writer:
        writer.delete_document(8)
    geo = hg.attach(ix)
    geo.train()
    result = evaluate(geo, {"q": pages[7]["text"][:300]}, {"q": {107: 1, 108: 1}})
    assert [result.mean(system, "MAP") for system in result.scores] == [0.5] * 3
    assert "'108'" in result.notes[0]
