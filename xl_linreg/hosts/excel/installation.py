"""Where the add-in lives, and putting it there. Excel opens whatever is in XLSTART, and trusts it."""

import os
import sys
from pathlib import Path

from xl_linreg.errors import InputError
from xl_linreg.hosts.excel import office
from xl_linreg.workbooks.saving import replacing

ADDIN_FILE = "xl-linreg.xlam"
_CLOSE_EXCEL = "Close every Excel window, check that you may write to that folder, and try again."


def is_present() -> bool:
    return office.excel_program() is not None


def installed_addin() -> Path | None:
    """This user's add-in, if there is one."""
    if "APPDATA" not in os.environ:
        return None
    path = _startup_folder() / ADDIN_FILE
    return path if path.is_file() else None


def write(directory: Path) -> Path:
    """Build an add-in that starts this Python. If that fails, an older one stays whole."""
    from xl_linreg.hosts.excel import addin, launch

    content = addin.build(launch.this_python())
    path = directory / ADDIN_FILE
    with replacing(path, _CLOSE_EXCEL, make_folder=True) as draft:
        draft.write_bytes(content)
    return path


def install() -> Path:
    if sys.platform != "win32":
        raise InputError(
            "The Excel add-in works only on Windows.",
            "Here, use `xl-linreg install libreoffice`, or `xl-linreg calc` to calculate a workbook.",
        )
    return write(_startup_folder())


def uninstall() -> list[Path]:
    path = installed_addin()
    if path is None:
        return []
    try:
        path.unlink()
    except OSError as error:
        raise InputError(f"Could not remove {path}: {error.strerror}.", _CLOSE_EXCEL) from error
    return [path]


def _startup_folder() -> Path:
    return Path(os.environ["APPDATA"], "Microsoft", "Excel", "XLSTART")
