"""The class summary and the A/N audit as CSV and PDF."""

from collections.abc import Sequence
from pathlib import Path

from dentview.exchange.documents import Pages
from dentview.exchange.spreadsheets import csv_rows
from dentview.services.coaching import Exercise, audit_row, class_summary
from dentview.services.rendering import ensure_qt
from dentview.workspace.database import storage_errors


def write_class_report(done: Sequence[Exercise], pdf: Path) -> None:
    """Writes the PDF, and beside it a CSV for each of its two tables."""
    ensure_qt()
    pages = Pages("Positioning audit")
    pages.note("A is diagnostically acceptable and N is not. An instructor's ruling outranks the program's verdict.")
    for name, rows in (("summary", class_summary(done)), ("audit", [audit_row(each) for each in done])):
        with storage_errors(), csv_rows(pdf.with_name(f"{pdf.stem} {name}.csv"), list(rows[0])) as add_row:
            for row in rows:
                add_row(row)
        pages.heading(name.capitalize())
        pages.table((list(row.values()) for row in rows), list(rows[0]))
    pages.write_pdf(pdf)
