"""Stands before every request and socket. The server holds patients' data, and trusts no other page or program."""

import logging
import secrets
import traceback

from starlette.datastructures import Headers, MutableHeaders, QueryParams
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"
MAX_UPLOAD_BYTES = 2**30

_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' data: blob:; media-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "cache-control": "no-store",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
    "permissions-policy": "microphone=(), camera=()",
}
_NO_KEY = "This address lacks the key of this run of stetho. Open the one that `stetho app` printed."


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


class Guard:
    """The key starts every path. A cookie would also be sent to every other server on this computer."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app, self._key, self._ticket = app, secrets.token_urlsafe(24), ""
        self._hosts = (f"{HOST}:{port}", f"localhost:{port}")
        self.url = self._entrance(self._key)

    def _entrance(self, key: str) -> str:
        return f"http://{self._hosts[0]}/?key={key}"

    def single_use_url(self) -> str:
        """For a browser's command line, which the computer's other users can read."""
        self._ticket = secrets.token_urlsafe(24)
        return self._entrance(self._ticket)

    def _answer(self, scope: Scope) -> Response | None:
        """None if the app may answer."""
        headers = Headers(scope=scope)
        host, origin = headers.get("host"), headers.get("origin")
        if host not in self._hosts or origin not in (None, f"http://{host}"):
            return PlainTextResponse("stetho answers only its own pages, on this computer.", 403)
        if scope["path"] == "/":
            given = QueryParams(scope["query_string"]).get("key", "")
            if is_ticket := bool(self._ticket) and _same(given, self._ticket):
                self._ticket = ""
            if is_ticket or _same(given, self._key):
                return RedirectResponse(f"/{self._key}/", 303)
        if not _same(scope["path"][: len(self._key) + 2], f"/{self._key}/"):
            return PlainTextResponse(_NO_KEY, 403)
        if "transfer-encoding" in headers:
            return JSONResponse({"error": "an upload must state its length"}, 411)
        if int(headers.get("content-length", 0)) > MAX_UPLOAD_BYTES:
            return JSONResponse({"error": f"an upload may be at most {MAX_UPLOAD_BYTES // 2**30} GB"}, 413)
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answer = self._answer(scope)
        if answer and scope["type"] == "websocket":
            return await send({"type": "websocket.close"})
        try:
            await (answer or self._app)({**scope, "root_path": f"/{self._key}"}, receive, send_with_headers)
        except Exception as error:
            log_fault(error)


def log_fault(error: BaseException) -> None:
    """Without the error's own text, which may quote a name or a note."""
    where = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("stetho").error("A fault in stetho (%s):\n%s", type(error).__name__, where)
