"""The third-party parts of the site, fetched with npm and pip at the versions and checksums in pins/."""

import shutil
import subprocess
import sys
from pathlib import Path

from xl_linreg.errors import InputError

_PINS = Path(__file__).with_name("pins")
PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json", "python_stdlib.zip")
_PYODIDE_PLATFORM = ("--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14")
_LINES_OF_FAILURE = 8


def install_packages(work: Path) -> None:
    """Put Pyodide, stdlib and esbuild in work/node_modules. No package's install script is run."""
    npm = _program("npm")
    for name in ("package.json", "package-lock.json"):
        shutil.copyfile(_PINS / name, work / name)
    _run(
        [npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"],
        work,
        "npm could not fetch Pyodide and the other JavaScript packages",
        "Check that npm can reach its registry, and that Node.js is version 18 or later.",
    )


def pyodide_files(work: Path) -> list[Path]:
    return [work / "node_modules" / "pyodide" / name for name in PYODIDE_FILES]


def download_wheels(work: Path) -> dict[str, Path]:
    """By the name of each package."""
    pip = [sys.executable, "-m", "pip", "download", "--disable-pip-version-check", "--no-deps", "--only-binary=:all:"]
    _run(
        [*pip, *_PYODIDE_PLATFORM, "--requirement", str(_PINS / "requirements.txt"), "--dest", "."],
        work,
        "pip could not fetch numpy and holidays for the browser",
        "Check that this Python has pip, and that pip can reach its index.",
    )
    return {wheel.name.partition("-")[0]: wheel for wheel in sorted(work.glob("*.whl"))}


def bundle(work: Path, script: str, destination: Path, module_format: str) -> None:
    """Join a script in `work` and all that it imports into one file."""
    # esbuild's JavaScript interface, because its command is a script on some systems and a program on others.
    program = """const [script, outfile, format] = process.argv.slice(1);
        require("esbuild").buildSync({entryPoints: [script], outfile, format, bundle: true, legalComments: "none"})"""
    _run(
        [_program("node"), "--eval", program, script, str(destination), module_format],
        work,
        f"esbuild could not bundle {script}",
        "Check that Node.js is version 18 or later.",
    )


def _program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise InputError(
            f"Building the web add-in needs {name}, which was not found.",
            "Install Node.js 18 or later from nodejs.org, which includes npm. The add-in's users need neither.",
        )
    return path


def _run(command: list[str], work: Path, problem: str, fix: str) -> None:
    finished = subprocess.run(
        command, cwd=work, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )
    if finished.returncode:
        last_words = "\n".join(finished.stderr.strip().splitlines()[-_LINES_OF_FAILURE:])
        raise InputError(f"{problem}:\n{last_words}\n", fix)
