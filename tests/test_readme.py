"""The README's examples run as they are written, and the docs' links lead somewhere."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)


def test_the_python_example_finds_what_it_says(example_dir, tmp_path, monkeypatch):
    ignored = shutil.ignore_patterns("hypergeo-*")
    shutil.copytree(example_dir, tmp_path / "indexdir", ignore=ignored)
    monkeypatch.chdir(tmp_path)
    (example,) = blocks("python")
    names = {}
    exec(example, names)
    assert names["found"].corrected == "cheap hotel"
    with names["geo"].searcher() as s:
        expanded = s.search(names["parser"].parse("trekking NOT ski")).docs()
        for word in "footpaths", "walkers":
            assert expanded & s.search(names["parser"].parse(f'"{word}" NOT trekking')).docs()


def test_the_commands_succeed(tmp_path):
    shutil.copytree(ROOT / "example_index", tmp_path / "example_index")
    commands = [line[2:] for block in blocks("console") for line in block.splitlines()]
    assert commands
    for command in commands:
        line = command.replace("hypergeo", f'"{sys.executable}" -m hypergeo_whoosh', 1)
        done = subprocess.run(line, shell=True, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert done.stdout or "-o" in command
    assert (tmp_path / "map.html").stat().st_size


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_links_between_pages_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
