"""Reading a CSV file. Its cells stay text, apart from blanks, errors and columns of plain numbers."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from xl_linreg.errors import ERROR_CODES, CellError, InputError
from xl_linreg.inputs.layout.tables import find_heading, table_span
from xl_linreg.inputs.values.conversion import Notation, shared_notation
from xl_linreg.inputs.values.text_numbers import read_numbers
from xl_linreg.wording import match_key
from xl_linreg.workbooks.data_file.rows import FileRows
from xl_linreg.workbooks.reading.package import reading

_SAMPLE_ROWS, _START_OF_THE_FILE = 200, 100_000
_PLAIN_DIGITS = re.compile(r"[-0-9.eE+ ]*")
_MAY_BE_A_CODE = re.compile(r" 0[0-9]|[0-9]{16}|[eE+]")
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
_TYPED_WORDS: dict[str, object] = {"": None, **{code: CellError(code) for code in ERROR_CODES}}
_NAME_THE_ENCODING = (
    "Name its encoding with --encoding: cp1252 for a CSV saved by Excel in Western Europe or the Americas, "
    "utf-16 for Excel's Unicode Text."
)


def read_text(path: Path, y_heading: str, encoding: str | None) -> tuple[FileRows, Notation]:
    with reading(path):
        content = path.read_bytes()
    try:
        text = content.decode(encoding or "utf-8").removeprefix("\N{BYTE ORDER MARK}")
    except UnicodeError as error:
        raise InputError(f"{path} is not {encoding or 'UTF-8'} text.", _NAME_THE_ENCODING) from error
    except LookupError as error:
        raise InputError(f'There is no encoding called "{encoding}".', _NAME_THE_ENCODING) from error
    if "\0" in text:
        raise InputError(f"{path} is not {encoding or 'UTF-8'} text.", _NAME_THE_ENCODING)

    separator = _separator(text, y_heading)
    rows: FileRows = []
    try:
        rows.extend(_records(text, separator, strict=True))
    except csv.Error as error:
        raise InputError(
            f"Row {len(rows) + 1} of {path} has a quotation mark that is not closed where its cell ends.",
            'Close it, or write a quotation mark inside a cell as "".',
        ) from error
    width = max(map(len, rows), default=0)
    cells: FileRows = [row if len(row) == width else [*row, *[None] * (width - len(row))] for row in rows]
    found = find_heading(cells, y_heading, None)
    if found:
        _refuse_shifted_rows(rows, cells, y_heading, found[0], path, separator)
    top = found[0] + 1 if found else len(cells)
    columns = map(_typed, zip(*cells[top:]))
    some_rows = cells[top :: 1 + len(cells) // _SAMPLE_ROWS]
    notation = shared_notation(list(filter(None, set(column))) for column in zip(*some_rows))
    return [*(list(map(_TYPED_WORDS.get, row, row)) for row in cells[:top]), *map(list, zip(*columns))], notation


def _records(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)


def _separator(text: str, y_heading: str) -> str:
    """The start of the file nearly always tells, but the heading may lie far down."""
    for part in (text[:_START_OF_THE_FILE], text):
        evidence = {candidate: _evidence(part, candidate, y_heading) for candidate in _SEPARATORS}
        if any(has_heading for has_heading, _ in evidence.values()):
            break
    return max(_SEPARATORS, key=evidence.__getitem__)


def _evidence(text: str, separator: str, y_heading: str) -> tuple[bool, int]:
    """A separator is right if it sets y's heading apart, and likelier the more rows it cuts to one width from there."""
    wanted, records, has_heading, sample = match_key(y_heading), _records(text, separator), False, []
    with suppress(csv.Error):  # a wrong separator can make a cell too long
        for row in records:
            if has_heading := len(row) > 1 and wanted in match_key(" ".join(row)) and wanted in map(match_key, row):
                sample = [row, *islice(records, _SAMPLE_ROWS)]
                break
            if len(sample) < _SAMPLE_ROWS:
                sample.append(row)
    return has_heading, max(Counter(len(row) for row in sample if len(row) > 1).values(), default=0)


def _typed(column: Sequence[Any]) -> Sequence[object]:
    """Numbers such as 12 and -0.25 are most of a large file, and are converted here at a tenth of the general cost.

    Any column that holds something else, or could be read another way, stays text for the rules in `inputs`.
    """
    filled = list(filter(None, column))
    joined = " " + " ".join(filled)
    if _PLAIN_DIGITS.fullmatch(joined):
        needs_point = np.isnan(read_numbers(filled[:_SAMPLE_ROWS]).with_comma).any()  # 1.5 does, and 1.500 does not
        if needs_point if "." in joined else not _MAY_BE_A_CODE.search(joined):
            with suppress(ValueError):
                if len(filled) == len(column):
                    return list(map(float, column))
                return [float(cell) if cell else None for cell in column]
    return list(map(_TYPED_WORDS.get, column, column))


def _refuse_shifted_rows(rows: FileRows, cells: FileRows, y_heading: str, top: int, path: Path, separator: str) -> None:
    """An unquoted `1,200` in a comma-separated file would move every later value into the wrong column."""
    width = len(rows[top])
    if len(cells[top]) == width or (span := table_span(cells, y_heading)) is None:
        return
    body = rows[top + 1 : span.stop]
    # Some programs end every data row with a separator, but not the heading row.
    usual = Counter(len(row) for row in body if any(row)).most_common(1)
    longest = max(width, usual[0][0] if usual else 0)
    for number, row in enumerate(body, top + 2):
        if len(row) > width and (any(map(str.strip, row[width:])) or (len(row) > longest and any(row))):
            raise InputError(
                f"Row {number} of {path} has {len(row)} cells separated by {_SEPARATORS[separator]}, "
                f"but the heading row has {width}.",
                "Put quotation marks round any cell that holds the separator, or add the missing heading.",
            )
