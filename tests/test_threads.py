"""Our own processes hold the maths library to one thread, before numpy loads it."""

import os
import subprocess
import sys

import pytest

SPY = """
import os, runpy, sys
sys.addaudithook(lambda event, details: event == "import" and details[0] == "numpy" and
    (print(os.environ.get("OMP_NUM_THREADS"), flush=True), os._exit(0)))
"""
COMMAND = 'sys.argv = ["", "calc", "none.xlsx"]; runpy.run_module("xl_linreg", run_name="__main__")'
WORKER = 'runpy.run_module("xl_linreg.hosts.libreoffice.worker", run_name="__main__")'
SERVER = 'from xl_linreg.hosts.excel.server import serve; serve("", "", "")'


@pytest.mark.parametrize(
    ("program", "users", "threads"),
    [
        (COMMAND, {}, "1"),
        (WORKER, {}, "1"),
        (SERVER, {}, "1"),
        (COMMAND, {"OMP_NUM_THREADS": "2"}, "2"),
        ("from xl_linreg import call", {}, "None"),
    ],
)
def test_threads_when_numpy_loads(program, users, threads):
    environment = {name: value for name, value in os.environ.items() if "THREADS" not in name} | users
    assert subprocess.check_output([sys.executable, "-c", SPY + program], env=environment, text=True).strip() == threads
