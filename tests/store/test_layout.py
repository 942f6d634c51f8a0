"""A tree comes back as it was written, or not at all."""

import math

import numpy as np
import pytest

from hypergeo_whoosh.store.layout import read_tree, write_tree
from hypergeo_whoosh.store.pages import PAGE


class Refused(Exception):
    pass


def refuse(reason):
    raise Refused(reason)


def saved(folder, *arrays):
    path = folder / "record"
    with path.open("w+b") as file:
        write_tree(file, {"é": arrays, "weight": np.float32(0.5)})
    return path


def tree_in(path, at_once=math.inf):
    return read_tree(path, lambda _, tree: tree, refuse, at_once)


def arrays_in(path, at_once=math.inf):
    return tree_in(path, at_once)["é"]


def test_arrays_come_back_equal_mapped_and_read_only(tmp_path):
    table = np.arange(5000, dtype=np.float16).reshape(-1, 4)
    arrays = [table, table.T, np.zeros((0, 3), np.int8), np.array([True]), np.arange(7)[::2]]
    tree = tree_in(saved(tmp_path, *arrays))
    assert tree["weight"] == 0.5
    for part, array in zip(tree["é"], arrays, strict=True):
        np.testing.assert_array_equal(part, array, strict=True)
        assert not part.flags.writeable and not part.flags.owndata


def test_a_change_to_any_byte_or_to_the_length_is_refused(tmp_path):
    path = saved(tmp_path, np.arange(600))
    intact = path.read_bytes()
    for place in [*range(16), *range(16, 2 * PAGE, 61), *range(2 * PAGE, len(intact))]:
        changed = intact[:place] + bytes([intact[place] ^ 1]) + intact[place + 1 :]
        for raw in changed, intact[:place], intact[:place] + b"\0" + intact[place:]:
            path.write_bytes(raw)
            with pytest.raises(Refused):
                arrays_in(path)


USES = {
    "slice": lambda table, row: table[row : row + 1],
    "from the end": lambda table, row: table[row - len(table) :],
    "row": lambda table, row: table[row],
    "rows": lambda table, row: table[np.array([0, row])],
    "negative rows": lambda table, row: table[np.array([row - len(table)])],
    "mask": lambda table, row: table[np.arange(len(table)) == row],
    "take": lambda table, row: table.take(np.array([row], np.uint16), 0),
    "flat take": lambda table, row: table.take(np.array([row * 6 + 5])),
    "column": lambda table, row: table[:, 5],
    "arithmetic": lambda table, row: np.ones(len(table)) @ (table + 1),
    "method": lambda table, row: table.sum(axis=0),
    "function": lambda table, row: np.concatenate([table, table]),
}


@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_a_large_array_refuses_every_use_of_a_damaged_row(tmp_path, use):
    table = np.arange(30_000, dtype=np.int32).reshape(-1, 6)
    path = saved(tmp_path, table)
    raw = bytearray(path.read_bytes())
    place = 9 * PAGE  # Its row begins on the page before.
    row, inside = divmod(place - raw.index(table[:4].tobytes()), 24)
    assert inside
    np.testing.assert_array_equal(use(*arrays_in(path, 0), row), use(table, row))

    raw[place] ^= 1
    path.write_bytes(raw)
    [damaged] = arrays_in(path, 0)
    assert damaged[:3].tolist() == damaged.take(np.arange(3), 0).tolist() == table[:3].tolist()
    for _ in range(2):
        with pytest.raises(Refused, match="checksum"):
            use(damaged, row)
