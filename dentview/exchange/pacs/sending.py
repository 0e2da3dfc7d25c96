"""C-STORE."""

from collections.abc import Sequence

from pydicom import Dataset, uid
from pynetdicom import build_context
from pynetdicom.association import Association
from pynetdicom.sop_class import Verification  # type: ignore[attr-defined]

from dentview.domain.errors import DentviewError
from dentview.exchange.dicom.objects import decoding_plugin
from dentview.exchange.pacs.connection import Connection, Waiting
from dentview.exchange.pacs.server import Server
from dentview.exchange.pacs.statuses import check_status, failure

UNCOMPRESSED: list[str | uid.UID] = [uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian]
_DUPLICATE = 0x0111


def store(server: Server, datasets: Sequence[Dataset]) -> Waiting[list[DentviewError]]:
    """Returns an error for each object that the PACS turned down."""
    contexts = [build_context(Verification)]  # so that a refusal of every class can still be told by name
    for dataset in datasets:
        contexts.append(build_context(dataset.SOPClassUID, UNCOMPRESSED))
        if dataset.file_meta.TransferSyntaxUID not in UNCOMPRESSED:
            contexts.append(build_context(dataset.SOPClassUID, dataset.file_meta.TransferSyntaxUID))

    def send(peer: Association) -> list[DentviewError]:
        reasons = [(dataset.SOPClassUID.name, _send_one(server, peer, dataset)) for dataset in datasets]
        return [
            DentviewError(f"{server.caption} did not store a {kind.replace(' Storage', '')} object: {reason}.")
            for kind, reason in reasons
            if reason
        ]

    return (yield from Connection(server).run(contexts, send))


def _send_one(server: Server, peer: Association, dataset: Dataset) -> str | None:
    syntax = dataset.file_meta.TransferSyntaxUID
    accepted = [
        each.transfer_syntax[0] for each in peer.accepted_contexts if each.abstract_syntax == dataset.SOPClassUID
    ]
    if not accepted:
        return "it does not accept this kind"
    if syntax.is_compressed and syntax not in accepted:
        dataset.decompress(decoding_plugin=decoding_plugin(dataset), generate_instance_uid=False)
    try:
        status = peer.send_c_store(dataset)
    except RuntimeError:  # the association has ended
        status = Dataset()
    except ValueError:
        return f"it does not accept {syntax.name}"
    if "Status" not in status:
        check_status(server, status, "sending")
    return None if status.Status == _DUPLICATE else failure(status.Status)
