"""The sizes beyond which a formula is refused, before it takes the time or the memory."""

from typing import Any

from numpy.typing import NDArray

from xl_linreg.errors import NUM, InputError

MOST_TERMS = 1_000
MOST_CELLS = 50_000_000
HIGHEST_DEGREE = 20
LONGEST_OPTIONS = 32_767
MOST_MODELS = 200
MOST_DRIVERS = 200
MOST_STEPS = 10_000
MOST_PERIODS = 5_000_000
MOST_AHEAD = 2_000


def check_terms(terms: int) -> None:
    if terms > MOST_TERMS:
        raise InputError(
            f"The model has more than the limit of {MOST_TERMS:,} terms, counting each category.",
            "Choose fewer columns with terms=, or merge small categories.",
            NUM,
        )


def check_cells(rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS:
        raise InputError(
            f"{rows:,} rows by {columns:,} columns is over the limit of {MOST_CELLS // 10**6} million cells.",
            "Use fewer rows, columns or categories.",
            NUM,
        )


def check_periods(periods: int) -> None:
    if periods > MOST_PERIODS:
        problem = f"The groups have {periods:,} periods in all, which is over the limit of {MOST_PERIODS:,}."
        raise InputError(problem, "Give fewer groups or less history, or use longer periods with per=.", NUM)


def check_ahead(steps: NDArray[Any]) -> NDArray[Any]:
    if steps.max(initial=0) > MOST_AHEAD:
        problem = f"{steps.max():,.0f} periods ahead is over the limit of {MOST_AHEAD:,}."
        raise InputError(problem, "Ask for nearer periods, or use longer ones with per=.", NUM)
    return steps


def check_degree(degree: int) -> int:
    if degree > HIGHEST_DEGREE:
        raise InputError(
            f"A power above {HIGHEST_DEGREE} is over the limit.", "Use a lower degree: 2 or 3 fits most curves.", NUM
        )
    return degree
