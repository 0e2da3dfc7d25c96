"""A set-up program made by Inno Setup. This recipe has never been run."""

from pathlib import Path

from runtime import ABOUT, HERE, Order, build_runtime, render_icon, run


def build(order: Order) -> Path:
    root = order.scratch / "dentview"
    build_runtime(order, root)
    render_icon(root, root / "dentview.ico")
    (root / "dentview.cmd").write_text('@"%~dp0python.exe" -I -B -m dentview %*\n')
    name = f"dentview-{ABOUT['version']}-setup"
    values = {"Version": ABOUT["version"], "Root": root, "Packing": "zip/1" if order.fast else "lzma2"}
    defines = (f"/D{key}={value}" for key, value in values.items())
    run("iscc", "/Q", f"/O{order.out}", f"/F{name}", *defines, HERE / "dentview.iss")
    return order.out / f"{name}.exe"
