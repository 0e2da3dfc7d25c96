"""Where a PACS is, and how to talk to it."""

import re
import ssl
from dataclasses import dataclass

from dentview.domain.errors import DentviewError


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    title: str
    own_title: str = "DENTVIEW"
    move_port: int = 0  # retrieve by C-MOVE to this port; 0 means C-GET, for which nothing listens
    timeout_s: float = 30
    tls: bool = False
    authority: str = ""  # paths of PEM files; with no authority, the system's are trusted
    certificate: str = ""
    key: str = ""

    def __post_init__(self) -> None:
        faults = {
            "Enter the PACS's host name or IP address, without a port or http://.": not re.fullmatch(
                r"[\w.-]{1,253}|[0-9a-fA-F]*(:[0-9a-fA-F.]*){2,7}", self.host
            ),
            "A port is a number from 1 to 65535.": not (0 < self.port < 2**16 and 0 <= self.move_port < 2**16),
            "An AE title has 1 to 16 characters, without accents or backslashes.": not all(
                title.strip() and re.fullmatch(r"[ -\[\]-~]{1,16}", title) for title in (self.title, self.own_title)
            ),
            "The time limit is from 1 to 600 seconds.": not 1 <= self.timeout_s <= 600,
            "Certificates are used only with TLS. Switch it on, or leave them out.": not self.tls
            and bool(self.authority or self.certificate or self.key),
            "A private key needs its certificate.": bool(self.key and not self.certificate),
            "C-MOVE over TLS needs this station's own certificate.": bool(
                self.tls and self.move_port and not self.certificate
            ),
        }
        for message, applies in faults.items():
            if applies:
                raise DentviewError(message)

    @property
    def caption(self) -> str:
        return f"{self.title} at {self.host}:{self.port}"

    def tls_context(self, listening: bool = False) -> ssl.SSLContext | None:
        """The other side's certificate is always checked."""
        if not self.tls:
            return None
        purpose = ssl.Purpose.CLIENT_AUTH if listening else ssl.Purpose.SERVER_AUTH
        try:
            context = ssl.create_default_context(purpose, cafile=self.authority or None)
            if not self.authority:
                context.load_default_certs(purpose)
            if self.certificate:
                context.load_cert_chain(self.certificate, self.key or None, password="")
        except (OSError, ValueError) as error:
            raise DentviewError(
                "The TLS files cannot be used. Each must be a PEM file, and the key must fit the certificate "
                "and have no passphrase."
            ) from error
        context.verify_mode = ssl.CERT_REQUIRED
        return context
