"""Whoosh and its forks install into one folder, and the last one wins."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import whoosh


def attach_beside(folder, record, version):
    """Return what a new process says when a distribution's record lies beside a Whoosh."""
    (folder / "whoosh").symlink_to(Path(whoosh.__path__[0]))
    (folder / f"{record}.dist-info").mkdir()
    script = f"import whoosh; whoosh.__version__ = {version}; from hypergeo_whoosh import attach"
    paths = os.pathsep.join([str(folder), str(Path(__file__).parents[2])])
    command = [sys.executable, "-c", script]
    return subprocess.run(
        command, env=os.environ | {"PYTHONPATH": paths}, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("record", "wanted"),
    [("whoosh3-3.54.0", "whoosh3==3.54.0"), ("Whoosh_Reloaded-2.7.5", "whoosh-reloaded==2.7.5")],
)
def test_an_overwritten_fork_is_noticed_with_its_repair(tmp_path, record, wanted):
    done = attach_beside(tmp_path, record, (2, 7, 4))
    assert done.returncode == 0
    assert f"--force-reinstall --no-deps {wanted}" in done.stderr


def test_a_fork_in_place_gives_no_warning(tmp_path):
    done = attach_beside(tmp_path, "whoosh3-3.54.0", (3, 54, 0))
    assert done.returncode == 0 and "HypergeoWarning" not in done.stderr


def test_whoosh_ng_is_refused_in_one_line(tmp_path):
    done = attach_beside(tmp_path, "whoosh_ng-5.4.0", (5, 4, 0))
    assert "HypergeoError: whoosh-ng writes another index format" in done.stderr.splitlines()[-1]
