"""Who may come in, and as whom. Every request and every action of a page passes here."""

import ipaddress
import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote, unquote

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from curation_app.project import Project
from curation_app.project.people import Person, checked_name
from pita_core.errors import PitaError

SIGN_IN = "/signin"
CARD_ROUTES = ("/api/decisions", "/api/deal")  # they ask the gate themselves
_YEAR = 365 * 24 * 3600
_PROXY_HEADERS = (
    "forwarded",
    "via",
    "x-real-ip",
    "x-forwarded-",
    "cf-connecting-ip",
    "true-client-ip",
)
_OPEN_PATHS = ("/static/", "/_stcore/health", "/favicon")  # Streamlit's own files
_ASK_FOR_A_LINK = (
    "This PITA project needs you to sign in. Open your personal link, or ask a researcher for a "
    "new one. On the server, `pita invite NAME --role researcher` prints one."
)


class NotSignedIn(PitaError):
    pass


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def link_for(address: str, secret: str) -> str:
    return f"{address.rstrip('/')}{SIGN_IN}?key={secret}"


@dataclass(frozen=True)
class Gate:
    project: Project
    host: str  # the address that the server listens on

    def signed_in(self, headers: Mapping[str, str], cookies: Mapping[str, str]) -> Person | None:
        """Who has signed in, or None where no sign-in is required."""
        any_invited, person = self.project.invitations.look_up(cookies.get(self.key_cookie, ""))
        if person is None and (any_invited or not self._is_local(headers)):
            raise NotSignedIn(_ASK_FOR_A_LINK)
        return person

    def identify(self, headers: Mapping[str, str], cookies: Mapping[str, str], name: str) -> Person:
        """`name` counts only where no sign-in is required."""
        return self.signed_in(headers, cookies) or Person(checked_name(name))

    def remembered_name(self, cookies: Mapping[str, str]) -> str:
        return unquote(cookies.get(self.name_cookie, ""))

    @property
    def key_cookie(self) -> str:
        return f"pita-key-{self.project.id}"  # cookies are shared by all ports of a host

    @property
    def name_cookie(self) -> str:
        return f"pita-name-{self.project.id}"

    def _is_local(self, headers: Mapping[str, str]) -> bool:
        # Another Host means a tunnel, or a web page that has pointed its own name at this machine.
        named = re.sub(r":\d+$", "", headers.get("host", "")).strip("[]")
        is_forwarded = any(header.lower().startswith(_PROXY_HEADERS) for header in headers)
        return is_loopback(self.host) and is_loopback(named) and not is_forwarded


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
            stop = PlainTextResponse(str(error), 401 if isinstance(error, NotSignedIn) else 503)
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


def _if_from_another_site(request: HTTPConnection) -> Response | None:
    origin = request.headers.get("origin")
    own = (request.headers.get("host"), request.headers.get("x-forwarded-host"))
    if origin and origin.partition("://")[2] not in own:
        why = "PITA answers only its own pages. A proxy must pass the Host header on."
        return PlainTextResponse(why, 403)
    return None
