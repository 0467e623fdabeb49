"""Checks each step from Excel to Python, as far as can be done without starting Excel."""

import ctypes
import importlib.metadata
import math
import subprocess
import sys
import sysconfig
import zipfile
from collections.abc import Iterator

from pyopenvba import ExcelFile
from pyopenvba.exceptions import PyOpenVBAError

from xl_linreg.errors import InputError
from xl_linreg.hosts.checks import Check
from xl_linreg.hosts.excel import installation, macros, office
from xl_linreg.hosts.excel.launch import CLASS_ID, Launch, this_python

_TIMEOUT_SECONDS = 120
_START, _STOP = 1, -1
_FROM_PYTHON_ORG = "Get the Python install manager from python.org, run py install 3-64, then install xl-linreg again."
_ASK_FOR_HELP = "Ask your IT department; docs/excel.md says what the add-in needs."


def diagnose() -> Iterator[Check]:
    """A step that needs a broken one is not tried."""
    for check in _steps_below_excel():
        yield check
        if not check.passed:
            break
    if sys.platform == "win32":
        yield excel()
        yield security_settings()


def _steps_below_excel() -> Iterator[Check]:
    yield python(sysconfig.get_platform(), sys.base_prefix)
    try:
        launch = this_python()
    except InputError as error:
        yield Check("Python's folder", False, error.problem, error.fix)
        return
    for check in (_xlwings, _start_up, _addin, _call):
        yield check(launch)


def python(platform: str, home: str) -> Check:
    if not platform.startswith("win"):
        return Check("Python", False, "The Excel add-in works only on Windows.", "Use LibreOffice, or xl-linreg calc.")
    if platform != "win-amd64":
        return Check("Python", False, f"It is built for {platform}, and xlwings' DLL is not.", _FROM_PYTHON_ORG)
    if _is_from_store(home):
        finding = "It is from the Microsoft Store, which hides the files that it writes from Excel."
        return Check("Python", False, finding, _FROM_PYTHON_ORG)
    return Check("Python", True, f"{sys.version.split()[0]} at {sys.executable}")


def excel() -> Check:
    program = office.excel_program()
    if program is None:
        return Check("Excel", False, "Excel was not found on this PC.", "Install Excel 2016 or later for Windows.")
    if _is_from_store(program):
        finding = "It is from the Microsoft Store, and that edition cannot reach Python."
        return Check("Excel", False, finding, "Uninstall it, and install Office from your Microsoft account's page.")
    return Check("Excel", True, program)


def security_settings() -> Check:
    if blocking := office.blocking_settings():
        fix = f"Look in File > Options > Trust Center. If the setting is locked: {_ASK_FOR_HELP}"
        return Check("Security settings", False, f"In Excel, {' and '.join(blocking)}.", fix)
    return Check("Security settings", True, "None found that blocks add-ins.")


def _is_from_store(path: str) -> bool:
    return "\\windowsapps\\" in path.lower()


def _xlwings(launch: Launch) -> Check:
    wanted, found = launch.xlwings_version, importlib.metadata.version("xlwings")
    fix = f"Run: python -m pip install --force-reinstall xlwings=={wanted}\nWith uv, install again with --reinstall."
    if found != wanted:
        return Check("xlwings", False, f"Version {found} is installed, and the add-in needs {wanted}.", fix)
    if not launch.dll.is_file():
        return Check("xlwings", False, f"{launch.dll} is missing; a virus scanner may have taken it.", fix)
    return Check("xlwings", True, str(launch.dll))


def _start_up(launch: Launch) -> Check:
    """Run the add-in's own command with its output caught, which the DLL throws away."""
    try:
        finished = subprocess.run(
            launch.command.replace(CLASS_ID, ""),
            input="",
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return Check("Start-up", False, f"{launch.python} did not run: {error}", _ASK_FOR_HELP)
    if finished.returncode:
        fix = "Install xl-linreg again, with --force-reinstall (pip) or --reinstall (uv), then run: xl-linreg install"
        return Check("Start-up", False, f"Python stopped with this message:\n{finished.stderr.strip()}", fix)
    return Check("Start-up", True, "Python loads the functions.")


def _addin(launch: Launch) -> Check:
    path = installation.installed_addin()
    fix = "Close Excel, then run: xl-linreg install"
    if path is None:
        return Check("Add-in", False, f"{installation.ADDIN_FILE} is not in Excel's XLSTART folder.", fix)
    try:
        with ExcelFile(path) as book:
            installed = book.vba_modules()
    except (OSError, zipfile.BadZipFile, PyOpenVBAError) as error:
        return Check("Add-in", False, f"{path} cannot be read: {error}", fix)
    if not all(installed.get(name, "").endswith(source) for name, source in macros.modules(launch).items()):
        return Check("Add-in", False, f"{path} was built for another version, or for another Python.", fix)
    return Check("Add-in", True, str(path))


def _call(launch: Launch) -> Check:
    """Start the server and call it, as the add-in's VBA does."""
    import pythoncom
    from win32com.client import Dispatch

    name, advice = "Call through the DLL", f"Security software may be blocking it. {_ASK_FOR_HELP}"
    command = launch.command.encode("mbcs", "replace")
    variant = (ctypes.c_void_p * 3)()  # its second word gets the address of the server, or of a message
    try:
        activate = ctypes.CDLL(str(launch.dll)).XLPyDLLActivateAuto
        if activate(variant, command, _START):
            return Check(name, False, ctypes.wstring_at(variant[1]) if variant[1] else "It gave no reason.", advice)
        server = Dispatch(pythoncom.ObjectFromAddress(variant[1], pythoncom.IID_IDispatch))
        # By hand: Sxy = 3, Sxx = 2 and Syy = 14/3, so R² = 27/28.
        y, x = [[1.0], [2.0], [4.0]], [[1.0], [2.0], [3.0]]
        answer = server.CallUDF("xl_linreg.hosts.excel.services", "calculate", ("RSQUARED", (y, x), (False,)))
        activate(variant, command, _STOP)
    except (OSError, pythoncom.com_error) as error:
        return Check(name, False, str(error), advice)
    if not (isinstance(answer, float) and math.isclose(answer, 27 / 28)):
        return Check(name, False, f"RSQUARED gave {answer!r} where 27/28 is right.", "Please report this.")
    return Check(name, True, "RSQUARED gave the right answer.")
