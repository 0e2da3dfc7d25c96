"""Installs dentview as its users do, and runs it outside the checkout with no network. For Linux."""

import argparse
import json
import os
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from runtime import PROJECT, build_wheel, run

_OFFLINE = ("unshare", "--net", "--map-current-user")
_DEMO_SECONDS = 300


def _demo_counts(workspace: Path) -> tuple[int, int]:
    """Of images, and of those that the network has read."""
    try:
        with closing(sqlite3.connect(f"{(workspace / 'workspace.sqlite').as_uri()}?mode=ro", uri=True)) as database:
            query = "SELECT (SELECT count(*) FROM images), (SELECT count(DISTINCT image) FROM readings)"
            return database.execute(query).fetchone()
    except sqlite3.OperationalError:  # not made yet
        return 0, 0


def try_command(what: str, dentview: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        home, workspace = Path(name), Path(name, "demo")
        place = {"cwd": home, "env": {"HOME": name, "PATH": os.defpath, "LANG": "C.UTF-8"}}
        window = subprocess.Popen(
            [*_OFFLINE, "xvfb-run", "--auto-servernum", dentview, "--demo", "--workspace", workspace],
            start_new_session=True,
            **place,
        )
        try:
            deadline = time.monotonic() + _DEMO_SECONDS
            while min(_demo_counts(workspace)) < 18:
                if window.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"{what}: the demo's full-mouth series was not analysed.")
                time.sleep(0.5)
        finally:
            if window.poll() is None:
                os.killpg(window.pid, signal.SIGTERM)
            window.wait()
        images = sorted(workspace.glob("originals/*/" + "?" * 64))[:3]
        for arguments in (("analyze", *images, "--out", "results"), ("doctor",)):
            subprocess.run([*_OFFLINE, dentview, *arguments], check=True, **place)
        results = json.loads((home / "results/findings.json").read_text())["images"]
        if len(results) != 3 or not all(image["teeth"] or image["gums"] for image in results):
            sys.exit(f"{what}: analyze found no teeth.")
    print(f"{what}: the demo, analyze and doctor work with no network.", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--torch", default="torch", help="PyTorch's wheel or requirement")
    parser.add_argument("--installed", type=Path, metavar="COMMAND", help="only try this one, as /usr/bin/dentview")
    options = parser.parse_args()
    if options.installed:
        return try_command("The installed command", options.installed.absolute())
    with tempfile.TemporaryDirectory() as scratch:
        programs = Path(scratch, "venv/bin")
        run(sys.executable, "-m", "venv", programs.parent)
        sources = {"The wheel": build_wheel(Path(scratch)), "The git URL": f"git+{PROJECT.as_uri()}"}
        for what, source in sources.items():
            run(programs / "pip", "install", "--quiet", "--no-compile", options.torch, source)
            try_command(what, programs / "dentview")
            run(programs / "pip", "uninstall", "--quiet", "--yes", "dentview")


if __name__ == "__main__":
    main()
