"""Results as CSV files, JSON and plain text."""

from collections.abc import Iterator
from pathlib import Path

from dentview.exchange.spreadsheets import csv_rows
from dentview.studies.results import Results

MOST_PRINTED_ROWS = 400


def write_tables(results: Results, folder: Path) -> None:
    (folder / "results.json").write_text(results.as_json(), "utf-8")
    with csv_rows(folder / "statements.csv", ["statement"]) as add_row:
        for statement in results.statements:
            add_row({"statement": statement})
    for table in results.tables:
        with csv_rows(folder / f"{table.key}.csv", table.columns) as add_row:
            for row in table.rows:
                add_row(row)


def text_lines(results: Results) -> Iterator[str]:
    yield from (results.title, *results.statements)
    for table in (table for table in results.tables if not table.detail):
        rows = [table.header, *table.cells(MOST_PRINTED_ROWS)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        yield from ("", table.title)
        yield from ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        yield from filter(None, [table.footnote(MOST_PRINTED_ROWS)])
