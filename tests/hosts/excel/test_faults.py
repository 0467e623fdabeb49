"""What the add-in's VBA does about each fault that the DLL or COM can report."""

from datetime import datetime, timedelta

import pytest

from tests.hosts.excel import jobs
from tests.hosts.excel.com import ComError
from tests.hosts.excel.in_process import E_FAIL
from xl_linreg import CellError

EXITED = ComError(E_FAIL, "Python process exited before it was possible to create the interface object.")
UNAVAILABLE, CALL_FAILED = (ComError(code - 2**32, "") for code in (0x800706BA, 0x800706BE))
MIDNIGHT = datetime(2030, 1, 1)


@pytest.fixture(autouse=True)
def _jobs_and_no_dialog(excel):
    jobs.fill(excel).app.freeze_clock(MIDNIGHT - timedelta(seconds=10))
    yield
    assert excel.app.dialogs == []


def works(excel):
    return excel.enter(jobs.QUOTE) == [[jobs.cost_of(4.5)]]


def test_a_failed_start_is_remembered_for_thirty_seconds(excel):
    excel.dll.start_faults = [EXITED]
    assert jobs.failure(excel).startswith("Python did not start. Run xl-linreg doctor.")
    excel.app.freeze_clock(MIDNIGHT + timedelta(seconds=19))
    assert excel.enter(jobs.QUOTE) == [[CellError("#VALUE!")]]
    assert len(excel.starts) == 1
    excel.app.freeze_clock(MIDNIGHT + timedelta(seconds=20))
    assert works(excel)


def test_a_clock_that_is_put_back_does_not_lengthen_the_pause(excel):
    excel.dll.start_faults = [EXITED]
    jobs.failure(excel)
    excel.app.freeze_clock(MIDNIGHT - timedelta(hours=1))
    assert works(excel)


def test_a_missing_python_is_named(excel):
    excel.dll.start_faults = [ComError(E_FAIL, "Could not create Python process.\nError message: File not found.")]
    assert jobs.failure(excel).startswith("Python is missing or blocked")


def test_a_missing_dll_is_named(excel):
    excel.dll.exists = False
    assert "Run xl-linreg install again" in jobs.failure(excel)
    assert excel.starts == []


@pytest.mark.parametrize("fault", [UNAVAILABLE, ComError(462, "The remote server machine does not exist")])
def test_a_server_that_died_while_idle_is_replaced_under_a_new_command(excel, fault):
    assert works(excel)
    excel.dll.call_faults = [fault]
    assert works(excel)
    first, second = excel.starts
    assert first != second
    assert excel.dll.running == {second}


def test_a_call_is_sent_again_only_once(excel):
    excel.dll.call_faults = [UNAVAILABLE] * 9
    assert jobs.failure(excel).startswith("Python stopped")
    assert len(excel.starts) == 2


def test_a_call_that_was_cut_short_is_not_sent_again(excel):
    for _ in range(2):
        excel.dll.call_faults = [CALL_FAILED]
        assert jobs.failure(excel).startswith("Python stopped during this calculation")
        assert works(excel)


def test_a_server_that_keeps_dying_is_not_started_for_every_cell(excel):
    excel.dll.call_faults = [CALL_FAILED] * 9
    reasons = [jobs.failure(excel) for _ in range(5)]
    assert reasons[-1].startswith("Python keeps stopping")
    assert len(excel.starts) == 2


def test_a_python_exception_is_shown_cut_to_fit_and_the_server_is_kept(excel):
    excel.dll.call_faults = [ComError(E_FAIL, "ZeroDivisionError: " + "x" * 400)]
    assert "ZeroDivisionError" in jobs.failure(excel)
    assert works(excel)
    assert len(excel.starts) == 1
