"""Builds this system's installer into dist/: a .deb on Linux, a set-up program on Windows, a disk image on macOS."""

import argparse
import sys
import tempfile
from pathlib import Path

import linux
import macos
import windows
from runtime import PROJECT, Order


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--torch", required=True, help="PyTorch's wheel or requirement; it decides the size")
    parser.add_argument("--fast", action="store_true", help="compress quickly instead of well")
    parser.add_argument("--out", type=Path, default=PROJECT / "dist", metavar="DIR")
    parser.add_argument(
        "--gnu-licences",
        type=Path,
        default=Path("/usr/share/common-licenses"),
        metavar="DIR",
        help="holds the texts GPL-3, LGPL-3 and LGPL-2.1, which some wheels lack (default: %(default)s)",
    )
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    system = {"linux": linux, "win32": windows, "darwin": macos}[sys.platform]
    with tempfile.TemporaryDirectory() as scratch:
        print(
            system.build(Order(Path(scratch), options.out.resolve(), options.torch, options.gnu_licences, options.fast))
        )


if __name__ == "__main__":
    main()
