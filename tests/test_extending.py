"""What the architecture page promises: a new estimator, family or covariance is one definition and one line."""

import ast
import re
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

import xl_linreg
from xl_linreg import call
from xl_linreg.errors import NA, CellError
from xl_linreg.functions import FUNCTIONS
from xl_linreg.model import families
from xl_linreg.model.estimators import ESTIMATORS
from xl_linreg.model.estimators.base import Estimator
from xl_linreg.model.estimators.glm import Glm
from xl_linreg.model.estimators.least_squares import least_squares
from xl_linreg.model.fit import Fit
from xl_linreg.model.inference.covariance import COVARIANCES, Covariance, CovarianceType
from xl_linreg.model.linalg.solution import Solution
from xl_linreg.results.methods.base import Method

_random = np.random.default_rng(1)
A, B = _random.uniform(1, 9, (2, 40))
COST = 10 + 4 * A - B + _random.normal(size=40)
Y, X = [["Cost"], *COST[:, None].tolist()], [["A", "B"], *np.column_stack([A, B]).tolist()]
DESIGN = np.column_stack([np.ones(40), A, B])
LINE = np.linalg.lstsq(DESIGN, COST)[0]
OWN_ARGUMENTS = {
    "LINPREDICT": [[[5.0, 5.0]]],
    "LINSOLVE": [30.0, [["B"], [3.0]]],
    "LINSTAT": ["coefficient:A"],
    "LINBRIDGE": [None, [[5.0, 5.0]]],
    "LINCOMPARE": [None],
    "LINFITBY": [[["Shop"], *[["North"], ["South"]] * 20]],
    "LINRANK": [[["Shop"], *[["North"], ["South"]] * 20]],
    "LINROLL": [20.0],
}
WITH_OPTIONS = [name for name, each in FUNCTIONS.items() if "known_y" in each.signature and name != "LINFORECAST"]


class Raised(Estimator):
    """The least-squares line, 1 higher. It gives its coefficients and nothing else."""

    name = "raised"

    def cost(self, rows, columns):
        return 1e-3

    def fit(self, data, budget):
        coefficients = least_squares(data).coefficients.copy()
        coefficients[0] += 1
        return Fit(data, Solution.from_coefficients(data.design, coefficients))


class GammaFamily(families.Family):
    link = families.LOG
    lowest = 0.0

    def variance(self, mean):
        return mean**2

    def deviances(self, y, eta):
        return 2 * (y / np.exp(eta) - np.log(y) + eta - 1)


class Gamma(Glm):
    name = "gamma"
    family = GammaFamily()


def doubled_covariance(fit, lags):
    return Covariance(fit, fit.inference_df, 4 * np.eye(fit.rank))


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(ESTIMATORS, "raised", Raised())
    monkeypatch.setitem(ESTIMATORS, "gamma", Gamma())
    monkeypatch.setitem(COVARIANCES, "doubled", CovarianceType(doubled_covariance, "doubled"))


def answer(function, options):
    return call(function, Y, X, *OWN_ARGUMENTS.get(function, ()), options)


def column(table, heading):
    return [row[table[0].index(heading)] for row in table[1:]]


def words(table):
    return " ".join(cell for row in table for cell in row if isinstance(cell, str))


@pytest.mark.parametrize("function", WITH_OPTIONS)
def test_a_new_estimator_is_answered_or_refused_and_never_described_as_least_squares(function):
    table = answer(function, "method=raised; interval=prediction")
    is_refused = isinstance(table[0][0], CellError) and len(table[0]) == 2
    assert is_refused == (function in ("LINSUMMARY", "LINDESCENT", "LINDRIVERS", "LINRANK"))
    for untrue in ("fault of its own", "nan", "is on average", "(R²)", "(p ", "too few", "lie exactly", "row alone"):
        assert untrue not in words(table)


def test_a_new_estimator_gives_its_own_figures_and_no_others():
    line, options = LINE + np.array([1, 0, 0]), "method=raised"
    table = answer("LINFIT", options)
    assert column(table, "Coefficient") == pytest.approx(line)
    assert column(table, "Std error") == [NA] * 3
    assert "method=raised gives no standard errors" in words(table)
    assert "method=raised gives no standard errors" in words(answer("LINFITBY", options))
    assert answer("LINPREDICT", options)[0] == pytest.approx([line @ [1, 5, 5]])
    assert answer("LINSOLVE", options)[0] == pytest.approx([(30 - line[0] - 3 * line[2]) / line[1]])
    assert column(answer("LINRESID", options), "Residual") == pytest.approx(COST - DESIGN @ line)
    assert column(answer("LINRESID", options), "Leverage") == [NA] * 40
    assert call("LINSTAT", Y, X, [["r2", "aic", "f", "standard error", "p:A"]], options) == [[NA] * 5]
    assert "40 rows for 3 coefficients" in words(answer("LINCHECK", options))
    assert "On rows held back" in words(answer("LINCHECK", options))
    assert f"the model's Cost is {line[1]:.3f} higher" in words(answer("LINEXPLAIN", options))
    compared = call("LINCOMPARE", Y, X, options)
    assert compared[1][:2] == [options, 2]
    assert column(compared, "Fit RMSE")[0] == pytest.approx(np.sqrt(np.mean((COST - DESIGN @ line) ** 2)))
    assert "no meaning with method=raised" in words(answer("LINFIT", f"{options}; se=robust"))


@pytest.mark.parametrize("function", WITH_OPTIONS)
def test_a_new_family_is_answered_or_refused(function):
    table = answer(function, "method=gamma; interval=prediction")
    is_refused = isinstance(table[0][0], CellError) and len(table[0]) == 2
    assert is_refused == (function in ("LINSUMMARY", "LINDESCENT", "LINRANK"))
    for untrue in ("fault of its own", "nan", "(R²)", "chance that", "median", "ln(Cost)"):
        assert untrue not in words(table)


def test_a_new_family_is_predicted_explained_and_checked_through_its_link():
    family, options = sm.families.Gamma(sm.families.links.Log()), "method=gamma"
    wanted = sm.GLM(COST, DESIGN, family).fit(use_t=True, tol=1e-14)
    table = answer("LINFIT", options)
    assert column(table, "Coefficient") == pytest.approx(wanted.params)
    assert column(table, "Std error") == pytest.approx(wanted.bse)
    eta, error = wanted.params @ [1, 5, 5], wanted.t_test([1, 5, 5]).conf_int()[0]
    assert answer("LINPREDICT", f"{options}; interval=mean")[0][:3] == pytest.approx(np.exp([eta, *error]))
    _, lower, upper, _ = answer("LINPREDICT", f"{options}; interval=prediction")[0]
    shape = 1 / wanted.scale  # the interval is a little wider than the fitted gamma's own, for the error of the fit
    assert [lower, upper] == pytest.approx(stats.gamma.interval(0.95, shape, scale=np.exp(eta) / shape), rel=0.02)
    assert call("LINPREDICT", Y, X, X, f"{options}; total=yes") == [[pytest.approx(wanted.mu.sum())]]
    assert answer("LINSOLVE", options)[0] == pytest.approx(
        [(np.log(30) - wanted.params @ [1, 0, 3]) / wanted.params[1]]
    )
    assert column(answer("LINRESID", options), "Residual") == pytest.approx(COST - wanted.mu)
    assert column(answer("LINFITBY", options), "A")[0] == pytest.approx(
        sm.GLM(COST[::2], DESIGN[::2], family).fit().params[1]
    )
    explained = 1 - wanted.deviance / wanted.null_deviance
    assert sum(column(answer("LINDRIVERS", options), "R² part")) == pytest.approx(explained)
    assert column(call("LINCOMPARE", Y, X, options), "Fit RMSE")[0] == pytest.approx(
        np.mean((COST - wanted.mu) ** 2) ** 0.5
    )
    assert f"Cost is on average {100 * np.expm1(wanted.params[1]):.3g}% higher" in words(answer("LINEXPLAIN", options))
    assert "The data curves" in words(answer("LINCHECK", options))  # Cost is a straight line, which a log link misses


@pytest.mark.parametrize("function", WITH_OPTIONS)
def test_every_function_takes_a_new_covariance(function):
    assert isinstance(answer(function, "se=doubled")[-1][0], CellError) == (function == "LINRANK")


@pytest.mark.parametrize(
    ("function", "heading", "factor"),
    [
        ("LINFIT", "Std error", 2),
        ("LINDRIVERS", "F", 1 / 4),
        ("LINFITBY", "Std error: A", 2),
        ("LINROLL", "Std error: A", 2),
    ],
)
def test_a_new_covariance_reaches_every_standard_error(function, heading, factor):
    classic, doubled = (column(answer(function, se), heading)[-1] for se in ("se=classic", "se=doubled"))
    assert doubled == pytest.approx(factor * classic)


def test_a_new_covariance_is_named_and_widens_the_interval_of_a_mean():
    assert "The intervals use doubled standard errors." in words(answer("LINEXPLAIN", "se=doubled"))
    assert "Standard errors and F are doubled." in words(answer("LINSUMMARY", "se=doubled"))
    classic, doubled = (answer("LINPREDICT", f"interval=mean; se={se}")[0] for se in ("classic", "doubled"))
    assert doubled[2] - doubled[1] == pytest.approx(2 * (classic[2] - classic[1]))


def test_only_the_model_package_touches_a_fits_solution():
    """import-linter sees imports, but not an attribute."""
    package = Path(xl_linreg.__file__).parent
    users = {
        path.relative_to(package).parts[0]
        for path in package.rglob("*.py")
        if ".solution" in (source := path.read_text("utf-8"))
        and any(isinstance(node, ast.Attribute) and node.attr == "solution" for node in ast.walk(ast.parse(source)))
    }
    assert users == {"model"}


def test_only_the_methods_folder_asks_what_kind_of_fit_it_has():
    """An estimator's own module may. All else asks the family, the scale or the method for what it needs."""
    package = Path(xl_linreg.__file__).parent
    kinds = {kind.__name__ for base in (Fit, Estimator, families.Family, Method) for kind in descendants(base)}
    askers = set()
    for path in package.rglob("*.py"):
        lines = [
            line
            for line in path.read_text("utf-8").splitlines()
            if re.search(r"\b(isinstance|issubclass|type)\(", line)
        ]
        if any(kinds & set(re.findall(r"\w+", line)) for line in lines):
            askers.add(path.parent.relative_to(package).as_posix())
    assert askers == {"results/methods", "model/estimators"}
    compared = (
        r"(?:[=!]=|\bis(?: not)?) (?:LEAST_SQUARES|DEFAULTS\.method|ESTIMATORS\[)|(?:estimator|method)\.name [=!]="
    )
    for path in set(package.rglob("*.py")) - set(package.glob("results/methods/*.py")):
        assert not re.search(rf"{compared}|\.is_least_squares", path.read_text("utf-8")), path


def test_no_code_searches_a_message_a_finding_or_advice():
    """Nor does any rewrite one."""
    words = r"(?:\.(?:problem|fix|finding|advice|what_to_do|plainly|note|remark|check\.value)\b|str\(error\))"
    searched = rf'{words}(?:\.(?:startswith|endswith|replace|find|partition|split)\(| [=!]= )|" (?:not )?in \w*{words}'
    for path in Path(xl_linreg.__file__).parent.rglob("*.py"):
        assert not re.search(searched, path.read_text("utf-8")), path


def descendants(kind):
    return [each for child in kind.__subclasses__() for each in (child, *descendants(child))]
