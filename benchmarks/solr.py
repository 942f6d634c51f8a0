"""The exports in a real Solr: search with our synonyms, and similar documents routed by node.

It starts a Solr of its own on the loopback address, and stops it at the end. To install one:
    micromamba create -p DIR -c conda-forge apache-solr
The field type is read from docs/exports.md, so what is measured is what the page says.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from urllib.request import ProxyHandler, Request, build_opener

from whoosh import analysis, fields, index

from benchmarks.corpora import SHORT, Collection, cached_index, trained
from benchmarks.relevance import quality
from benchmarks.reporting import arguments, print_table
from hypergeo_whoosh.exports import export_synonyms

CONFIG = """<config><luceneMatchVersion>LATEST</luceneMatchVersion>
<schemaFactory class="ClassicIndexSchemaFactory"/>
<requestHandler name="/select" class="solr.SearchHandler"/></config>"""
SCHEMA = """<schema name="benchmark" version="1.7"><uniqueKey>id</uniqueKey>{types}
<fieldType name="string" class="solr.StrField"/>
<field name="id" type="string" indexed="true" stored="true"/>
<field name="dm_node" type="string" indexed="true" stored="true"/>
<field name="text" type="text_hypergeo" indexed="true" stored="true"/>
<field name="plain" type="text_plain" indexed="true" stored="false"/>
<copyField source="text" dest="plain"/></schema>"""


class Solr:
    def __init__(self, home, port):
        self.home, self.address = home, f"http://127.0.0.1:{port}/solr"

    def post(self, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        request = Request(f"{self.address}/{path}", data, {"Content-Type": "application/json"})
        with build_opener(ProxyHandler({})).open(request) as response:
            return json.load(response)

    def select(self, core, **params):
        """Return the rows of the documents found."""
        answer = self.post(f"{core}/select", {"params": {"fl": "id", **params}})
        return [int(document["id"]) for document in answer["response"]["docs"]]

    def create(self, core, synonyms, documents):
        """The field `plain` has the same text and analysis as `text`, less the synonyms."""
        page = (Path(__file__).parents[1] / "docs/exports.md").read_text(encoding="utf-8")
        ours = re.search(r"<fieldType .*?</fieldType>", page, re.DOTALL)[0]
        plain = re.sub(r'<filter name="(synonymGraph|delimitedBoost)".*', "", ours)
        (conf := self.home / core / "conf").mkdir(parents=True)
        (conf / "solrconfig.xml").write_text(CONFIG)
        types = ours + plain.replace("text_hypergeo", "text_plain")
        (conf / "schema.xml").write_text(SCHEMA.format(types=types))
        (conf / "synonyms.txt").write_text(synonyms, encoding="utf-8")
        self.post(f"admin/cores?action=CREATE&name={core}")
        self.post(f"{core}/update?commit=true", documents)


@contextmanager
def running(program):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as home:
        command = [program, "start", "-f", "--user-managed", "-m", "512m", "-p", str(port)]
        command += ["--solr-home", home, *(["--force"] if os.geteuid() == 0 else [])]
        settings = {"SOLR_HOST_BIND": "127.0.0.1", "SOLR_LOGS_DIR": home, "SOLR_PID_DIR": home}
        settings["PATH"] = f"{Path(program).parent}{os.pathsep}{os.environ['PATH']}"  # Its Java.
        with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.DEVNULL) as run:
            try:
                yield _awaited(Solr(Path(home), port), run)
            finally:
                run.terminate()


def _awaited(solr, run):
    deadline = time.monotonic() + 180
    while run.poll() is None and time.monotonic() < deadline:
        try:
            solr.post("admin/cores")
        except OSError:
            time.sleep(0.5)
        else:
            return solr
    raise SystemExit("Solr did not start.")


def stored_index(c):
    """Spellings are read from the stored text."""

    def build(folder):
        schema = fields.Schema(body=fields.TEXT(analysis.StemmingAnalyzer(), stored=True))
        with index.create_in(folder, schema).writer(limitmb=512) as writer:
            for text in c.texts:
                writer.add_document(body=text)

    return cached_index(f"{c.name}-stored", build)


def load(solr, c):
    """Return each document's node, and for each node the nodes to look in."""
    with trained(stored_index(c)) as geo, geo.searcher() as s:
        atlas = s.atlas()
        nodes = dict(zip(atlas.docnums.tolist(), atlas.nodes.tolist(), strict=True))
        around = {node: [node, *atlas.node(node).neighbours] for node in set(nodes.values())}
        documents = [
            {"id": str(row), "text": text, "dm_node": nodes.get(row)}
            for row, text in enumerate(c.texts)
        ]
        solr.create(c.name, export_synonyms(geo), documents)
    return nodes, around


def search(solr, c):
    load(solr, c)
    plain, ours = (
        quality(c, {q: solr.select(c.name, q=t, df=name, rows=1000) for q, t in c.queries.items()})
        for name in ("plain", "text")
    )
    return c.name, plain["nDCG@10"], ours["nDCG@10"], plain["MAP"], ours["MAP"]


def similar(solr, c):
    nodes, around = load(solr, c)
    seeds = c.sample(200)

    def precision(routed):
        shared = 0
        for row in seeds:
            near = ",".join(map(str, around[nodes[row]]))
            within = f"{{!terms f=dm_node}}{near}" if routed else "*:*"
            found = solr.select(c.name, q=f"{{!mlt qf=text mintf=1 mindf=2}}{row}", fq=within)
            labels = set(c.documents[row]["labels"])
            shared += sum(not labels.isdisjoint(c.documents[other]["labels"]) for other in found)
        return shared / 10 / len(seeds)

    sizes = (sum(node in around[nodes[row]] for node in nodes.values()) for row in seeds)
    return c.name, precision(False), precision(True), f"{fmean(sizes) / len(nodes):.1%}"


def main():
    parser = arguments(__doc__)
    parser.add_argument("--solr", default=shutil.which("solr"), help="the program bin/solr")
    parser.add_argument("--judged", nargs="*", default=SHORT)
    parser.add_argument("--labelled", nargs="*", default=["berlitz", "bbc"])
    args = parser.parse_args()
    if not args.solr:
        parser.error("There is no solr on the PATH. Name it with --solr.")
    with running(args.solr) as solr:
        rows = [search(solr, Collection(args.data_dir, name)) for name in args.judged]
        print_table(
            "Search",
            ["Collection", "nDCG@10, plain", "With synonyms", "MAP, plain", "With synonyms"],
            [*rows, ["Mean", *map(fmean, list(zip(*rows, strict=True))[1:])]],
        )
        print_table(
            "Similar documents",
            ["Collection", "P@10, all documents", "Routed by node", "Share searched"],
            (similar(solr, Collection(args.data_dir, name)) for name in args.labelled),
        )


if __name__ == "__main__":
    main()
