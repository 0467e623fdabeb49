"""The process that xlwings' DLL starts for Excel."""

import atexit
import importlib
import sys

import xl_linreg
from xl_linreg.hosts.process import hold_to_one_thread

# xlwings imports each of these if it is installed. No worksheet function needs them, and they are most of the wait.
_OPTIONAL_FOR_XLWINGS = ("pandas", "polars", "matplotlib", "plotly", "PIL", "jinja2")


def serve(class_id: str, package_version: str, xlwings_version: str) -> None:
    """Answer Excel until it closes. With no class id, only start up, so that `doctor` can see what goes wrong."""
    hold_to_one_thread()
    hidden = [name for name in _OPTIONAL_FOR_XLWINGS if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None makes an import fail
    xlwings = importlib.import_module("xlwings")
    for name in hidden:
        del sys.modules[name]
    # On exit xlwings kills every Excel that has no window, which may be one that is starting or doing other work.
    atexit.unregister(importlib.import_module("xlwings._xlwindows").cleanup)

    if (xl_linreg.__version__, xlwings.__version__) != (package_version, xlwings_version):
        sys.exit(
            f"The add-in was built for xl-linreg {package_version} and xlwings {xlwings_version}, "
            f"but this Python has {xl_linreg.__version__} and {xlwings.__version__}."
        )
    importlib.import_module("xl_linreg.hosts.excel.services")
    if class_id:
        xlwings.serve(class_id)
