"""Puts the screens together, and serves them on this computer alone."""

import socket
from contextlib import closing
from pathlib import Path

import uvicorn
from jinja2 import Template
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute

from stetho.errors import StethoError
from stetho.present import wording
from stetho.records.library import Library, NotListedError
from stetho.web.app import examine, listen
from stetho.web.app.api import MAX_MESSAGE_BYTES
from stetho.web.app.desk import Desk
from stetho.web.app.feed import Feed
from stetho.web.app.guard import HOST, Guard
from stetho.web.app.words import for_the_app
from stetho.web.patients import routes as patient_routes
from stetho.web.review import routes as review_routes

_WEB = Path(__file__).parent.parent
_ROUTES = {
    "listen": listen.routes,
    "examine": examine.routes,
    "patients": patient_routes,
    "review": review_routes,
}
_STYLES = ("viewer/theme", "app/", "patients/", "review/")  # the later win
# Stated here because Windows takes them from its registry, where .js is often text/plain.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_ASSETS = {path.relative_to(_WEB).as_posix(): path for path in _WEB.rglob("*") if path.suffix in _TYPES}


async def _asset(request: Request) -> Response:
    if not (path := _ASSETS.get(request.path_params["name"])):
        raise HTTPException(404)
    return FileResponse(path, media_type=_TYPES[path.suffix])


async def _shell(request: Request) -> Response:
    page = Template(Path(__file__).with_name("shell.html").read_text("utf-8"), autoescape=True)
    styles = [
        name
        for start in _STYLES
        for name in sorted(_ASSETS)
        if name.startswith(start) and name.endswith(".css")
    ]
    return HTMLResponse(page.render(state=request.app.state, styles=styles, wording=wording))


async def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code)
    if isinstance(error, StethoError):
        return JSONResponse(
            {"error": for_the_app(str(error))}, 404 if isinstance(error, NotListedError) else 400
        )
    return JSONResponse({"error": "something went wrong inside stetho; its terminal says where"}, 500)


class Server:
    """It listens from the start, so `url` can be opened before `run`."""

    def __init__(self, library: Library, review: Path | None = None) -> None:
        self.desk = Desk(library)
        self.feed = Feed(self.desk)
        app = Starlette(
            routes=[
                Route("/", _shell),
                Route("/static/{name:path}", _asset),
                WebSocketRoute("/feed", self.feed.serve),
                *(Mount(f"/api/{name}", routes=routes) for name, routes in _ROUTES.items()),
            ],
            exception_handlers=dict.fromkeys((HTTPException, StethoError, Exception), _explain),
        )
        app.state.library, app.state.review, app.state.desk = library, review, self.desk
        self._socket = socket.create_server((HOST, 0))
        self.guard = Guard(app, self._socket.getsockname()[1])
        self.url = self.guard.url
        config = uvicorn.Config(
            self.guard,
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            ws="websockets-sansio",
            ws_max_size=MAX_MESSAGE_BYTES,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(config)

    def stop(self) -> None:
        """Safe from any thread or signal handler."""
        self._server.should_exit = True

    def run(self) -> None:
        """Whatever is under way when it stops is stored."""
        with self._socket, closing(self.desk):
            self._server.run([self._socket])
