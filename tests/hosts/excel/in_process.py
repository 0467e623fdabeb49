"""A stand-in for xlwings' DLL and for COM, which hands each call to xlwings' real `CallUDF` in this process."""

import atexit
import ctypes
import importlib
import sys
from array import array
from datetime import datetime
from functools import cache
from unittest import mock

from tests.hosts.excel import com

E_FAIL = 0x80004005 - 2**32
_PYWIN32 = """pythoncom pywintypes win32api win32con win32event win32gui win32process win32timezone win32com
win32com.client win32com.server win32com.server.dispatcher win32com.server.policy win32com.server.util""".split()  # noqa: SIM905


@cache
def xlwings_server():
    """Off Windows xlwings' decorators do nothing, so its Windows modules are loaded over a mock of pywin32."""
    xlwings = importlib.import_module("xlwings")
    if sys.platform != "win32":
        _load_windows_modules(xlwings)
    atexit.unregister(sys.modules["xlwings._xlwindows"].cleanup)  # it would kill any Excel that has no window
    return sys.modules["xlwings.com_server"].XLPython()


def _load_windows_modules(xlwings):
    pywin32 = mock.MagicMock()
    pywin32.pywintypes.TimeType = datetime
    pywin32.pythoncom.__file__ = "pythoncom.dll"
    pywin32.win32com.server.util.unwrap.side_effect = ValueError("not a Python object")
    for name in _PYWIN32:
        sys.modules[name] = pywin32
        for part in name.split("."):
            sys.modules[name] = getattr(sys.modules[name], part)
    with mock.patch.multiple(ctypes, create=True, oledll=mock.Mock(), windll=mock.Mock(), PyDLL=mock.Mock()):
        xlwings.engines.add(xlwings.Engine(impl=importlib.import_module("xlwings._xlwindows").engine))
        importlib.import_module("xlwings.com_server")
    for name in _PYWIN32:
        del sys.modules[name]
    xlwings.func, xlwings.arg, xlwings.ret = xlwings.udfs.xlfunc, xlwings.udfs.xlarg, xlwings.udfs.xlret


def _received(value):
    """As pywin32 hands it to Python."""
    if isinstance(value, tuple | list | array):
        return tuple(map(_received, value))
    return value.code if isinstance(value, com.ErrorValue) else value


def _returned(value):
    if isinstance(value, list):
        return [list(_returned(row)) for row in value] if isinstance(value[0], list) else tuple(map(_returned, value))
    assert type(value) in (float, str, bool), f"{value!r} would not survive COM"
    return value


class InProcessDll:
    """`start_faults` and `call_faults` are errors to raise, one for each start or call, before working again."""

    def __init__(self):
        self.exists = True
        self.running = set()
        self.start_faults = []
        self.call_faults = []

    def load(self, path):
        return self.exists

    def activate(self, library, command, mode):
        if mode == com.STOP:
            self.running.discard(command)
        elif mode == com.START:
            if self.start_faults:
                raise self.start_faults.pop(0)
            self.running.add(command)
        return self if command in self.running else None

    def call(self, module, function, arguments):
        if self.call_faults:
            raise self.call_faults.pop(0)
        try:
            reply = xlwings_server().CallUDF(module, function, _received(arguments))
        except Exception as error:
            raise com.ComError(E_FAIL, f"{type(error).__name__}: {error}") from error
        return _returned(reply)
