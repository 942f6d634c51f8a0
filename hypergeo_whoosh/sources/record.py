"""What a run notes beside the index for the next one.

The index itself says which documents came from which file. This record spares us from reading
unchanged files, and remembers where each source led, in case it is a link that moves on.
"""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hypergeo_whoosh.sources.writer import segment_sizes

UNREAD = [""]


@dataclass
class Record:
    # For each file: its stamp when it was last read, followed by what was skipped in it.
    stamps: dict[str, list[Any]]
    # For each source as it was named: the path that it led to.
    targets: dict[str, str]

    @classmethod
    def load(cls, path: Path, reader: Any) -> Record:
        """Read the record. If the index has changed without it, every file counts as unread."""
        targets = {}
        with suppress(OSError, ValueError, TypeError):
            sizes, stamps, named = json.loads(path.read_bytes())
            targets = dict(named)
            if sizes == segment_sizes(reader):
                return cls(dict(stamps), targets)
        return cls(dict.fromkeys(reader.field_terms("path"), UNREAD), targets)

    def save(self, path: Path, reader: Any) -> None:
        draft = path.with_name(f"{path.name}.draft")
        draft.write_text(json.dumps([segment_sizes(reader), self.stamps, self.targets]), "ascii")
        draft.replace(path)
