"""dentview analyze"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from dentview.cli.options import add_models
from dentview.cli.progress import Problems, files_in, with_progress
from dentview.domain.errors import DentviewError
from dentview.services import batch
from dentview.services.locations import shipped_models


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="files or folders")
    parser.add_argument("--out", type=Path, metavar="DIR", required=True)
    parser.add_argument("--marks", type=Path, metavar="FILE.xml", help="measure these CVAT marks instead of detecting")
    add_models(parser)


def run(options: Namespace) -> int:
    files, problems = batch.with_distinct_names(files_in(options.paths)), Problems()
    if options.marks and options.marks.resolve() == (options.out / "annotations.xml").resolve():
        raise DentviewError("The results would overwrite the given marks. Choose another --out folder.")
    if options.marks:
        source, version = batch.given_marks(options.marks), None
    else:
        source, version = batch.detected_marks(options.models or shipped_models())
    count = batch.write_findings(
        options.out, batch.analyse_files(with_progress(files), source, problems.report), version
    )
    print(
        f"{count} {'image' if count == 1 else 'images'} analysed" + f"; the results are in {options.out}" * bool(count)
    )
    return problems.exit_status
