"""Putting every request to the gate: sign-in links, cookies, and requests from other sites."""

import html
import re
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from curation_app.web.gate import CARD_ROUTES, SIGN_IN, Gate, NotSignedIn, error_status
from pita_core.errors import PitaError

_YEAR = 365 * 24 * 3600
_OPEN_PATHS = ("/static/", "/_stcore/health", "/favicon")  # Streamlit's own files
_PAGE = """<!doctype html><html lang="en"><title>PITA</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<main style="max-width: 34rem; margin: 15vh auto; padding: 1rem; font: 1.1rem/1.5 sans-serif">
<h1>PITA</h1><p>{}</p></main></html>"""


class GateMiddleware:
    def __init__(self, app: ASGIApp, gate: Gate) -> None:
        self._app, self._gate = app, gate

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"].startswith(_OPEN_PATHS):
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        try:
            stop = _if_from_another_site(request)
            if not stop and scope["path"] not in CARD_ROUTES:
                stop = await run_in_threadpool(self._stop, request)
        except PitaError as error:
            stop = _page_for(error)
        if stop:
            return await (stop if scope["type"] == "http" else WebSocketClose(1008))(
                scope, receive, send
            )

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["x-frame-options"] = "SAMEORIGIN"
                if name := request.query_params.get("annotator", "")[:200]:
                    headers.append(
                        "set-cookie",
                        f"{self._gate.name_cookie}={quote(name, safe='')}; Max-Age={_YEAR}; "
                        "Path=/; SameSite=Lax",
                    )
            await send(message)

        return await self._app(scope, receive, send_with_headers)

    def _stop(self, request: HTTPConnection) -> Response | None:
        """The response, if the request goes no further."""
        if request.url.path != SIGN_IN:
            self._gate.signed_in(request.headers, request.cookies)
            return None
        secret = request.query_params.get("key", "")
        if not self._gate.project.invitations.look_up(secret)[1]:
            raise NotSignedIn(
                "This link does not work, or has been revoked. Ask a researcher for a new one."
            )
        # The redirect takes the secret out of the address bar.
        response = RedirectResponse(
            "/", 303, headers={"cache-control": "no-store", "referrer-policy": "no-referrer"}
        )
        is_tls = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
        response.set_cookie(
            self._gate.key_cookie, secret, max_age=_YEAR, httponly=True, secure=is_tls
        )
        return response


def _page_for(error: PitaError) -> Response:
    text = re.sub("`(.*?)`", r"<code>\1</code>", html.escape(str(error)))
    return HTMLResponse(_PAGE.format(text), error_status(error))


def _if_from_another_site(request: HTTPConnection) -> Response | None:
    origin = request.headers.get("origin")
    own = (request.headers.get("host"), request.headers.get("x-forwarded-host"))
    if origin and origin.partition("://")[2] not in own:
        why = "PITA answers only its own pages. A proxy must pass the Host header on."
        return PlainTextResponse(why, 403)
    return None
