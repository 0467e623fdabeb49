"""Work that is past a limit is refused before it is begun."""

import numpy as np
import pytest

from xl_linreg import call
from xl_linreg.errors import NUM
from xl_linreg.inputs import limits
from xl_linreg.inputs.terms.carryover import Carryover
from xl_linreg.model.work import Budget
from xl_linreg.problem import Problem
from xl_linreg.results import comparison


def begun(*arguments):
    pytest.fail("The work was begun.")


def test_drivers_that_would_take_too_long_to_rank_are_not_fitted(monkeypatch):
    monkeypatch.setattr(Problem, "fitted", begun)
    cells = np.random.default_rng(0).normal(size=(1010, 201))
    ((error, why),) = call("LINDRIVERS", cells[:, :1].tolist(), cells[:, 1:].tolist(), "degree=5")
    assert error == NUM
    assert "half a minute" in why


def test_too_many_carryovers_are_not_calculated(monkeypatch):
    monkeypatch.setattr(Carryover, "along", begun)
    monkeypatch.setattr(limits, "MOST_CELLS", 1000)
    y, x = np.random.default_rng(0).normal(size=(2, 100, 1)).tolist()
    terms = " + ".join(f"carryover(TV, {share / 100})" for share in range(1, 21))
    ((error, why),) = call("LINFIT", [["Sales"], *y], [["TV"], *x], f"terms={terms}")
    assert error == NUM
    assert "100 rows by 20 columns" in why


def test_the_folds_of_a_comparison_pay_for_the_numbers_that_they_find(monkeypatch):
    monkeypatch.setattr(comparison, "Budget", lambda: Budget(0.1))
    cells = np.random.default_rng(0).uniform(size=(30, 2)).tolist()
    arguments = [row[:1] for row in cells], [row[1:] for row in cells]
    assert call("LINCOMPARE", *arguments, "terms=kink(X1, 0.5)")[0][0] == "Model"
    assert "half a minute" in call("LINCOMPARE", *arguments, "terms=kink(X1)")[0][1]
