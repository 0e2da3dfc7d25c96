"""dentview pacs"""

import json
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from dataclasses import asdict
from datetime import date
from pathlib import Path

from dentview.cli.export import add_selection, selected_images
from dentview.cli.filing import follow
from dentview.cli.options import add_workspace, positive
from dentview.domain.errors import DentviewError
from dentview.exchange.dicom.objects import short_text
from dentview.exchange.pacs.searching import Query, Study
from dentview.exchange.pacs.server import Server
from dentview.services.exchange import pacs
from dentview.services.exchange.delivery import Delivery
from dentview.services.locations import default_workspace
from dentview.workspace.store import Workspace

_ACTIONS = {
    "setup": "say where the PACS is; nothing connects before this",
    "show": "print the settings",
    "forget": "remove the settings",
    "echo": "test the connection",
    "find": "list studies",
    "get": "retrieve studies, with their readings, into the workspace",
    "send": "send a patient's images and results",
}


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    for name, purpose in _ACTIONS.items():
        add_workspace(actions.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}."))
    _add_settings(actions.choices["setup"])
    find, get, send = (actions.choices[name] for name in ("find", "get", "send"))
    find.add_argument("--name", default="", help='the start of "Last" or of "Last, First"')
    find.add_argument("--patient-id", default="", metavar="ID")
    for option in ("--since", "--until"):
        find.add_argument(option, type=day, metavar="YYYY-MM-DD")
    find.add_argument("--json", action="store_true")
    get.add_argument("studies", nargs="+", metavar="STUDY_UID", help="as `find` lists it")
    add_selection(send, "the patient whose images are sent", required=True)
    send.add_argument("--images-only", action="store_true", help="send no marks, measurements or report")


def _add_settings(setup: ArgumentParser) -> None:
    setup.add_argument("host")
    setup.add_argument("port", type=positive)
    setup.add_argument("title", metavar="AE_TITLE", help="the PACS's AE title")
    setup.add_argument("--own-title", default=Server.own_title, metavar="AE_TITLE", help="(default: %(default)s)")
    moving = "retrieve by C-MOVE, listening on this port meanwhile (default: C-GET, which needs no listening)"
    setup.add_argument("--move-port", type=positive, default=0, metavar="PORT", help=moving)
    silence = "give up after this long a silence (default: %(default)s)"
    setup.add_argument("--timeout", type=positive, default=Server.timeout_s, metavar="SECONDS", help=silence)
    setup.add_argument("--tls", action="store_true", help="encrypt, and check the PACS's certificate")
    files = {
        "--authority": "the certificate to trust (default: the system's authorities)",
        "--certificate": "this station's certificate",
        "--key": "this station's private key",
    }
    for option, purpose in files.items():
        setup.add_argument(option, type=Path, metavar="FILE.pem", help=purpose)


def day(text: str) -> date:
    """Its name is what argparse calls a value that it refuses."""
    return date.fromisoformat(text)


def run(options: Namespace) -> int:
    with Workspace.open(options.workspace or default_workspace()) as workspace:
        if options.action in ("setup", "forget"):
            pacs.save_server(workspace, _server(options) if options.action == "setup" else None)
            return 0
        server = pacs.saved_server(workspace)
        if server is None:
            raise DentviewError("No PACS is set up. Run: dentview pacs setup HOST PORT AE_TITLE")
        if options.action == "show":
            print(json.dumps(asdict(server), indent=1))
            return 0
        if options.action == "find":
            return _find(server, options)
        if options.action == "get":
            delivery = Delivery(workspace)
            return follow(pacs.retrieve(server, options.studies, delivery), delivery.batch)
        if options.action == "send":
            return follow(pacs.send(workspace, server, selected_images(workspace, options), not options.images_only))
        return follow(pacs.check(server))


def _server(options: Namespace) -> Server:
    files = (str(path.absolute()) if path else "" for path in (options.authority, options.certificate, options.key))
    address = options.host.strip(), options.port, options.title.strip(), options.own_title.strip()
    return Server(*address, options.move_port, options.timeout, options.tls, *files)


def _find(server: Server, options: Namespace) -> int:
    """Only studies go to standard output, so that scripts can read it."""
    studies: list[Study] = []
    with redirect_stdout(sys.stderr):
        follow(pacs.search(server, Query(options.name, options.patient_id, options.since, options.until), studies))
    if options.json:
        print(json.dumps([asdict(study) for study in studies], default=str, indent=1))
    for study in () if options.json else studies:
        cells = study.uid, study.day, study.identity.caption, study.modalities, study.objects, study.description
        print("\t".join(short_text(str(cell or ""), 200) for cell in cells))
    return 0
