"""xlwings' real DLL, and through it real COM and a real server process."""

import ctypes
from pathlib import Path

from tests.hosts.excel import com


class RealDll:
    def __init__(self):
        self.path = None
        self._started = set()

    def load(self, path):
        self.path = Path(path)
        return bool(ctypes.windll.kernel32.LoadLibraryW(path))

    def activate(self, library, command, mode):
        assert library == self.path.name, "VBA would look for a DLL that it has not loaded"
        self._started.add(command)
        return com.activate(self.path, command, mode)

    def stop(self):
        for command in self._started:
            com.activate(self.path, command, com.STOP)
