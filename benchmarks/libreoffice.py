"""Recalculation in the real LibreOffice Calc, against its own functions: `python -m benchmarks.libreoffice`."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from openpyxl.utils import get_column_letter

from benchmarks import repeats
from benchmarks.timing import Race, race, seconds_and_answer
from tests.hosts.libreoffice import driver

random = np.random.default_rng()


def races() -> Iterator[Race]:
    if reason := driver.missing():
        print(f"Left out: {reason}.")
        return
    with _calc() as calc:
        yield _fit(calc, 100_000, 10, goal=1)
        yield _fit(calc, 1_000, 5, goal=None)
        yield _predictions(calc, 1_000)


def repeat_rows() -> Iterator[str]:
    if not driver.missing():
        with _calc() as calc, calc.open() as book:
            book.stop_calculating()
            yield from repeats.rows_for("LibreOffice", partial(_load, book))


@contextmanager
def _calc() -> Iterator[driver.Calc]:
    with tempfile.TemporaryDirectory() as folder:
        profile = driver.Profile(folder).with_extension()
        with driver.Calc(profile) as calc:
            yield calc


def _load(book: driver.Book, y: np.ndarray, x: np.ndarray) -> repeats.Fill:
    book.write("A1", np.column_stack([y, x]))
    x_end, case_end = (get_column_letter(before + x.shape[1]) for before in (1, 13))
    formula = f"=LINPREDICT($A$1:$A${len(y)};$B$1:${x_end}${len(y)};N1:{case_end}1;$M$1)"

    def fill(cases: np.ndarray, options: str) -> tuple[float, Any]:
        results = f"Z1:Z{len(cases)}"
        book.clear("Z1:Z1000")
        book.write("M1", [[repeats.REFUSED]])  # Calc works a formula out as it is typed
        book.write("N1", cases)
        book.enter(results, formula)
        book.write("M1", [[options]])
        return seconds_and_answer(book.recalculate)[0], book.read(results)

    return fill


def _sample(rows: int, predictors: int) -> Any:
    """y, then the predictors."""
    x = random.normal(5, 2, (rows, predictors))
    return np.column_stack([3 + x @ random.uniform(1, 2, predictors) + random.normal(size=rows), x])


def _race(work: str, peer: str, goal: float | None, books: Any, results: str, make_rows: Any, rounds: int) -> Race:
    """Each side has a workbook of its own, because a forced recalculation covers the whole of one."""
    for book in books:
        book.stop_calculating()  # or new data would be fitted as it is written, and that fit used again when timed

    def refill() -> None:
        rows = make_rows()
        for book in books:
            book.write("A1", rows)

    def recalculate(side: int) -> Any:
        books[side].recalculate()
        return np.ravel(books[side].read(results))

    return race(work, peer, goal, refill, lambda _: recalculate(0), lambda _: recalculate(1), rounds)


def _fit(calc: driver.Calc, rows: int, predictors: int, goal: float | None) -> Race:
    data = f"A1:A{rows};B1:{get_column_letter(1 + predictors)}{rows}"
    with calc.open() as ours, calc.open() as theirs:
        ours.enter_array(f"M1:T{predictors + 2}", f"=LINFIT({data})")
        ours.enter(f"Z1:Z{predictors + 1}", "=N2")
        last = get_column_letter(13 + predictors)
        theirs.enter_array(f"M1:{last}5", f"=LINEST({data};1;1)")
        theirs.enter(f"Z1:Z{predictors + 1}", f"=INDEX($M$1:${last}$1;1;{predictors + 2}-ROW())")
        work = f"recalculating LINFIT in LibreOffice, {rows:,} × {predictors}"
        return _race(
            work, "its own LINEST", goal, (ours, theirs), f"Z1:Z{predictors + 1}", lambda: _sample(rows, predictors), 3
        )


def _predictions(calc: driver.Calc, cells: int) -> Race:
    results = f"D1:D{cells}"
    with calc.open() as ours, calc.open() as theirs:
        for book, function in ((ours, "LINPREDICT"), (theirs, "TREND")):
            book.enter(results, f"={function}($A$1:$A$12;$B$1:$B$12;B1)")
        work = f"recalculating {cells:,} separate LINPREDICT cells in LibreOffice, 12 × 1"
        return _race(work, "its own TREND", None, (ours, theirs), results, lambda: _sample(cells, 1), 7)


if __name__ == "__main__":
    for result in races():
        print(result, flush=True)
