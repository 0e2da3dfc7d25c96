"""A real Orthanc, and small servers that misbehave on purpose. All of them stay on loopback."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from pydicom import Dataset
from pynetdicom import AE, AllStoragePresentationContexts, QueryRetrievePresentationContexts, build_context, evt
from pynetdicom.sop_class import Verification

from dentview.domain.errors import DentviewError
from dentview.exchange.pacs.server import Server
from dentview.services.exchange import pacs
from tests.support.exchange import tool

LOOPBACK = "127.0.0.1"
ORTHANC = shutil.which("Orthanc", path=f"{os.environ['PATH']}:/usr/sbin")
needs_orthanc = pytest.mark.skipif(not (ORTHANC and shutil.which("cc")), reason="needs Orthanc and a C compiler")
needs_openssl = pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")


@contextmanager
def held_port(listening=False):
    """Nothing else can take it. It refuses connections or, if listening, takes them and says nothing."""
    with socket.socket() as holder:
        holder.bind((LOOPBACK, 0))
        if listening:
            holder.listen()
        yield holder.getsockname()[1]


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(held_port()) for _ in range(count)]


@contextmanager
def running_orthanc(folder, tls=False):
    """Yields its settings for C-MOVE. It serves only the station DENTVIEW on loopback, and has no web server."""
    port, move_port = free_ports(2)
    settings = {
        "StorageDirectory": str(folder),
        "IndexDirectory": str(folder),
        "HttpServerEnabled": False,
        "DicomAet": "ORTHANC",
        "DicomPort": port,
        "DicomCheckCalledAet": True,
        "DicomCheckModalityHost": True,
        "DicomAlwaysAllowEcho": False,
        "DicomAlwaysAllowStore": False,
        "DicomModalities": {"dentview": ["DENTVIEW", LOOPBACK, move_port]},
        "DefaultEncoding": "Utf8",
        "SyncStorageArea": False,
    }
    server = Server(LOOPBACK, port, "ORTHANC", move_port=move_port)
    if tls:
        theirs, ours = certificate(folder, "pacs"), certificate(folder, "chair")
        server = replace(server, tls=True, authority=theirs[0], certificate=ours[0], key=ours[1])
        settings |= {"DicomTlsEnabled": True, "DicomTlsTrustedCertificates": ours[0]}
        settings |= {"DicomTlsCertificate": theirs[0], "DicomTlsPrivateKey": theirs[1]}
        station = {"AET": "DENTVIEW", "Host": LOOPBACK, "Port": move_port, "UseDicomTls": True}
        settings["DicomModalities"] = {"dentview": station}
    (folder / "orthanc.json").write_text(json.dumps(settings))
    shim = folder / "loopback_only.so"
    tool("cc", "-shared", "-fPIC", "-o", shim, Path(__file__).with_name("loopback_only.c")).check_returncode()
    environment = os.environ | {"LD_PRELOAD": str(shim)}
    with subprocess.Popen([ORTHANC, folder / "orthanc.json"], env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + 60
            while not _answers(server):
                assert process.poll() is None and time.monotonic() < deadline, "Orthanc did not start"
                time.sleep(0.1)
            yield server
        finally:
            process.kill()


def _answers(server):
    try:
        return bool(list(pacs.check(server)))
    except DentviewError:
        return False


@contextmanager
def mock_pacs(tls=None, contexts=None, **handlers):
    """Yields its port. Handlers are named by their event, such as find or get."""
    entity = AE("MOCK")
    everything = [*AllStoragePresentationContexts, *QueryRetrievePresentationContexts, build_context(Verification)]
    for context in contexts or everything:
        entity.add_supported_context(context.abstract_syntax, context.transfer_syntax, scu_role=True, scp_role=True)
    bound = [(getattr(evt, f"EVT_C_{name.upper()}"), handler) for name, handler in handlers.items()]
    listener = entity.start_server((LOOPBACK, 0), False, tls, bound)
    try:
        yield listener.server_address[1]
    finally:
        entity.shutdown()


def study_answer(number, **elements):
    answer = Dataset()
    answer.update({"QueryRetrieveLevel": "STUDY", "StudyInstanceUID": f"1.2.3.{number}"} | elements)
    return 0xFF00, answer


def certificate(folder, name, address=LOOPBACK):
    """Self-signed. Returns the paths of the certificate and of its key."""
    paths = str(folder / f"{name}.pem"), str(folder / f"{name}.key")
    kind = ["-x509", "-newkey", "rsa:2048", "-nodes", "-days", 2]
    names = ["-subj", f"/CN={name}", "-addext", f"subjectAltName={'IP' if address[0].isdigit() else 'DNS'}:{address}"]
    tool("openssl", "req", *kind, *names, "-out", paths[0], "-keyout", paths[1]).check_returncode()
    return paths
