"""dentview [PATH...]"""

import gc
from argparse import ArgumentParser, Namespace
from pathlib import Path

from dentview.cli.options import add_models, add_workspace
from dentview.services.launching import Request, linked_patient
from dentview.services.locations import default_workspace, demo_workspace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="files or folders to look at")
    parser.add_argument("--demo", action="store_true", help="open a drawn sample patient")
    parser.add_argument("--patient-id", metavar="ID", help="open this patient, in the running window if there is one")
    parser.add_argument("--last", metavar="NAME", help="that patient's last name")
    parser.add_argument("--first", metavar="NAME", help="that patient's first name")
    parser.add_argument("--birth-date", metavar="DATE", help="that patient's birth date, as YYYY-MM-DD")
    add_workspace(parser)
    add_models(parser)
    parser.add_argument("--version", action="store_true", help="print dentview's version")


def run(options: Namespace) -> int:
    if options.version:
        from importlib.metadata import version  # which would slow every launch

        print(f"dentview {version('dentview')}")
        return 0
    fields = options.patient_id, options.last, options.first, options.birth_date
    patient = linked_patient(*fields) if any(field is not None for field in fields) else None
    folder = options.workspace or (demo_workspace() if options.demo else default_workspace())
    gc.disable()  # nothing that the imports make is garbage
    from dentview.ui.app import run as run_window

    gc.freeze()
    gc.enable()
    return run_window(folder, Request(tuple(options.paths), patient, options.demo), options.models)
