"""Checks of each step from a cell in Calc to Python, in order, as far as the first that is broken."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from pathlib import Path

from xl_linreg.errors import InputError
from xl_linreg.hosts.checks import Check
from xl_linreg.hosts.libreoffice import installation, package, programs
from xl_linreg.hosts.libreoffice.extension.connection import INSTALL_AGAIN, Connection, WorkerError

# A repair costs 25 plus 80 an hour, so one of ten hours costs 825.
_HOURS, _COSTS, _NEW_HOURS, _QUOTE = (1.0, 2.0, 3.0), (105.0, 185.0, 265.0), 10.0, 825


def diagnose() -> Iterator[Check]:
    checks: dict[str, Callable[[], str]] = {
        "Application": installation.check_application,
        "Extension": _check_extension,
        "Python": _check_worker,
        "Formula": _check_formula,
    }
    for name, check in checks.items():
        try:
            finding = check()
        except InputError as error:
            yield Check(name, False, error.problem, error.fix)
            return
        yield Check(name, True, finding)


def _check_extension() -> str:
    found = installation.installed_version()
    if found is None:
        raise InputError("It is not installed.", INSTALL_AGAIN)
    if found != package.version():
        raise InputError("It was installed from another Python, or by another version of xl-linreg.", INSTALL_AGAIN)
    return f"Version {found}"


def _check_worker() -> str:
    mend = "Install xl-linreg in that Python again."
    with closing(Connection(package.WORKER_COMMAND, package.TIMEOUT_SECONDS)) as connection:
        try:
            answer = connection.ask(("LINPREDICT", [(_COSTS,), (_HOURS,), _NEW_HOURS], (1899, 12, 30), {}))[0]
        except WorkerError as error:
            raise InputError(error.problem, mend) from error
    if not abs(answer[0] - _QUOTE) < 1e-9:
        raise InputError(f"{package.WORKER_COMMAND[0]} gave {answer} where {_QUOTE} is right.", mend)
    return f"{package.WORKER_COMMAND[0]} starts and answers."


def _check_formula() -> str:
    desktop = programs.desktop_environment()
    shown = _calculated_by_calc(desktop)
    if shown != str(_QUOTE):
        raise InputError(
            f"Calc gave {shown} for a LINPREDICT whose answer is {_QUOTE}.",
            "Close every LibreOffice window, check that Calc is installed and that xl-linreg is enabled under "
            "Tools > Extensions, and run xl-linreg doctor again.",
        )
    python = shutil.which("python3")
    if python != shutil.which("python3", path=desktop["PATH"]) and _calculated_by_calc(os.environ) != shown:
        return (
            "Calc calculated LINPREDICT correctly, but start it from the desktop.\n"
            f"From this terminal it mistakes {python} for its own Python, and cannot load the functions."
        )
    return "Calc calculated LINPREDICT correctly."


def _calculated_by_calc(environment: Mapping[str, str]) -> str:
    """Have Calc itself, with this user's profile, calculate a workbook."""
    import openpyxl

    book = openpyxl.Workbook()
    book.create_sheet("Jobs").append([*_COSTS, *_HOURS, _NEW_HOURS])
    book.worksheets[0]["A1"] = "=ROUND(LINPREDICT(Jobs!A1:C1,Jobs!D1:F1,Jobs!G1),6)"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        source = Path(folder, "trial.xlsx")
        book.save(source)
        programs.run(programs.soffice("--convert-to", "csv", "--outdir", folder, str(source)), environment)
        result = source.with_suffix(".csv")
        return result.read_text(errors="replace").strip() if result.exists() else "nothing"
