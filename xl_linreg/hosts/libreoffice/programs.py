"""LibreOffice's two programs: where they are, and how to run them."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from xl_linreg.errors import InputError

GET_LIBREOFFICE = "Install LibreOffice 25.2 or later, with Calc and its Python support."
GET_PYTHON_SUPPORT = "Install it: the package is python3-uno on Debian and Ubuntu, and libreoffice-pyuno on Fedora."
_TIMEOUT_SECONDS = 180


def folder() -> Path | None:
    """The folder that holds soffice and unopkg. Only on Linux does an installation put them on the PATH."""
    usual = {
        "win32": [str(Path(os.environ.get("PROGRAMFILES", "C:/Program Files"), "LibreOffice", "program"))],
        "darwin": ["/Applications/LibreOffice.app/Contents/MacOS"],
    }
    found = shutil.which("soffice", path=os.pathsep.join([*os.get_exec_path(), *usual.get(sys.platform, [])]))
    return Path(found).resolve().parent if found else None


def has_python_support() -> bool:
    return any(_home().parent.glob("*/pythonloader.py"))  # beside the programs, or in Resources on macOS


def soffice(*arguments: str) -> list[str]:
    return [_program("soffice"), "--headless", "--norestore", *arguments]


def unopkg(action: str, *arguments: str) -> list[str]:
    """unopkg lets root manage only the extensions that all users share."""
    is_root = sys.platform != "win32" and os.geteuid() == 0
    return [_program("unopkg"), action, *(["--shared"] if is_root else []), *arguments]


def desktop_environment() -> dict[str, str]:
    """As if started from the desktop: on Linux, LibreOffice's Python adopts the first python3 on the PATH."""
    system_first = {"PATH": os.pathsep.join(["/usr/bin", *os.get_exec_path()])} if sys.platform == "linux" else {}
    return {**os.environ, **system_first}


def run(command: list[str], environment: Mapping[str, str] | None = None) -> str:
    """Run one of the commands above, and give what it printed."""
    name = Path(command[0]).stem
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment or desktop_environment(),
            timeout=_TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise InputError(f"LibreOffice's {name} did not finish.", "Close LibreOffice and try again.") from error
    except OSError as error:
        raise InputError(f"{command[0]} did not start ({error.strerror}).", GET_LIBREOFFICE) from error
    if done.returncode:
        raise InputError(
            f"LibreOffice's {name} failed: {' '.join(_text(done.stderr + done.stdout).split())}",
            "Close LibreOffice and try again.",
        )
    return _text(done.stdout)


def version() -> tuple[int, ...]:
    printed = run(soffice("--version"))
    found = re.search(r"(\d+)\.(\d+)", printed)
    if found is None:
        raise InputError(f'LibreOffice gave its version as "{printed.strip()}".', GET_LIBREOFFICE)
    return tuple(map(int, found.groups()))


def _home() -> Path:
    home = folder()
    if home is None:
        raise InputError("LibreOffice was not found.", f"{GET_LIBREOFFICE} If you have it, put soffice on the PATH.")
    return home


def _program(name: str) -> str:
    return str(_home() / (f"{name}.com" if sys.platform == "win32" else name))  # the .exe prints nothing


def _text(output: bytes) -> str:
    return output.decode("utf-16-le" if b"\0" in output else "utf-8", "replace")  # unopkg writes UTF-16 on Windows
