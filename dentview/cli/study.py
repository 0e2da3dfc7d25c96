"""dentview study"""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from dentview.cli.options import positive
from dentview.cli.progress import Problems
from dentview.domain.errors import DentviewError
from dentview.studies.options import Options


def _number(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ArgumentTypeError("must be a number")
    return value


def _share(text: str) -> float:
    if not 0 <= (value := float(text)) <= 1:
        raise ArgumentTypeError("must lie between 0 and 1")
    return value


def add_arguments(parser: ArgumentParser) -> None:
    actions, usual = parser.add_subparsers(dest="action", required=True), Options()
    analyze = actions.add_parser(
        "analyze",
        help="analyse a study's file, or a CSV file of scores or ratings",
        description="CSV columns: observer,group,image,method,score or reader,treatment,case,truth,rating.",
    )
    analyze.add_argument("file", type=Path, metavar="FILE")
    analyze.add_argument("--json", action="store_true", help="print JSON instead of tables")
    analyze.add_argument("--out", type=Path, metavar="DIR", help="write CSV tables, results.json and results.pdf there")
    analyze.add_argument(
        "--overlap", type=_share, default=usual.overlap, help="from which a mark hits a lesion (default: %(default)s)"
    )
    analyze.add_argument("--exchangeable", action="store_true", help="as GEE's working correlation, not independence")
    analyze.add_argument(
        "--threshold", type=_number, metavar="RATING", help="add sensitivity and specificity from it up"
    )
    analyze.add_argument(
        "--seed", type=positive, default=usual.seed, help="of a CSV file's resamples (default: %(default)s)"
    )
    analyze.add_argument("--encoding", default=usual.encoding, help="of a CSV file (default: UTF-8)")
    merge = actions.add_parser("merge", help="take the answers of observers' copies into their study")
    merge.add_argument("study", type=Path, metavar="STUDY")
    merge.add_argument("copies", nargs="+", type=Path, metavar="COPY")


def run(options: Namespace) -> int:
    return _merge(options) if options.action == "merge" else _analyze(options)


def _analyze(options: Namespace) -> int:
    from dentview.services.studies.tables import text_lines
    from dentview.studies.analysis import analyse

    results = analyse(
        options.file, Options(options.overlap, options.exchangeable, options.threshold, options.seed, options.encoding)
    )
    if options.out:
        from dentview.ui.studies.export import export_results

        export_results(results, options.out, options.file)
    if options.json:
        print(results.as_json())
    else:
        print(f"The results are in {options.out}" if options.out else "\n".join(text_lines(results)))
    return 0


def _merge(options: Namespace) -> int:
    from dentview.studies.file import StudyFile
    from dentview.studies.travel import merge

    problems = Problems()
    with StudyFile(options.study) as study:
        for path in options.copies:
            try:
                print(f"Answers in {path.name}: {merge(study, path).caption}")
            except DentviewError as error:
                problems.report(error)
    return problems.exit_status
