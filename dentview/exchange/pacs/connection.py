"""One association, run on a thread of its own so that waiting for it can always be cancelled."""

import logging
import socket
import ssl
import threading
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from pynetdicom import AE, _config, evt
from pynetdicom.association import Association
from pynetdicom.events import Event
from pynetdicom.presentation import PresentationContext

from dentview.domain.errors import DentviewError
from dentview.exchange.pacs.server import Server

# pynetdicom's log quotes queries and answers, names included.
_config.LOG_HANDLER_LEVEL = "none"
_config.LOG_REQUEST_IDENTIFIERS = _config.LOG_RESPONSE_IDENTIFIERS = False
logging.getLogger("pynetdicom").propagate = False

TICK_S = 0.1
_GOODBYE_S = 1  # a peer that has gone never confirms the release
Result = TypeVar("Result")
Waiting = Generator[None, None, Result]  # yields every tick; closing it ends the connection


class PacsError(DentviewError):
    """The conversation failed, so there is no point in going on with the next item."""


class Connection:
    def __init__(self, server: Server) -> None:
        self.server, self.entity = server, AE(server.own_title)
        # The limit is on silence, in `run`, so that a large file may take as long as it needs.
        self.entity.dimse_timeout = self.entity.network_timeout = None
        self.entity.acse_timeout = self.entity.connection_timeout = server.timeout_s + 2
        self._sockets: list[socket.socket] = []
        self._heard_at, self._connected, self._ended = time.monotonic(), False, False
        self._tls_error: OSError | None = None

    @property
    def handlers(self) -> list[Any]:
        """For every association that belongs to this conversation."""
        signs_of_life = ((event, self._heard) for event in (evt.EVT_DATA_RECV, evt.EVT_DATA_SENT))
        return [(evt.EVT_ACSE_SENT, self._follow), (evt.EVT_CONN_OPEN, self._opened), *signs_of_life]

    def run(
        self,
        contexts: Sequence[PresentationContext],
        talk: Callable[[Association], Result],
        handlers: Sequence[Any] = (),
        roles: Sequence[Any] = (),
    ) -> Waiting[Result]:
        outcome: list[Any] = []

        def converse() -> None:
            try:
                association = self._associate(contexts, handlers, roles)
                try:
                    outcome.append(talk(association))
                finally:
                    association.acse_timeout = _GOODBYE_S
                    if not self._ended:
                        association.release()
            except Exception as error:  # raised again on the caller's thread
                outcome.append(error)

        thread = threading.Thread(target=converse, daemon=True)
        thread.start()
        try:
            while thread.is_alive() and time.monotonic() - self._heard_at < self.server.timeout_s:
                yield
                thread.join(TICK_S)
            answers = list(outcome)
        finally:
            self._cut()
            thread.join(2)
            for each in () if thread.is_alive() else self._sockets:
                each.close()  # pynetdicom leaves one open that it could not shut down
        if not answers:
            raise PacsError(f"{self.server.caption} did not answer within {self.server.timeout_s:g} s.")
        if isinstance(answers[0], Exception):
            raise answers[0]
        return answers[0]  # type: ignore[no-any-return]

    def _associate(
        self, contexts: Sequence[PresentationContext], handlers: Sequence[Any], roles: Sequence[Any]
    ) -> Association:
        server, context = self.server, self._watched(self.server.tls_context())
        try:
            association = self.entity.associate(
                server.host,
                server.port,
                list(contexts),
                server.title,
                max_pdu=131_072,
                ext_neg=list(roles),
                tls_args=(context, server.host) if context else None,
                evt_handlers=[*self.handlers, *handlers],
            )
        except (OSError, UnicodeError) as error:
            raise PacsError(f"The host {server.host} was not found. Check its name and the network.") from error
        if not association.is_established:
            raise PacsError(self._refusal(association))
        return association

    def _watched(self, context: ssl.SSLContext | None) -> ssl.SSLContext | None:
        """pynetdicom only logs why a handshake failed."""
        connection = self

        class Watched(ssl.SSLSocket):
            def connect(self, address: Any) -> None:
                connection._sockets.append(self)
                try:
                    super().connect(address)
                except OSError as error:
                    connection._tls_error = error
                    raise

        if context:
            context.sslsocket_class = Watched
        return context

    def _refusal(self, association: Association) -> str:
        server, error = self.server, self._tls_error
        if isinstance(error, ssl.SSLCertVerificationError):
            return f"The certificate of {server.caption} is not trusted: {error.verify_message.rstrip('.')}."
        if isinstance(error, ssl.SSLError | ConnectionResetError):
            return f"No TLS connection could be made with {server.caption}. Check that it uses TLS on this port."
        if not self._connected:
            return f"{server.caption} cannot be reached. Check that it is running, and its host and port."
        if association.is_rejected and (answer := association.acceptor.primitive):
            titles = f"Check its AE title, and that it knows this station as {server.own_title}."
            return f"{server.caption} refused the connection ({answer.reason_str}). {titles}"
        if association.rejected_contexts:
            return f"{server.caption} does not offer this service to {server.own_title}."
        doubt = "accepts this station's certificate" if server.tls else "does not need TLS"
        return f"{server.caption} closed the connection. Check that this is its DICOM port, and that it {doubt}."

    def _follow(self, event: Event) -> None:
        if (transport := event.assoc.dul.socket) and transport.socket:
            self._sockets.append(transport.socket)
        if self._ended:
            self._cut()

    def _opened(self, event: Event) -> None:
        self._connected = True
        self._follow(event)
        self._sockets[-1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)

    def _heard(self, _: Event) -> None:
        self._heard_at = time.monotonic()

    def _cut(self) -> None:
        """Shutting the socket wakes every thread that waits on it; a polite abort would wait in line."""
        self._ended = True
        for each in self._sockets:
            with suppress(OSError):
                socket.socket.shutdown(each, socket.SHUT_RDWR)
