"""What doctor asks of Windows itself."""

import sys
from functools import partial

import pytest

from tests.hosts.excel.automation import Automated
from xl_linreg.hosts.excel import installation, office, trial

pytestmark = pytest.mark.application


@pytest.fixture
def user(new_user, monkeypatch):
    monkeypatch.setattr(installation, "is_present", lambda: True)
    user = new_user()
    user.write_addin()
    return user


def test_the_registry_is_read():
    key = r"Software\Microsoft\Windows NT\CurrentVersion"
    assert office.registry_values(key, "CurrentBuildNumber") == [str(sys.getwindowsversion().build)]
    assert office.registry_values(key, "No such value") == []


def test_the_trials_pass_over_real_com_and_close_their_excel(user, open_excel, monkeypatch):
    excel = open_excel(user.addin)
    monkeypatch.setattr("win32com.client.DispatchEx", lambda name: Automated(excel.app.application))
    monkeypatch.setattr(trial, "trials", partial(trial.trials, rows=40))
    checks = list(trial.try_excel())
    assert [check.passed for check in checks] == [True] * 11, checks
    assert excel.app.workbooks() == []


def test_an_excel_that_will_not_start_is_reported(user, monkeypatch):
    from win32com.client import DispatchEx

    monkeypatch.setattr("win32com.client.DispatchEx", lambda name: DispatchEx("XlLinreg.NoSuchApplication"))
    [check] = trial.try_excel()
    assert not check.passed
    assert check.finding.startswith("Excel did not start")
