"""Reading a request within the server's limits.

FastAPI's own reading would hold a body of any size, and pydantic's strings refuse lone surrogates.
"""

import asyncio
import json
from dataclasses import dataclass
from typing import Any

from fastapi import HTTPException, Request
from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect

from laminer.documents import MAX_CHARACTERS

MAX_TEXTS = 10_000
_SHAPE = 'Send JSON such as {"texts": ["Mara Voss flew to Oslo."]}.'


@dataclass(frozen=True)
class Limits:
    body_bytes: int
    requests: int  # in hand at once: being received, waiting or being tagged
    upload_seconds: float = 30
    idle_seconds: float = 10  # for a connection to send a request's headers


async def read_request(
    request: Request, limits: Limits, options: type[BaseModel] | None, has_key: bool = False
) -> tuple[list[str], dict[str, Any], Any]:
    """The texts, those of the `options` that the request sets, and its key if it has one."""
    try:
        async with asyncio.timeout(limits.upload_seconds):
            body = await _read_body(request, limits.body_bytes)
    except (TimeoutError, ClientDisconnect):
        message = f"The body did not arrive within {limits.upload_seconds:g} seconds."
        raise HTTPException(408, message, {"Connection": "close"}) from None
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, f"The body is not JSON in UTF-8 ({error}). {_SHAPE}") from None
    texts = _texts(fields, ["texts", *["options"] * bool(options), *["key"] * has_key])
    return texts, _options(fields.get("options", {}), options) if options else {}, fields.get("key")


async def _read_body(request: Request, limit: int) -> bytearray:
    message = f"A request may have at most {limit:,} bytes. Send less at a time."
    if int(request.headers.get("content-length", 0)) > limit:
        raise HTTPException(413, message)
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise HTTPException(413, message)
    return body


def _texts(fields: Any, names: list[str]) -> list[str]:
    if not isinstance(fields, dict) or not isinstance(texts := fields.get("texts"), list):
        raise HTTPException(422, f'The body has no list under "texts". {_SHAPE}')
    if fields.keys() - set(names):
        listed = " and ".join(f'"{name}"' for name in names)
        raise HTTPException(422, f"The body may have no key but {listed}. {_SHAPE}")
    if len(texts) > MAX_TEXTS:
        raise HTTPException(413, f"A request may have at most {MAX_TEXTS:,} texts. Send fewer.")
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise HTTPException(422, f"texts[{index}] is not a string. {_SHAPE}")
        if len(text) > MAX_CHARACTERS:
            message = f"texts[{index}] has more than {MAX_CHARACTERS:,} characters. Split it."
            raise HTTPException(413, message)
    return texts


def _options(given: Any, options: type[BaseModel]) -> dict[str, Any]:
    if isinstance(given, dict) and "patterns" in given:
        message = "A request cannot set patterns. Start the server with --patterns FILE."
        raise HTTPException(422, message)
    try:
        return options.model_validate(given).model_dump(exclude_unset=True)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(["options", *map(str, problem["loc"][:1])])
        known = ", ".join(options.model_fields)
        raise HTTPException(
            422, f"{place!r:.80}: {problem['msg']}. The options are {known}."
        ) from None
