"""A folder with a Python of its own and dentview installed in it, which every installer wraps."""

import json
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

from licences import gather_licences

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parent
ABOUT = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
ICON = PROJECT / "dentview/resources/icons/dentview.svg"
PYTHON = "3.11"
# dentview uses none of these. The first two, and some of Qt's parts, are under the GPL.
_UNUSED_PACKAGES = ("readline", "ld_impl_linux-64", "tk", "ncurses", "pip", "wheel")
_UNUSED_QT = "*qml* *quick* *labs* *lottie* *designer* *uitools* *compositor* *virtualkeyboard* qtsql.* sqldrivers"
_UNUSED_QT_TOOLS = "assistant* linguist* lrelease* lupdate* libexec rcc* uic* include typesystems metatypes"
# highdicom asks for pyjpegls, whose wheel has no licence text. dentview reads JPEG-LS with imagecodecs.
_UNUSED_WHEELS = ("pip", "pip-*", "wheel", "wheel-*", "pyjpegls-*", "jpeg_ls", "_CharLS.*")
_UNUSED_FILES = ("torch/include", "torch/test", "pandas/tests", "scipy/**/tests", "statsmodels/**/tests")


@dataclass(frozen=True)
class Order:
    scratch: Path
    out: Path
    torch: str
    gnu_licences: Path
    fast: bool


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True)


def python_in(root: Path) -> Path:
    return root / ("python.exe" if sys.platform == "win32" else "bin/python3")


def build_wheel(folder: Path, *options: str) -> Path:
    """From a copy, since setuptools would pack whatever an earlier build has left in build/."""
    source = folder / "source"
    shutil.copytree(PROJECT / "dentview", source / "dentview", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(PROJECT / name, source)
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", *options, "--wheel-dir", folder, source)
    return next(folder.glob("dentview-*.whl"))


def build_runtime(order: Order, root: Path, installed_at: str | None = None) -> None:
    """Whole wheels are installed, so a module that is imported by name cannot be missed."""
    moved = ("--relocate-prefix", installed_at) if installed_at else ()
    channel = "--override-channels", "--channel", "conda-forge"
    run("micromamba", "create", "-qy", "--always-copy", "--prefix", root, *moved, *channel, f"python={PYTHON}", "pip")
    wheel = build_wheel(order.scratch)
    # The builder's pip does the work: the new Python looks for its certificates where it will be installed.
    pip = sys.executable, "-m", "pip", "--python", python_in(root)
    run(*pip, "install", "--quiet", "--no-compile", "--no-warn-script-location", order.torch, f"{wheel}[heic]")
    library = root / ("Lib" if sys.platform == "win32" else f"lib/python{PYTHON}")
    _prune(root, library / "site-packages")
    gather_licences(root, library / "site-packages", order.gnu_licences)
    _remove([root / "conda-meta"])
    # Byte-code that is never checked against its source, whose times a package manager may change.
    skipped = r"py312_|[/\\]tests?[/\\]|PySide6.scripts"  # samples and templates that are no Python of this version
    checking = "--invalidation-mode", "unchecked-hash"
    run(python_in(root), "-I", "-m", "compileall", "-qf", "-j0", *checking, "-x", skipped, "-s", root, library)
    run(python_in(root), "-I", "-B", HERE / "import_everything.py")


def _prune(root: Path, packages: Path) -> None:
    for record in list(root.glob("conda-meta/*.json")):
        package = json.loads(record.read_text("utf-8"))
        if package["name"] in _UNUSED_PACKAGES:
            _remove([record, *(root / name for name in package["files"])])
    patterns = f"{_UNUSED_QT} {_UNUSED_QT_TOOLS}".split()
    _remove([path for path in packages.glob("PySide6/**/*") if any(map(Path(path.name.lower()).match, patterns))])
    _remove([path for pattern in (*_UNUSED_WHEELS, *_UNUSED_FILES) for path in packages.glob(pattern)])
    # The scripts that pip made name the folder of this build.
    scripts = [path for path in root.glob("bin/*") if not path.name.startswith("python3")]
    _remove([*scripts, root / "Scripts", root / "include", root / "share/man", root / "share/info", root / "etc"])
    _remove([path for path in root.rglob("*") if path.is_symlink() and not path.exists()])


def _remove(paths: list[Path]) -> None:
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def render_icon(root: Path, target: Path) -> None:
    """In the format that the target's suffix names, with the bundled Qt."""
    script = "import sys; from PySide6.QtGui import QImageReader as R; from PySide6.QtCore import QSize as S;"
    script += "r = R(sys.argv[1]); r.setScaledSize(S(256, 256)); sys.exit(not r.read().save(sys.argv[2]))"
    run(python_in(root), "-I", "-c", script, ICON, target)
