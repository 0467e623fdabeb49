"""Putting the extension into LibreOffice, and taking it out."""

import re
import tempfile
from pathlib import Path

from xl_linreg.errors import InputError
from xl_linreg.hosts.libreoffice import package, programs
from xl_linreg.workbooks.saving import replacing


def is_present() -> bool:
    return programs.folder() is not None


def write(directory: Path) -> Path:
    """Write the .oxt, which LibreOffice's Extension Manager installs. It starts the Python that is running now."""
    path = directory / package.FILE_NAME
    with replacing(path, "Choose another folder.", make_folder=True) as draft:
        draft.write_bytes(package.build())
    return path


def install() -> str:
    """Install the extension in place of any earlier one, and give its name. Root installs it for every user."""
    check_application()
    with tempfile.TemporaryDirectory() as folder:
        programs.run(programs.unopkg("add", "--force", str(write(Path(folder)))))
    if installed_version() is None:
        raise InputError("LibreOffice did not keep the extension.", "Close LibreOffice and try again.")
    return package.FILE_NAME


def uninstall() -> list[str]:
    if not (is_present() and installed_version()):
        return []
    programs.run(programs.unopkg("remove", package.IDENTIFIER))
    return [package.FILE_NAME]


def check_application() -> str:
    """LibreOffice's version, if it is one that can run the extension."""
    version = programs.version()
    named = f"LibreOffice {'.'.join(map(str, version))}"
    if version < package.OLDEST_LIBREOFFICE:
        raise InputError(f"{named} is too old.", programs.GET_LIBREOFFICE)
    if not programs.has_python_support():
        raise InputError(f"{named} is installed without its Python support.", programs.GET_PYTHON_SUPPORT)
    return named


def installed_version() -> str | None:
    entry = rf"Identifier: {re.escape(package.IDENTIFIER)}\s+Version: (\S+)"
    return found[1] if (found := re.search(entry, programs.run(programs.unopkg("list")))) else None
