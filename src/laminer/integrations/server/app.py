"""The routes: POST /tag, /anonymize and /restore, GET /health, the page, and their description."""

import asyncio
import base64
import hashlib
import html
import json
import re
import secrets
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from importlib.resources import files
from typing import Annotated, Any

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.params import Depends as Dependency
from fastapi.responses import HTMLResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel

from laminer.errors import LaminerError, printable
from laminer.integrations.server import schemas
from laminer.integrations.server.anonymizing import Anonymizing, restore_texts
from laminer.integrations.server.batching import Batcher, is_large
from laminer.integrations.server.requests import MAX_TEXTS, Limits, read_request
from laminer.reports.colours import label_colours
from laminer.tagging.options import DEFAULT_OPTIONS, TagOptions
from laminer.tagging.tagger import Tagger

_Handler = Callable[[Request], Awaitable[Response]]
_NO_STORE = {"Cache-Control": "no-store"}


def create_app(
    tagger: Tagger, limits: Limits, token: str | None = None, defaults: TagOptions = DEFAULT_OPTIONS
) -> FastAPI:
    # FastAPI's pages of documentation would load scripts from other hosts.
    app = FastAPI(title="Laminer", version=version("laminer"), docs_url=None, redoc_url=None)
    small, large, in_hand = Batcher(tagger), Batcher(tagger), 0
    labels = [*tagger.labels, *(label for r in defaults.recognizers for label in r.labels)]
    colours = html.escape(json.dumps(list(label_colours(labels).items())))
    page = files(__package__).joinpath("page.html").read_text("utf-8").replace("{colours}", colours)
    page_headers = {"Content-Security-Policy": _content_policy(page)}
    anonymizing = Anonymizing(tagger, defaults)

    def checked(changes: dict[str, Any]) -> TagOptions:
        tagger.check_options(options := defaults.updated(changes))
        return options

    def route(
        name: str, answer: type[BaseModel], schema: dict[str, Any]
    ) -> Callable[[_Handler], _Handler]:
        body = {"required": True, "content": {"application/json": {"schema": schema}}}
        return app.post(
            f"/{name}",
            operation_id=name,
            response_model=answer,
            responses=_refusals(limits, token),
            openapi_extra={"requestBody": body},
            dependencies=[] if token is None else [_bearer(token)],
        )

    @contextmanager
    def admitted() -> Iterator[None]:
        nonlocal in_hand
        if in_hand >= limits.requests:
            message = f"The queue is full ({limits.requests} requests). Try again shortly."
            raise HTTPException(503, message, {"Retry-After": "1"})
        in_hand += 1
        try:
            yield
        except LaminerError as error:
            raise HTTPException(422, printable(str(error))) from None
        finally:
            in_hand -= 1

    @route("tag", schemas.Documents, schemas.request_schema(schemas.Options))
    async def tag(request: Request) -> Response:
        """Find the entities of each text."""
        with admitted():
            texts, changes, _ = await read_request(request, limits, schemas.Options)
            batcher = large if is_large(texts) else small
            options = await asyncio.to_thread(checked, changes) if changes else defaults
            answer = await batcher.answer(texts, options, request.is_disconnected)
        return Response(answer, media_type="application/json")

    @route("anonymize", schemas.Anonymized, schemas.request_schema(schemas.Hiding, key="optional"))
    async def anonymize(request: Request) -> Response:
        """Replace the personal data in each text. The server keeps no copy of the key."""
        with admitted():
            texts, options, key = await read_request(request, limits, schemas.Hiding, has_key=True)
            answer = await asyncio.to_thread(anonymizing.anonymize, texts, key, options)
        return Response(answer, headers=_NO_STORE, media_type="application/json")

    @route("restore", schemas.Restored, schemas.request_schema(None, key="required"))
    async def restore(request: Request) -> Response:
        """Put the values of a key back in place of their stand-ins."""
        with admitted():
            texts, _, key = await read_request(request, limits, None, has_key=True)
            answer = await asyncio.to_thread(restore_texts, texts, key)
        return Response(answer, headers=_NO_STORE, media_type="application/json")

    @app.get("/health", operation_id="health")
    async def health() -> schemas.Health:
        """Answers once the model is loaded, however full the queue is."""
        return schemas.Health(status="ok")

    @app.get("/", include_in_schema=False)
    async def show_page() -> HTMLResponse:
        return HTMLResponse(page, headers=page_headers)

    return app


def _bearer(token: str) -> Dependency:
    scheme = HTTPBearer(auto_error=False)

    async def check(given: Annotated[HTTPAuthorizationCredentials | None, Depends(scheme)]) -> None:
        if given is None or not secrets.compare_digest(given.credentials.encode(), token.encode()):
            message = "This server needs its token, in the header Authorization: Bearer TOKEN."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})

    return Depends(check)


def _refusals(limits: Limits, token: str | None) -> dict[int | str, dict[str, Any]]:
    causes = {
        400: "The body is not JSON.",
        408: f"The body took more than {limits.upload_seconds:g} seconds to arrive.",
        413: f"More than {limits.body_bytes:,} bytes or {MAX_TEXTS:,} texts.",
        422: "The body has another shape, or has a label or a key that cannot be used.",
        503: f"{limits.requests} requests are already in hand.",
    }
    if token is not None:
        causes[401] = "The token is missing or wrong."
    return {
        code: {"model": schemas.Problem, "description": causes[code]} for code in sorted(causes)
    }


def _content_policy(page: str) -> str:
    """The browser runs the page's own script and style and nothing else."""
    rules = ["default-src 'none'", "connect-src 'self'", "img-src data:", "frame-ancestors 'none'"]
    for kind, source in re.findall(r"<(script|style)>(.*?)</\1>", page, re.DOTALL):
        digest = base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
        rules.append(f"{kind}-src 'sha256-{digest}'")
    return "; ".join(rules)
