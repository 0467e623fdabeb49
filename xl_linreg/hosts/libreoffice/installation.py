"""Putting the extension into LibreOffice, and taking it out."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from xl_linreg.errors import InputError
from xl_linreg.hosts.libreoffice import package, programs
from xl_linreg.workbooks.saving import replacing


@dataclass(frozen=True)
class Installed:
    path: Path
    version: str


def is_present() -> bool:
    return programs.folder() is not None


def write(directory: Path) -> Path:
    """Write the .oxt, which LibreOffice's Extension Manager installs. It starts the Python that is running now."""
    path = directory / package.FILE_NAME
    with replacing(path, "Choose another folder.", make_folder=True) as draft:
        draft.write_bytes(package.build())
    return path


def install() -> Path:
    """Install the extension in place of any earlier one, and say where it is. Root installs it for every user."""
    check_application()
    with tempfile.TemporaryDirectory() as folder:
        programs.run(programs.unopkg("add", "--force", str(write(Path(folder)))))
    found = installed()
    if found is None:
        raise InputError("LibreOffice did not keep the extension.", "Close LibreOffice and try again.")
    return found.path


def uninstall() -> list[Path]:
    found = installed() if is_present() else None
    if found is None:
        return []
    programs.run(programs.unopkg("remove", package.IDENTIFIER))
    return [found.path]


def check_application() -> str:
    """LibreOffice's version, if it is one that can run the extension."""
    version = programs.version()
    named = f"LibreOffice {'.'.join(map(str, version))}"
    if version < package.OLDEST_LIBREOFFICE:
        raise InputError(f"{named} is too old.", programs.GET_LIBREOFFICE)
    if not programs.has_python_support():
        raise InputError(f"{named} is installed without its Python support.", programs.GET_PYTHON_SUPPORT)
    return named


def installed() -> Installed | None:
    listing = programs.run(programs.unopkg("list"))
    entry = rf"Identifier: {re.escape(package.IDENTIFIER)}\s+Version: (\S+)\s+URL: \S+?/(uno_packages/\S+)"
    found = re.search(entry, listing)
    return Installed(programs.extension_store() / found[2], found[1]) if found else None
