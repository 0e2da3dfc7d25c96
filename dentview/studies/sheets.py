"""Finds a table in a spreadsheet's text, under whatever title and with whatever separator."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from dentview.domain.errors import DentviewError
from dentview.domain.patients import folded
from dentview.studies.statistics.basics import Array

MOST_BYTES = 100_000_000
HEADER_WITHIN_LINES = 50
_SEPARATORS = ",;\t| "
_NO_ANSWER = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "."}
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
_FAILED_FORMULA = re.compile(r"#(N/A|[A-Z/0]+[!?])")
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True, eq=False)
class Sheet:
    """Each column is its distinct texts, and for every row the index of its text."""

    name: str
    lines: Array
    columns: dict[str, tuple[list[str], Array]]
    separator: str

    def refuse(self, row: int, problem: str) -> DentviewError:
        return DentviewError(f"{self.name}, line {self.lines[row]}: {problem}.")

    def refuse_text(self, column: str, index: int, problem: str) -> DentviewError:
        texts, codes = self.columns[column]
        quoted = f' "{texts[index][:40]}"' if texts[index] else ""
        return self.refuse(int((codes == index).argmax()), f"the {column}{quoted} {problem}")

    def names(self, column: str, may_be_empty: bool = False) -> tuple[list[str], Array]:
        """In order of first appearance and as first spelt; letter case and a full stop make no difference."""
        texts, codes = self.columns[column]
        if "" in texts and not may_be_empty:
            raise self.refuse_text(column, texts.index(""), "is empty")
        for index in (index for index, text in enumerate(texts) if _FAILED_FORMULA.fullmatch(text)):
            raise self.refuse_text(column, index, "is a formula's error, not a name")
        known: dict[str, tuple[int, str]] = {}
        merged = [known.setdefault(_spelling(text), (len(known), text))[0] for text in texts]
        return [text for _, text in known.values()], np.array(merged)[codes]

    def numbers(self, column: str) -> Array:
        """NaN where there is no answer."""
        texts, codes = self.columns[column]
        values = []
        for index, text in enumerate(text.lower().replace("\u2212", "-") for text in texts):
            if self.separator == "," and _THOUSANDS_OR_DECIMALS.fullmatch(text):
                raise self.refuse_text(column, index, "may have decimals or thousands; write it with a point or none")
            value = float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else math.nan
            if text not in _NO_ANSWER and not abs(value) < 1e9:
                raise self.refuse_text(column, index, "is not a usable number; leave a missing answer empty")
            values.append(value)
        return np.asarray(np.array(values)[codes])


def _tidied(text: str) -> str:
    """Without spare spaces, or the apostrophe that keeps a spreadsheet from running a formula."""
    return re.sub(r"^'(?=[=+\-@\d])", "", " ".join(unicodedata.normalize("NFKC", text).replace("\0", "").split()))


def _spelling(name: str) -> str:
    return re.sub(r"^(\d+)[.,]0+$", r"\1", name.casefold()).removesuffix(".")


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    for cells in reader:
        yield reader.line_num, cells


def read_sheet(path: Path, layouts: Sequence[Sequence[str]], optional: str, encoding: str) -> Sheet:
    """The columns of whichever layout the file has."""
    if path.stat().st_size > MOST_BYTES:
        raise DentviewError(f"{path.name} is larger than the limit of {MOST_BYTES // 10**6} MB.")
    try:
        text = path.read_text(encoding)
        separator, line, header, layout = _find_header(path.name, text[:100_000], layouts, optional)
        return _read_rows(path.name, text, separator, line, header, layout)
    except (UnicodeError, LookupError) as error:
        advice = 'Save it as "CSV UTF-8", or name its encoding: under Encoding… in the window, or as --encoding cp1252'
        raise DentviewError(
            f"{path.name} is not text in the encoding {encoding.removesuffix('-sig')}. {advice}."
        ) from error
    except csv.Error as error:
        raise DentviewError(f"{path.name} is not a readable table: {error}. Is a quotation mark open?") from error


def _find_header(
    name: str, start: str, layouts: Sequence[Sequence[str]], optional: str
) -> tuple[str, int, list[str], list[str]]:
    nearest: list[str] | None = None
    for separator in _SEPARATORS:
        for line, cells in islice(_records(start, separator), HEADER_WITHIN_LINES):
            header = [folded(cell) for cell in cells]
            for layout in layouts:
                missing = [column for column in layout if column not in header and column != optional]
                if not missing:
                    return separator, line, header, [column for column in layout if column in header]
                if len(missing) <= 2 and len(missing) < len(nearest or layout):
                    nearest = missing
    problem = f"has no column named {' or '.join(nearest)}" if nearest else "has no header that dentview knows"
    raise DentviewError(f"{name} {problem}. The columns are {', or '.join(','.join(each) for each in layouts)}.")


def _read_rows(name: str, text: str, separator: str, header_line: int, header: list[str], layout: list[str]) -> Sheet:
    if doubled := [column for column in layout if header.count(column) > 1]:
        raise DentviewError(f"{name} has two columns named {doubled[0]}.")
    places, lines = [header.index(column) for column in layout], []
    columns: list[tuple[int, dict[str, int], list[int]]] = [(place, {}, []) for place in places]
    for line, cells in _records(text, separator):
        if line <= header_line:
            continue
        if "".join(cells[len(header) :]).strip():
            cause = "more cells than the header; a comma inside a number or name needs quotation marks"
            raise DentviewError(f"{name}, line {line}: there are {cause}.")
        cells += [""] * (len(header) - len(cells))
        is_header = cells[places[-1]].strip().lower() == layout[-1]  # repeated where files were joined
        if not is_header and any(cells[place].strip() for place in places):
            lines.append(line)
            for place, known, codes in columns:
                codes.append(known.setdefault(cells[place], len(known)))
    if not lines:
        raise DentviewError(f"{name} has a header but no rows.")
    coded = [([_tidied(text) for text in known], np.array(codes)) for _, known, codes in columns]
    return Sheet(name, np.array(lines), dict(zip(layout, coded, strict=True)), separator)
