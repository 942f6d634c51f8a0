import json
import tempfile
from pathlib import Path

import pytest
from whoosh import fields, index

import hypergeo_whoosh as hg
from tests.explorer.browsers import pytest_terminal_summary  # noqa: F401

EXAMPLE = Path(__file__).parent.parent / "example_index"


@pytest.fixture(scope="session", autouse=True)
def own_temporary_folder(tmp_path_factory):
    """Every `RamStorage` writer uses, and then removes, the same folder in the temporary one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(tmp_path_factory.mktemp("temporary")))
        yield


@pytest.fixture(scope="session")
def pages():
    """The example's 450 pages, each with id, title, topic, country and text."""
    files = sorted(EXAMPLE.glob("*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text("utf-8").splitlines()]


@pytest.fixture(scope="session")
def example_dir(pages, tmp_path_factory):
    """A trained index of `pages`, in their order. Tests share it, so they must not change it."""
    folder = tmp_path_factory.mktemp("example")
    schema = fields.Schema(
        id=fields.ID(stored=True, unique=True),
        title=fields.TEXT(hg.HypergeoAnalyzer(), stored=True),
        text=fields.TEXT(hg.HypergeoAnalyzer(), stored=True),
        topic=fields.ID(stored=True),
        country=fields.ID(stored=True),
    )
    with index.create_in(folder, schema).writer() as writer:
        for page in pages:
            writer.add_document(**page)
    hg.attach(folder).train()
    return folder


@pytest.fixture
def geo(example_dir):
    return hg.attach(example_dir, strict=True)
