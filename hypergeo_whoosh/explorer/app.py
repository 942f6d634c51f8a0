"""The explorer as an application of its own. This module needs the `serve` extra."""

import re
from typing import Any

from flask import Blueprint, Flask, abort, request
from werkzeug.exceptions import HTTPException

from hypergeo_whoosh.explorer.routes import as_json_error, guard


def build_app(explorer: Blueprint, hosts: list[str]) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.register_blueprint(explorer)
    app.after_request(guard)
    allowed = set(map(_host_name, hosts))

    @app.before_request
    def check_host() -> None:
        # Flask's TRUSTED_HOSTS cuts an IPv6 address at its first colon, and `request.host` is
        # empty for a name with an underscore, such as a container's.
        if _host_name(request.headers.get("Host") or request.host) not in allowed:
            abort(400, "This host name is not allowed. Add it with --allow-host, or to `hosts`.")

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> Any:
        """A wrong path or method never reaches the blueprint's own handler."""
        return as_json_error(error) if request.path.startswith("/api/") else error

    return app


def _host_name(host: str) -> str:
    return re.sub(r":\d*\Z", "", host).lower()
