"""A name for a segment that no other segment has."""

import os
from hashlib import blake2b
from zlib import crc32

from whoosh.reading import SegmentReader

from hypergeo_whoosh.adapter.internals.postings import is_readable

_SAMPLE = 4096


def fingerprint(reader: SegmentReader) -> str:
    """Name a segment by its content. Its id comes from the global `random`, so it can recur."""
    digest = blake2b(digest_size=8)
    digest.update(f"{reader.segment().segment_id()} {reader.doc_count_all()}".encode())
    if is_readable(reader):
        # A compound file records the length of each part, and when it was written.
        parts = getattr(getattr(reader.storage(), "a", None), "_dir", {})
        stamps = sorted((name, part["length"], part["modified"]) for name, part in parts.items())
        digest.update(repr(stamps).encode())
        terms, postings = reader._terms._tindex, reader._terms._postfile
        if not stamps and postings.is_real:
            digest.update(repr(os.fstat(postings.fileno()).st_mtime).encode())
        elif not stamps or stamps[0][2] < 0:  # It was written in memory, which keeps no times.
            for file in terms.dbfile, postings:
                file.seek(0)
                digest.update(b"%d" % crc32(file.read()))
        end = terms.endofdata
        for start in range(0, end, max(_SAMPLE, end // 4)):
            digest.update(terms.dbfile.get(start, min(_SAMPLE, end - start)))
    return digest.hexdigest()
