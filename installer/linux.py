"""A Debian package that puts everything in /opt/dentview."""

import os
import re
import subprocess
from pathlib import Path

from runtime import ABOUT, HERE, ICON, Order, build_runtime, run

_HOME = "/opt/dentview"
# What Qt's plug-ins for X11 load, and a font. Python and the wheels bring all else.
_DEPENDS = """
    libstdc++6 libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libx11-xcb1 libxkbcommon-x11-0 libxcb-cursor0
    libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-shm0
    libxcb-sync1 libxcb-xfixes0 libxcb-xkb1 libbrotli1 libgssapi-krb5-2 libzstd1 fonts-dejavu-core
"""
# -I keeps the user's own Python packages out, and -B keeps the folder as it was installed.
_LAUNCHER = f'#!/bin/sh\nexec {_HOME}/bin/python3 -I -B -m dentview "$@"\n'


def build(order: Order) -> Path:
    os.umask(0o022)
    tree = order.scratch / "tree"
    root = tree / _HOME.lstrip("/")
    build_runtime(order, root, _HOME)
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    glibc = max(_glibc_of(tags) for tags in root.glob("lib/python3.*/site-packages/*.dist-info/WHEEL"))
    control = {
        "Package": "dentview",
        "Version": ABOUT["version"],
        "Architecture": architecture,
        "Maintainer": "The dentview project",
        "Section": "science",
        "Priority": "optional",
        "Installed-Size": sum(path.lstat().st_size for path in root.rglob("*")) // 1024,
        "Depends": ", ".join([f"libc6 (>= 2.{glibc})", *_DEPENDS.split()]),
        "Recommends": "ca-certificates, desktop-file-utils, fonts-noto-core, shared-mime-info",
        "Description": f"{ABOUT['description']}\n For teaching and research. It is not a cleared medical device.",
    }
    files = {
        "DEBIAN/control": "".join(f"{name}: {value}\n" for name, value in control.items()),
        "usr/bin/dentview": _LAUNCHER,
        "usr/share/applications/dentview.desktop": (HERE / "dentview.desktop").read_text("utf-8"),
        "usr/share/icons/hicolor/scalable/apps/dentview.svg": ICON.read_text("utf-8"),
        "usr/share/doc/dentview/copyright": (HERE.parent / "LICENSE").read_text("utf-8")
        + f"\nThe licences of the software that comes with dentview are in {_HOME}/licences.\n",
    }
    for name, text in files.items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_text(text, "utf-8")
    (tree / "usr/bin/dentview").chmod(0o755)
    run("chmod", "-R", "go=u-w", tree)
    target = order.out / f"dentview_{ABOUT['version']}_{architecture}.deb"
    compression = ("-Zzstd", "-z1") if order.fast else ("-Zxz",)
    run("dpkg-deb", "--root-owner-group", *compression, "--build", tree, target)
    return target


def _glibc_of(tags: Path) -> int:
    """The minor version of the oldest glibc that a wheel runs on."""
    return min(map(int, re.findall(r"manylinux_2_(\d+)", tags.read_text("utf-8"))), default=17)
