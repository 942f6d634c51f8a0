import pytest
from whoosh import analysis, fields, index, qparser

import hypergeo_whoosh as hg

PAGES = {
    "boiler": ("Boiler calibration", "The calibration of a boiler takes an hour."),
    "rifle": ("Rifles", "The calibre of a rifle is the width of its barrel."),
    "router": ("Router", "Save the configuration before you restart the router."),
    "talks": ("Conference", "The conference confirmed its confusing confetti rules."),
    "pool": ("Connection pool", "Each connection pool obeys max_connections and parseHeader."),
    "sizing": ("Sizing", "A connection pool needs a timeout."),
    "cafe": ("Café", "A waiter brings the kettle, in a colour of your choice."),
    "bake": ("Baking", "Bake the bread in a plaster mould."),
    "garden": ("Garden", "Water the planter on the terrace."),
    "joined": ("Cabins", "Cabins have no wifi."),
    "apart": ("Porter", "Ask the porter about wi fi."),
    "bill": ("Invoice 70417", "Invoice 70417 is for part KX4410."),
    "secret": (
        "Minutes",
        "The zephyrantine boiler merger, its plaiter and the router confederacy.",
    ),
}
FIELDS = {
    "stemmed": lambda: fields.TEXT(analysis.StemmingAnalyzer(), stored=True),
    "stems only": lambda: fields.TEXT(analysis.StemmingAnalyzer()),
    "plain": lambda: fields.TEXT(),
    "ours": lambda: fields.TEXT(hg.HypergeoAnalyzer(), stored=True),
}


class Site:
    """The pages in two segments, with a parser that needs all words."""

    def __init__(self, folder, kind, keys=PAGES):
        schema = fields.Schema(id=fields.ID(stored=True), title=FIELDS[kind](), text=FIELDS[kind]())
        self.ix, keys = index.create_in(folder, schema), list(keys)
        for some in keys[:6], keys[6:]:
            writer = self.ix.writer()
            for key in some:
                writer.add_document(id=key, title=PAGES[key][0], text=PAGES[key][1])
            writer.commit(merge=False)
        self.geo = hg.attach(self.ix)
        self.geo.train()

    def parse(self, text, **options):
        parser = qparser.MultifieldParser(["title", "text"], self.ix.schema)
        parser.add_plugin(self.geo.plugin(**options))
        return parser.parse(text)

    def text(self, text, **options):
        """Return the ids that free text finds, and its correction."""
        with self.geo.searcher() as s:
            results = s.search_text(text, limit=None, **options)
            return [hit["id"] for hit in results], results.corrected

    def parsed(self, text, **options):
        with self.geo.searcher() as s:
            results = s.search(self.parse(text), limit=None, **options)
            return [hit["id"] for hit in results], results.corrected

    def complete(self, text, *args, **options):
        with self.geo.searcher() as s:
            return s.complete(text, *args, **options)


@pytest.fixture(scope="module", params=FIELDS)
def site(request, tmp_path_factory):
    return Site(tmp_path_factory.mktemp("site"), request.param)


@pytest.fixture
def new_site(tmp_path_factory):
    """Makes a site that a test may change."""

    def make(kind="stemmed", without=()):
        keys = [key for key in PAGES if key not in without]
        return Site(tmp_path_factory.mktemp("site"), kind, keys)

    return make
