"""A disk image with an unsigned dentview.app. This recipe has never been run."""

import platform
import plistlib
from pathlib import Path

from runtime import ABOUT, Order, build_runtime, render_icon, run

_LAUNCHER = '#!/bin/sh\nexec "$(dirname "$0")/../Resources/runtime/bin/python3" -I -B -m dentview "$@"\n'


def build(order: Order) -> Path:
    volume = order.scratch / "volume"
    contents = volume / "dentview.app/Contents"
    root = contents / "Resources/runtime"
    build_runtime(order, root, "/Applications/dentview.app/Contents/Resources/runtime")
    render_icon(root, contents / "Resources/dentview.icns")
    (contents / "MacOS").mkdir()
    (contents / "MacOS/dentview").write_text(_LAUNCHER)
    (contents / "MacOS/dentview").chmod(0o755)
    about = {
        "CFBundleName": "dentview",
        "CFBundleIdentifier": "dentview",
        "CFBundleExecutable": "dentview",
        "CFBundleIconFile": "dentview.icns",
        "CFBundlePackageType": "APPL",
        "CFBundleShortVersionString": ABOUT["version"],
        "NSHighResolutionCapable": True,
    }
    (contents / "Info.plist").write_bytes(plistlib.dumps(about))
    (volume / "Applications").symlink_to("/Applications")
    target = order.out / f"dentview-{ABOUT['version']}-{platform.machine()}.dmg"
    packing = "ULFO" if order.fast else "ULMO"
    run("hdiutil", "create", "-ov", "-volname", "dentview", "-srcfolder", volume, "-format", packing, target)
    return target
