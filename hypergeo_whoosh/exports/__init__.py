"""Take what the maps have learned to plain Whoosh, or to another search engine."""

lazy from hypergeo_whoosh.exports.indexes import export_index
lazy from hypergeo_whoosh.exports.synonyms import export_synonyms

__all__ = ["export_index", "export_synonyms"]
