"""Stored documents, read directly, beside Whoosh's reader."""

import pytest
from whoosh import fields, reading

from hypergeo_whoosh.adapter.internals.stored import document_reader
from tests.indexes import build


def test_documents_are_read_as_whoosh_reads_them(tmp_path):
    schema = fields.Schema(body=fields.TEXT(), kept=fields.STORED(), gone=fields.STORED())
    schema.add("*_note", fields.STORED(), glob=True)
    docs = [{"kept": [1, "é" * 70_000], "gone": 1}, "nothing stored", {"side_note": "x"}]
    ix = build(schema, docs, folder=tmp_path)
    with ix.writer() as writer:
        writer.remove_field("gone")
        writer.merge = False
    with ix.reader() as reader:
        read = document_reader(reader)
        assert [*map(read, range(3))] == [*map(reader.stored_fields, range(3))]
        assert list(read(0)) == ["kept"]
        for docnum in -1, 3:
            with pytest.raises(IndexError):
                read(docnum)
    with pytest.raises(reading.ReaderClosed):
        read(0)


def test_an_index_may_store_nothing():
    with build(fields.TEXT(), ["hotel"]).reader() as reader:
        assert document_reader(reader)(0) == {}
