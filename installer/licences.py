"""Copies the licence of everything that is bundled into one folder, with a list of it all."""

import json
import re
import shutil
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

_LICENCE_FILE = re.compile(r"licen[sc]e|copying|notice|patents|\.spdx$", re.IGNORECASE)
_GNU_TEXTS = ("GPL-3", "LGPL-3", "LGPL-2.1")
_INTRODUCTION = """\
dentview is under the MIT licence. It comes with the software below, unchanged but for parts that were left out.
Each has a folder beside this file with the licence texts that its makers ship, and gnu/ has the GNU licences.

Qt and PySide6 are used under the LGPL, version 3. They, and the other libraries under the LGPL, are separate files
that are linked dynamically, and you may replace them with your own builds. The sources of Qt and PySide6 are at
https://download.qt.io, and those of the others are at the address of the package that holds them.

"""


def gather_licences(root: Path, packages: Path, gnu_licences: Path) -> None:
    target = root / "licences"
    (target / "gnu").mkdir(parents=True)
    for name in _GNU_TEXTS:
        shutil.copy(gnu_licences / name, target / "gnu")
    for exception in root.glob("share/licenses/gcc-libs/*"):
        shutil.copy(exception, target / "gnu")
    lines = sorted({*_of_python(root, target), *_of_wheels(packages, target)}, key=str.casefold)
    (target / "README").write_text(_INTRODUCTION + "\n".join(lines) + "\n", "utf-8")


def _of_python(root: Path, target: Path) -> Iterator[str]:
    for record in root.glob("conda-meta/*.json"):
        package = json.loads(record.read_text("utf-8"))
        if (texts := Path(package["extracted_package_dir"], "info/licenses")).is_dir():
            shutil.copytree(texts, target / package["name"], dirs_exist_ok=True)
        yield f"{package['name']} {package['version']}: {package['license']}, https://conda-forge.org"


def _of_wheels(packages: Path, target: Path) -> Iterator[str]:
    for wheel in metadata.distributions(path=[str(packages)]):
        if wheel.name == "dentview":
            continue
        about = wheel.metadata
        for file in wheel.files or ():
            is_text = _LICENCE_FILE.search(file.as_posix()) and file.suffix not in (".py", ".pyc")
            if is_text and ".." not in file.parts and (packages / file).is_file():
                (target / wheel.name / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(packages / file, target / wheel.name / file)
        classes = (text.split(" :: ")[-1] for text in about.get_all("Classifier", []) if text.startswith("License"))
        licence = about.get("License-Expression") or ", ".join(classes) or about.get("License", "see its folder")
        yield f"{wheel.name} {wheel.version}: {licence.splitlines()[0]}, https://pypi.org/project/{wheel.name}"
