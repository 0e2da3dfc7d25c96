"""dentview doctor"""

import json
import platform
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from importlib.metadata import version

from dentview.cli.options import add_models, add_workspace
from dentview.domain.wording import counted
from dentview.services.checkup.checks import REINSTALL, Check, tried
from dentview.services.checkup.decoders import check_decoders
from dentview.services.checkup.networks import check_networks
from dentview.services.checkup.workspace import check_workspace
from dentview.services.locations import default_workspace, shipped_models

_LINUX_REMEDY = "Install the library that is named. The page on installing lists those that Qt needs."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_workspace(parser)
    add_models(parser)


def _load_plugin(purpose: str) -> str:
    from dentview.ui.platforms import load_plugin

    return load_plugin(purpose)


def _checks(options: Namespace) -> Iterator[Check]:
    yield from check_networks(options.models or shipped_models())
    yield from check_decoders()
    yield from check_workspace(options.workspace or default_workspace())
    for purpose in ("screen", "reports", "icons"):
        yield tried(
            "qt", purpose, partial(_load_plugin, purpose), _LINUX_REMEDY if sys.platform == "linux" else REINSTALL
        )


def run(options: Namespace) -> int:
    about = {"version": version("dentview"), "python": platform.python_version(), "system": platform.platform()}
    if options.json:
        checks = list(_checks(options))
        listed = [asdict(check) | {"ok": check.ok} for check in checks]
        print(json.dumps(about | {"ok": all(check.ok for check in checks), "checks": listed}, indent=1))
        return int(not all(check.ok for check in checks))
    print("dentview {version} on Python {python}, {system}".format(**about), flush=True)
    broken = 0
    for check in _checks(options):  # line by line, so that a library that crashes can be told
        print(f"{'ok' if check.ok else 'BROKEN':8}{check.part:11}{check.name:21}{check.finding}", flush=True)
        if not check.ok:
            broken += 1
            print(f"{'':40}{check.remedy}")
    print(f"{counted(broken, 'check')} failed." if broken else "Everything works.")
    return int(broken > 0)
