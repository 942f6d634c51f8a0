"""The addresses of the page and its JSON API. This module needs the `serve` extra."""

import json
from collections.abc import Callable
from typing import Any

from flask import Blueprint, Request, Response, abort, current_app, request
from werkzeug.exceptions import HTTPException

from hypergeo_whoosh.errors import LimitError, ModelError
from hypergeo_whoosh.explorer import browsing, searching
from hypergeo_whoosh.explorer.page import render_page
from hypergeo_whoosh.explorer.site import Json, MissingError, Site, Visit

LARGEST_BODY = 1_000_000  # Bytes.
_LONGEST_QUERY = 1000  # Characters of any one parameter.
_MOST_WITHOUT = 200
_PAGE, _LARGEST_PAGE, _DEEPEST = 10, 100, 10_000
_HEADERS = {
    "Cache-Control": "no-store",  # What one visitor may see, the next may not.
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "frame-ancestors 'self'",  # The page states the rest itself.
}


def build_blueprint(site: Site, filter_for: Callable[[Request], Any]) -> Blueprint:
    explorer, api = Blueprint("hypergeo", __name__), Blueprint("api", __name__, url_prefix="/api")
    explorer.register_blueprint(api)
    explorer.after_request(guard)
    api.register_error_handler(HTTPException, as_json_error)

    def visited[T](compute: Callable[[Visit], T]) -> T:
        try:
            with site.visit(filter_for(request)) as visit:
                return compute(visit)
        except ModelError as error:
            current_app.logger.error("%s", error)  # It may name files, which is not for visitors.
            abort(503, "The map is not ready. The server's log says why.")
        except (LimitError, searching.QueryError) as error:
            abort(400, str(error))

    def answer(compute: Callable[..., Json], *arguments: Any) -> Response:
        def versioned(visit: Visit) -> Response:
            try:
                found, status = compute(visit, *arguments), 200
            except MissingError as error:
                found, status = {"error": str(error)}, 404
            return _json(found | {"version": visit.version}, status)

        return visited(versioned)

    @explorer.get("/")
    def page() -> bytes:
        return render_page(visited(Visit.overview), live=True)

    @api.get("/overview")
    def overview() -> Response:
        return answer(Visit.overview)

    @api.get("/search")
    def search() -> Response:
        return answer(searching.search, _asked(), _number("node", None, 0, 10**6), _page())

    @api.get("/complete")
    def complete() -> Response:
        return answer(searching.complete, _text("q"), _number("limit", _PAGE, 1, _LARGEST_PAGE))

    @api.get("/document")
    def document() -> Response:
        return answer(searching.read, _text("id"), _asked() if "q" in request.args else None)

    @api.get("/similar")
    def similar() -> Response:
        return answer(searching.similar, _text("id"), _page())

    @api.get("/related")
    def related() -> Response:
        return answer(browsing.related, _text("word"))

    @api.post("/locate")
    def locate() -> Response:
        return answer(browsing.locate, _posted_text())

    @api.get("/nodes")
    def nodes() -> Response:
        return answer(Visit.document_map)

    @api.get("/nodes/<int:number>")
    def node(number: int) -> Response:
        return answer(browsing.node, number, _page())

    @api.get("/regions/<int:level>/<int:number>")
    def region(level: int, number: int) -> Response:
        return answer(browsing.region, level, number, _page())

    @api.get("/nodes/<int:number>/regions/<int:level>")
    def region_around(number: int, level: int) -> Response:
        return answer(browsing.region_around, number, level, _page())

    @api.get("/categories")
    def categories() -> Response:
        return answer(Visit.word_map)

    @api.get("/categories/<int:number>")
    def category(number: int) -> Response:
        return answer(browsing.category, number, _page())

    @api.get("/shading")
    def shading() -> Response:
        if _text("field") not in site.shade_by:
            abort(404, "The map cannot be shaded by that field.")
        return answer(Visit.shading, _text("field"))

    return explorer


def guard(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def as_json_error(error: HTTPException) -> Response:
    response = _json({"error": error.description}, error.code)
    response.headers.extend(header for header in error.get_headers() if header[0] != "Content-Type")
    return response


def _json(value: Json, status: int | None) -> Response:
    """A site's own JSON settings may sort the keys, and the order of a query's words matters."""
    return Response(json.dumps(value, separators=(",", ":")), status, mimetype="application/json")


def _asked() -> searching.Asked:
    without = request.args.getlist("without")
    if len(without) > _MOST_WITHOUT or sum(map(len, without)) > 10 * _LONGEST_QUERY:
        abort(400, f"Give 'without' at most {_MOST_WITHOUT} words.")
    prefix, typos = _number("prefix", 0, 0, 1), _number("typos", 1, 0, 1)
    return searching.Asked(_text("q"), without, bool(prefix), bool(typos))


def _posted_text() -> str:
    request.max_content_length = LARGEST_BODY
    try:
        body = request.get_json()
    except RecursionError:
        body = None
    if not isinstance(body, dict) or not isinstance(text := body.get("text"), str):
        abort(400, 'Send JSON such as {"text": "a paragraph to place"}.')
    return text


def _text(name: str) -> str:
    text = request.args.get(name, "")
    if not text.strip():
        abort(400, f"The parameter '{name}' is missing.")
    if len(text) > _LONGEST_QUERY:
        abort(400, f"The parameter '{name}' has over {_LONGEST_QUERY:,} characters.")
    return text


def _number(name: str, default: Any, low: int, high: int) -> Any:
    text = request.args.get(name)
    if text is None:
        return default
    if not (text.isdecimal() and len(text) < 10 and low <= int(text) <= high):
        abort(400, f"The parameter '{name}' must be a whole number from {low} to {high:,}.")
    return int(text)


def _page() -> slice:
    offset = _number("offset", 0, 0, _DEEPEST)
    return slice(offset, offset + _number("limit", _PAGE, 1, _LARGEST_PAGE))
