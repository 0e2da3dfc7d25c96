"""Writes results into a folder: a CSV file for each table, results.json, and results.pdf with the plots."""

from pathlib import Path

from dentview.domain.errors import DentviewError
from dentview.domain.writing import filling
from dentview.exchange.documents import Pages
from dentview.services.rendering import ensure_qt
from dentview.services.studies.tables import MOST_PRINTED_ROWS, write_tables
from dentview.studies.results import Results
from dentview.ui.studies.plots import paint_plot

MOST_PRINTED_COLUMNS = 16
MOST_PRINTED_PLOTS = 60


def _pages(results: Results) -> Pages:
    pages = Pages(results.title)
    pages.bullets(results.statements)
    for table in (table for table in results.tables if not table.detail):
        pages.heading(table.title)
        header, rows = table.header, table.cells(MOST_PRINTED_ROWS)
        if note := table.footnote(MOST_PRINTED_ROWS):
            pages.note(note)
        if len(header) > MOST_PRINTED_COLUMNS:
            pages.note(f"The first {MOST_PRINTED_COLUMNS} columns; CSV and JSON have them all.")
        pages.table((cells[:MOST_PRINTED_COLUMNS] for cells in rows), header[:MOST_PRINTED_COLUMNS])
    pictures = [pages.picture(paint_plot(plot, 2), 330) for plot in results.plots[:MOST_PRINTED_PLOTS]]
    for first in range(0, len(pictures), 6):  # six fill a page
        pages.heading("Plots", new_page=True)
        if first == 0 and len(results.plots) > len(pictures):
            pages.note(f"The first {len(pictures)} of {len(results.plots)}; the window shows them all.")
        pages.table(
            (pictures[index : index + 2] for index in range(first, min(first + 6, len(pictures)), 2)), ruled=False
        )
    return pages


def export_results(results: Results, folder: Path, source: Path) -> None:
    """Earlier results are replaced only once the new ones are whole, and `source` never is."""
    ensure_qt()
    try:
        with filling(folder) as scratch:
            write_tables(results, scratch)
            _pages(results).write_pdf(scratch / "results.pdf")
            targets = (folder / path.name for path in scratch.iterdir())
            if any(target.exists() and target.samefile(source) for target in targets):
                raise DentviewError(f"The results would overwrite {source.name}. Choose another folder.")
    except OSError as error:
        raise DentviewError(f"The results cannot be written to {folder}: {str(error.strerror).lower()}.") from error
