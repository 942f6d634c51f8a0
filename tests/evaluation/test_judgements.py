import pytest

from hypergeo_whoosh import HypergeoError
from hypergeo_whoosh.evaluation import judgements, read_qrels, read_queries

QUERIES = {"01": "cheap hotels, near the sea", "q2": "café; NOT tea?"}
QRELS = {"01": {"a": 2, "b": 0}, "q2": {"007": 1}}


@pytest.fixture
def saved(tmp_path):
    def saved(text, encoding="utf-8"):
        (tmp_path / "file").write_bytes(text.encode(encoding))
        return tmp_path / "file"

    return saved


@pytest.mark.parametrize(
    "text",
    [
        "01\tcheap hotels, near the sea\nq2\tcafé; NOT tea?\n",
        "# Ours\n01 cheap hotels, near the sea\r\n\r\nq2  cafe\u0301; NOT tea?",
        "01,cheap hotels, near the sea\nq2,café; NOT tea?",
        'Our queries\n\nText,Query ID\n"cheap hotels,\nnear the sea",01\n,\ncafé; NOT tea?,q2\n',
        'id;query;notes\r01;cheap hotels, near the sea;x\rq2;"café; NOT tea?"\r',
        '{"_id": "01", "text": "cheap hotels, near the sea"}\n'
        '{"_id": "q2", "text": "café; NOT tea?", "metadata": {}}',
        '{"01": "cheap hotels, near the sea", "q2": "café; NOT tea?"}',
        "<top>\n<num> Number: 01\n<title> cheap hotels, near the sea\n<desc> More\n</top>\n"
        "<top><num>q2</num><title>café; NOT tea?</title></top>",
    ],
)
def test_queries_read_the_same_in_every_form(saved, text):
    assert read_queries(saved(text)) == QUERIES


@pytest.mark.parametrize(
    "text",
    [
        "01 0 a 2\n01  0 b 0\nq2 Q0 007 1\n01 0 a 2\n",
        "01 0 a\t2\n01\t0\tb\t0\nq2 0 007 1",
        "query-id\tcorpus-id\tscore\n01\ta\t2\n01\tb\t0\nq2\t007\t1\n",
        "query_id, doc_id, relevance\n01, a, 2\n01, \x1b[32mb\x1b[0m, 0\nq2, 007\0, 1\n",
        "01,a,2.0,\n01,b,0,\nq2,007,1,\n",
        "Grade;Doc ID;Query ID\n2,0;a;01\n0;b;01\nGrade;Doc ID;Query ID\n1;007;q2\n",
        '{"01": {"a": 2, "b": 0}, "q2": {"007": 1}}',
        '[{"qid": "01", "docid": "a", "rel": 2}, {"qid": "01", "docid": "b", "rel": 0},'
        '{"qid": "q2", "docid": "007", "rel": 1}]',
    ],
)
def test_qrels_read_the_same_in_every_form(saved, text):
    assert read_qrels(saved(text)) == QRELS


def test_a_document_id_may_hold_spaces_between_tabs(saved):
    assert read_qrels(saved("1\tmy notes.txt\t1\n")) == {"1": {"my notes.txt": 1}}


def test_quotes_in_tab_separated_queries_are_text(saved):
    assert read_queries(saved('1\t"old town" walks\n')) == {"1": '"old town" walks'}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_the_encoding_is_detected(saved, encoding):
    assert read_queries(saved("1\tcafé au lait", encoding)) == {"1": "café au lait"}


def test_a_named_encoding_is_obeyed(saved):
    path = saved("1\tcafé au lait", "cp850")
    assert read_queries(path, "cp850") == {"1": "café au lait"}
    with pytest.raises(HypergeoError, match="--encoding"):
        read_queries(path, "utf-8")


@pytest.mark.parametrize("delimiter", ["\t", " ", ",", ";", "|"])
@pytest.mark.parametrize(
    "text", ["text phone number", "topic title", "id,query", "rooms under 1,000", "a;b, c|d"]
)
@pytest.mark.parametrize("place", [0, 1])
def test_without_a_header_every_query_is_read_as_written(saved, delimiter, text, place):
    texts = ["quiet hotel", "cheap beach hostel"]
    texts.insert(place, text)
    queries = {f"q{n}": text for n, text in enumerate(texts)}
    content = "".join(f"{key}{delimiter}{text}\n" for key, text in queries.items())
    assert read_queries(saved(content)) == queries


def test_a_header_may_be_cut_at_spaces(saved):
    assert read_queries(saved("id query\n1 cheap hotel\n")) == {"1": "cheap hotel"}
    assert read_qrels(saved("qid iter docno rel\n1 0 a 2\n")) == {"1": {"a": 2}}


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_queries, "", "no rows"),
        (read_queries, "1\tbeach\n2\n", "line 2: a query needs an id and then its text"),
        (read_queries, "1\tbeach\n1\tcastle\n", "line 2: two queries have the id '1'"),
        (read_queries, "1\tbeach\tAnn\n2\tcastle\tBo\n", "need a header"),
        (read_queries, "id,text\n1,sun, sea\n", "line 2 has more cells"),
        (read_queries, 'id,text\n1,"sun\n2,sea\n', "broken quoting"),
        (read_queries, '{"id": 1, "text": "a"}\n{"id": 2}', "item 2 needs the keys"),
        (read_queries, '{"id": 1, "text": "a"}\n{"id": 2', "line 2"),
        (read_queries, '{"id": 1, "text": null}', "only text and numbers"),
        (read_qrels, "1 0 a high\n", "line 1: the grade 'high'"),
        (read_qrels, "1 0 a 0.5\n", "whole number"),
        (read_qrels, "1 0 a 1\n1 0 a 2\n", "line 2: 'a' has two grades"),
        (read_qrels, "1 0 5 1\n1 0 6\n", "line 2: a judgement needs"),
        (read_qrels, "1 Q0 a 1 12.5 run\n", "a judgement needs"),
    ],
)
def test_a_bad_file_is_refused_with_its_place_and_cause(saved, read, text, message):
    with pytest.raises(HypergeoError, match=message):
        read(saved(text))


def test_a_missing_or_huge_file_is_refused(saved, tmp_path, monkeypatch):
    with pytest.raises(HypergeoError, match="Cannot read"):
        read_qrels(tmp_path / "absent")
    monkeypatch.setattr(judgements, "MAX_BYTES", 5)
    with pytest.raises(HypergeoError, match="over the limit"):
        read_qrels(saved("1 0 a 1"))
