import zipfile
from pathlib import Path

PROJECT = Path(__file__).parents[2]


def test_a_wheel_holds_every_module_and_resource(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(PROJECT / "installer")
    from runtime import build_wheel

    with zipfile.ZipFile(build_wheel(tmp_path, "--no-build-isolation", "--no-index")) as wheel:
        packed = set(wheel.namelist())
    files = (path for path in (PROJECT / "dentview").rglob("*") if path.is_file() and path.suffix != ".pyc")
    wanted = {path.relative_to(PROJECT).as_posix() for path in files if not path.name.startswith(".")}
    assert "dentview/resources/models/radiograph.safetensors" in wanted
    assert {name for name in packed if ".dist-info/" not in name} == wanted
    assert any(name.endswith("licenses/LICENSE") for name in packed)
