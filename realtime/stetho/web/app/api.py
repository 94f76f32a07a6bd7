"""What the screens' routes are built from."""

import inspect
import json
from collections.abc import Callable
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from stetho.errors import InvalidValueError

MAX_MESSAGE_BYTES = 2**20


def call_with(function: Callable[..., Any], first: object, values: Any) -> Any:
    """Calls it with the values that a page sent, once they fit its parameters and their plain types."""
    signature = inspect.signature(function)
    try:
        signature.bind(first, **values)
    except TypeError:
        raise InvalidValueError("the page sent a request that stetho does not know") from None
    for name, value in values.items():
        wanted = signature.parameters[name].annotation if name in signature.parameters else None
        if wanted in (str, int, bool, str | None, int | None) and not isinstance(value, wanted):
            raise InvalidValueError(f"the page sent the wrong kind of value for {name}")
    return function(first, **values)


async def _sent(request: Request) -> dict[str, Any]:
    if int(request.headers.get("content-length", 0)) > MAX_MESSAGE_BYTES:
        raise InvalidValueError(f"a request may be at most {MAX_MESSAGE_BYTES // 2**20} MB")
    try:
        return dict(json.loads(await request.body() or "{}"))
    except (ValueError, TypeError):
        raise InvalidValueError("the page sent a request that is not a JSON object") from None


def route(path: str, function: Callable[..., Any], method: str = "POST") -> Route:
    """`function(state, **values)` runs on a worker thread, and returns plain data or a Response.

    The values are the path's parameters and the members of the JSON body.
    """

    async def endpoint(request: Request) -> Response:
        values = await _sent(request) | request.path_params
        result = await run_in_threadpool(call_with, function, request.app.state, values)
        return result if isinstance(result, Response) else JSONResponse(result)

    return Route(path, endpoint, methods=[method])
