"""Flask-Whooshee: import these names from here instead of from `flask_whooshee`."""

from hypergeo_whoosh.errors import require
lazy from hypergeo_whoosh.contrib.whooshee.extension import Whooshee
lazy from hypergeo_whoosh.contrib.whooshee.queries import WhoosheeQuery
lazy from hypergeo_whoosh.contrib.whooshee.whoosheers import AbstractWhoosheer

require("flask_whooshee", "whooshee")

__all__ = ["AbstractWhoosheer", "Whooshee", "WhoosheeQuery"]
