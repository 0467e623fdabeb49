import struct
from contextlib import closing

import pytest

from xl_linreg.hosts.libreoffice import package
from xl_linreg.hosts.libreoffice.extension.connection import Connection


def error_number(cell):
    return struct.unpack("<IHH", struct.pack("<d", cell))[0]


def test_the_real_worker_ignores_libreoffices_python_and_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "numpy.py").write_text("raise SystemExit('the wrong numpy')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONHOME", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with closing(Connection(package.WORKER_COMMAND, 120)) as link:
        costs, hours = ((105.0,), (185.0,), ("",), (345.0,)), ((1.0,), (2.0,), (3.0,), (4.0,))
        assert link.ask(("LINPREDICT", [costs, hours, 10.0], (1899, 12, 30), {})) == ((pytest.approx(25 + 80 * 10),),)
        [[error]] = link.ask(("RSQUARED", [costs, hours[:2]], (1899, 12, 30), {}))
    assert error_number(error) == 524  # #REF!, in LibreOffice's formula/errorcodes.hxx
