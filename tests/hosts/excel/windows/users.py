"""A Windows user with folders and a Python of their own, set up with no network."""

import importlib.metadata
import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

from tests.hosts.excel import com

PROBE = """
import os, xlwings, xl_linreg.dispatch

@xlwings.func
def process_id(): return float(os.getpid())

@xlwings.func
def location(): return xlwings.__file__

@xlwings.func
def die_in_next_call():
    xl_linreg.dispatch._evaluate = lambda *arguments: os.kill(os.getpid(), 9)
    return True
"""


def repack(name, folder):
    """Turn an installed package back into a wheel, so that pip can lay it out afresh."""
    package = importlib.metadata.distribution(name)
    stem = f"{name.replace('-', '_')}-{package.version}"
    path = folder / f"{stem}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for file in package.files:
            if file.name.startswith(("xlwings32-", "xlwings64-")):
                wheel.write(file.locate(), f"{stem}.data/data/{file.name}")
            elif file.parts[0] != ".." and file.suffix != ".pyc":
                wheel.write(file.locate(), str(file))
    return path


class User:
    def __init__(self, home):
        self.home, self.python, self.packages = home, sys.executable, None
        self.folders = {"APPDATA": str(home / "Roaming"), "TEMP": str(home / "Temp"), "TMP": str(home / "Temp")}
        for folder in self.folders.values():
            Path(folder).mkdir(parents=True, exist_ok=True)
        self.addin = home / "Roaming/Microsoft/Excel/XLSTART/xl-linreg.xlam"

    def use_venv(self, wheels):
        venv = self.home / "venv"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
        self.python = venv / "Scripts/python.exe"
        return self._install(venv / "Lib/site-packages", wheels)

    def use_pip_user(self, wheels):
        self.python = sys._base_executable
        packages = sysconfig.get_path("purelib", "nt_user", {"userbase": str(self.home / "Roaming/Python")})
        return self._install(Path(packages), ["--user", *wheels])

    def _install(self, packages, arguments):
        """Install the wheels, and borrow every other package from the Python that runs the tests."""
        self.packages = packages
        packages.mkdir(parents=True, exist_ok=True)
        (packages / "borrowed.pth").write_text(f"import site; site.addsitedir({sysconfig.get_path('purelib')!a})")
        (packages / "probe.py").write_text(PROBE)
        options = ["-q", "--no-index", "--no-deps", "--no-compile", "--ignore-installed", "--no-warn-script-location"]
        subprocess.run([self.python, "-m", "pip", "install", *options, *arguments], check=True)
        return self

    def run(self, *arguments, encoding="utf-8"):
        """Run the xl-linreg command with its output in a pipe."""
        return subprocess.run(
            [self.python, "-P", "-m", "xl_linreg", *arguments],
            env=os.environ | {"PYTHONIOENCODING": encoding},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding=encoding,
        )

    def write_addin(self):
        """As `install` does, without the wait for its checks."""
        finished = self.run("install", "excel", "--to", self.addin.parent)
        assert finished.returncode == 0, finished.stdout
        return self.addin


def probe(excel, question):
    """Ask the server that the add-in has started."""
    return com.activate(excel.dll.path, excel.starts[-1], com.FIND).call("probe", question, ())
