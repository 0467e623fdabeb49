"""`doctor --excel`'s trials, with the simulator in Excel's place: on a sound chain and on a broken one."""

import tempfile

import pytest

from tests.hosts.excel.automation import Automated
from xl_linreg.hosts.excel import trial
from xl_linreg.workbooks.templates import write_template


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    path = tmp_path_factory.mktemp("example") / "repair_company.xlsx"
    write_template("repair_company", path)
    return path


@pytest.fixture(autouse=True)
def _examples_go_to_a_folder_of_their_own(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def run_trials(excel, addin, example):
    return list(trial.trials(Automated(excel.app.application), addin, example, rows=40))


@pytest.mark.slow
def test_every_trial_passes_on_a_sound_chain(excel, addin, example):
    checks = run_trials(excel, addin, example)
    assert [check for check in checks if not check.passed] == []
    assert len(checks) == 11


def test_every_formula_trial_fails_when_python_is_out_of_reach(excel, addin, example):
    excel.dll.exists = False
    assert [check.passed for check in run_trials(excel, addin, example)] == [True, True, *[False] * 9]


def test_nothing_more_is_tried_when_the_addin_does_not_load(excel, tmp_path, example):
    assert [check.passed for check in run_trials(excel, tmp_path / "other.xlam", example)] == [True, False]
