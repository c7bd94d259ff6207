"""The routes of the annotation page. They serve only that page, and are no public interface."""

import json
from collections.abc import Awaitable, Callable
from importlib.resources import files
from typing import Any

from fastapi import FastAPI, Request, Response
from pydantic import BaseModel

from laminer.errors import LaminerError, printable
from laminer.integrations.annotation.decisions import Span
from laminer.integrations.annotation.project import Project

_FILES = {
    "/": ("page.html", "text/html"),
    "/page.js": ("page.js", "text/javascript"),
    "/page.css": ("page.css", "text/css"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Decision(BaseModel):
    key: str
    spans: list[Span] | None  # None skips the text


class NewLabel(BaseModel):
    name: str


def create_app(project: Project, port: int) -> FastAPI:
    app = FastAPI(openapi_url=None)
    hosts = {name if port == 80 else f"{name}:{port}" for name in ("127.0.0.1", "localhost")}

    @app.middleware("http")
    async def only_own_page(
        request: Request, answer: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        """Any site that the person visits can send requests here, also under its own host name."""
        host = request.headers.get("host")
        if host not in hosts or request.headers.get("origin") not in (None, f"http://{host}"):
            return _json({"detail": f"Open this page as http://127.0.0.1:{port}."}, 403)
        response = await answer(request)
        response.headers.update(_HEADERS)
        return response

    @app.exception_handler(LaminerError)
    def refuse(_: Request, error: LaminerError) -> Response:
        return _json({"detail": printable(str(error))}, 409)

    def with_status(text: dict[str, Any] | None) -> Response:
        return _json({"text": text, "status": project.status()})

    @app.get("/status")
    def status() -> Response:
        return _json({"status": project.status()})

    @app.get("/next")
    def current() -> Response:
        return with_status(project.current())

    @app.get("/labelled/{position}")
    def earlier(position: int) -> Response:
        return with_status(project.earlier(position))

    @app.post("/decisions")
    def decide(decision: Decision) -> Response:
        project.decide(decision.key, decision.spans)
        return with_status(project.current())

    @app.post("/undo")
    def undo() -> Response:
        return with_status(project.undo())

    @app.post("/labels")
    def add_label(label: NewLabel) -> Response:
        project.add_label(label.name)
        return status()

    def page_file(request: Request) -> Response:
        name, kind = _FILES[request.url.path]
        return Response(files(__package__).joinpath(name).read_bytes(), media_type=kind)

    for path in _FILES:
        app.get(path)(page_file)
    return app


def _json(content: object, status: int = 200) -> Response:
    """In ASCII, as a text may hold a lone surrogate."""
    return Response(json.dumps(content), status, media_type="application/json")
