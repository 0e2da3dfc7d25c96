"""What a PACS's status codes mean to a user (PS3.4, C.4 and B.2.3)."""

from pydicom import Dataset
from pynetdicom.status import STATUS_SUCCESS, STATUS_WARNING, code_to_category

from dentview.exchange.pacs.connection import PacsError
from dentview.exchange.pacs.server import Server

PENDING = (0xFF00, 0xFF01)
_REASONS = {
    0x0122: "it does not support this kind of object",
    0x0124: "this station is not authorised",
    0xA801: "it does not know this station as a destination for C-MOVE",
    0xA702: "it could not send the objects here",
    0xFE00: "it cancelled the request",
}


def check_status(server: Server, status: Dataset, doing: str) -> None:
    if "Status" not in status:
        raise PacsError(f"The connection to {server.caption} broke during {doing}.")
    if reason := failure(status.Status):
        raise PacsError(f"{server.caption} refused {doing}: {reason}.")


def failure(code: int) -> str | None:
    """The PACS's own comment is not passed on, since it may name a patient."""
    if code_to_category(code) in (STATUS_SUCCESS, STATUS_WARNING):
        return None
    general = "it is out of space or other resources" if code >> 8 == 0xA7 else "it could not process the request"
    return f"{_REASONS.get(code, general)} (status {code:04X})"
