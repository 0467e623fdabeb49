"""The two ways to say that something is wrong: a value in a cell, and an exception with a reason."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CellError:
    """A spreadsheet error value, such as `CellError("#N/A")`."""

    code: str

    def __str__(self) -> str:
        return self.code


NA = CellError("#N/A")
NUM = CellError("#NUM!")
REF = CellError("#REF!")
VALUE = CellError("#VALUE!")
ERROR_CODES = ("#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NAME?", "#NULL!", "#SPILL!", "#CALC!")


class InputError(ValueError):
    """Input that the user can mend: where and what is wrong, what to do next, and the error that a cell shows."""

    def __init__(self, problem: str, fix: str, error: CellError = VALUE) -> None:
        super().__init__(problem, fix, error)
        self.problem = problem
        self.fix = fix
        self.error = error

    def __str__(self) -> str:
        return f"{self.problem} {self.fix}"
