"""Every function, under every method, with every option that changes the model: a checked answer or a reasoned refusal.

The model is built by hand here and fitted by `tests.references`, so a function that ignored the method or the option
would give other numbers.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest
from scipy import special

import xl_linreg as xl
from tests.references import L1_SHARES, QUANTILES, random_intercepts, reference_coefficients
from xl_linreg.functions import FUNCTIONS
from xl_linreg.inputs.options import DECLARED
from xl_linreg.model.estimators import ESTIMATORS

ROWS, PENALTY = 103, 0.02
METHODS = ["least squares", "logistic", "poisson", "huber", *QUANTILES, *L1_SHARES]
LINKED = ("logistic", "poisson")
_random = np.random.default_rng(8)
A, B, WEIGHTS = _random.uniform(1, 9, ROWS), _random.uniform(2, 6, ROWS), _random.uniform(0.5, 2, ROWS)
AMOUNT = 60 + 4 * A - 3 * B + 2 * _random.standard_t(3, ROWS)
WON = (_random.logistic(size=ROWS) < (A - 5) / 2 - (B - 4) / 3) * 1.0
GAPS = np.arange(ROWS) % 9 == 4
CARRIED = np.convolve(B, 0.5 ** np.arange(ROWS))[:ROWS]
NEW_A = 6.5
SHOPS = np.argsort(np.argsort(AMOUNT - 4 * A + 3 * B + 3 * WEIGHTS)) // 21
NO_INFERENCE = tuple(L1_SHARES)


@dataclass
class Variant:
    """`columns` gives the design without its intercept, from a and b."""

    options: str
    columns: object = lambda a, b: [a, b]
    refused_by: tuple = ()
    intercept: bool = True
    level: float = 0.0
    logs_y: bool = False
    positive: tuple = ()
    new_row: list | None = None
    """The design's row for a new case, if it depends on earlier rows."""
    has_nuisance: bool = False
    changes: dict = field(default_factory=dict)


def others_than(*methods):
    return tuple(method for method in METHODS if method not in methods)


VARIANTS = {
    "plain": Variant(""),
    "weights": Variant(""),
    "degree": Variant("degree=2", lambda a, b: [a, a**2, b, b**2]),
    "log y": Variant("log=y", logs_y=True, refused_by=LINKED),
    "log x": Variant("log=x", lambda a, b: [np.log(a), np.log(b)]),
    "intercept": Variant("intercept=no", intercept=False),
    "fixed intercept": Variant("fixed intercept=50", intercept=False, level=50, refused_by=LINKED),
    "terms": Variant("terms=kink(a, 5) + step(b, 4)", lambda a, b: [a, np.maximum(a - 5, 0), 1.0 * (b >= 4)]),
    "carryover": Variant(
        "terms=a + carryover(b, 0.5)",
        lambda a, b: [a, CARRIED, 0.5 ** np.arange(1, ROWS + 1)],
        new_row=[NEW_A, 3 + CARRIED[-1] / 2, 0.5 ** (ROWS + 1)],
        has_nuisance=True,
    ),
    "gaps": Variant(
        "gaps=keep",
        lambda a, b: [a, np.where(np.isnan(b), B[~GAPS].mean(), b), 1.0 * np.isnan(b)],
        changes={"b": np.where(GAPS, np.nan, B)},
    ),
    "focus": Variant("terms=a; focus=b"),
    "se robust": Variant("se=robust", refused_by=NO_INFERENCE),
    "se hac": Variant("se=hac; lags=2", refused_by=NO_INFERENCE),
    "se cluster": Variant("se=cluster(store)", refused_by=NO_INFERENCE, changes={"store": np.arange(ROWS) % 17}),
    "positive": Variant("positive=all", positive=(1, 2), refused_by=others_than("least squares", *L1_SHARES)),
    "penalty": Variant(f"penalty={PENALTY}", refused_by=others_than(*L1_SHARES)),
    "event": Variant("event=0", refused_by=others_than("logistic")),
    "exposure": Variant("exposure=size", refused_by=others_than("poisson"), changes={"size": WEIGHTS}),
}


class Walk:
    """One method and one variant, with a check for each function under that function's name."""

    def __init__(self, method, name):
        self.method, self.variant = method, VARIANTS[name]
        variant, self.binary = self.variant, method == "logistic"
        self.frame = pd.DataFrame({"a": A, "b": B, "y": WON if self.binary else AMOUNT} | variant.changes)
        self.weights = WEIGHTS if name == "weights" else None
        self.options = f"method={method}; {variant.options}; " + (f"penalty={PENALTY}" if method in L1_SHARES else "")
        self.y = 1 - WON if name == "event" else self.frame.y.to_numpy()
        self.offset = np.log(WEIGHTS) if name == "exposure" else np.zeros(ROWS)
        self.others = {"b": 3, "size": 1} if name == "exposure" else {"b": 3}
        self.design = self.rows_of(variant.columns(A, self.frame.b.to_numpy()))
        self.is_least_squares = method == "least squares" and not variant.positive
        self.new_row = self.rows_of(variant.new_row or variant.columns(np.array(NEW_A), np.array(3.0)))[0]

    def rows_of(self, columns):
        return np.column_stack([np.ones_like(columns[0])] * self.variant.intercept + columns)

    def reference(self, rows=slice(None)):
        variant, weights = self.variant, np.ones(ROWS) if self.weights is None else self.weights
        response = np.log(self.y) if variant.logs_y else self.y - variant.level
        settings = {"intercept": variant.intercept, "penalty": PENALTY, "positive": variant.positive}
        if self.method == "poisson":  # a count with an exposure is its rate, weighted by that exposure
            response, weights = response / np.exp(self.offset), weights * np.exp(self.offset)
        return reference_coefficients(self.method, self.design[rows], response[rows], weights[rows], **settings)

    def in_y_units(self, eta):
        if self.variant.logs_y or self.method == "poisson":
            return np.exp(eta)
        return special.expit(eta) if self.binary else eta + self.variant.level

    def call(self, name, *middle, options=""):
        return getattr(xl, name)("y", self.frame, *middle, options=f"{self.options}; {options}", weights=self.weights)

    def arguments(self, name):
        middle = {
            "linpredict": [{"a": NEW_A} | self.others],
            "linsolve": [0.5, self.others],
            "linstat": ["r2"],
            "lincompare": [None],
            "linfitby": [np.zeros(ROWS)],
            "linrank": [SHOPS],
            "linroll": [ROWS],
            "linbridge": [{"a": 2} | self.others, {"a": NEW_A} | self.others],
        }
        return middle.get(name, [])

    def refuses(self, name, words):
        with pytest.raises(xl.InputError, match=words):
            self.call(name, *self.arguments(name))

    def linfit(self):
        fit = self.call("linfit")
        assert fit.Coefficient.to_numpy()[bool(self.variant.level) :] == close_to(self.wanted)
        errors = fit["Std error"].to_numpy()[bool(self.variant.level) :]
        assert np.isnan(errors).all() == (self.method in NO_INFERENCE or bool(self.variant.positive))
        assert self.method == "least squares" or fit.Note.iloc[0].startswith("Fitted ")
        if "se=" in self.options:
            classic = xl.linfit("y", self.frame[["a", "b", "y"]], method=self.method)["Std error"].to_numpy()
            assert errors != close_to(classic)

    def linpredict(self):
        assert self.call("linpredict", *self.arguments("linpredict"))[0] == close_to(
            self.in_y_units(self.new_row @ self.wanted)
        )

    def linsolve(self):
        target = self.in_y_units(self.new_row @ self.wanted)
        return equal(self.call("linsolve", target, self.others)[0], NEW_A)

    def linbridge(self):
        amounts = self.call("linbridge", *self.arguments("linbridge")).Amount
        assert amounts.End == close_to(self.in_y_units(self.new_row @ self.wanted))
        assert (amounts.b, amounts.Start + amounts.a) == (0, pytest.approx(amounts.End, rel=1e-10))

    def linresid(self):
        rows = self.call("linresid")
        assert rows.Fitted.to_numpy() == close_to(self.fitted)
        assert rows.Residual.to_numpy() == pytest.approx(self.y - self.fitted, abs=1e-5)

    def r_squared(self):
        weights, eta = np.ones(ROWS) if self.weights is None else self.weights, self.design @ self.wanted
        response = np.log(self.y) if self.variant.logs_y else self.y - self.variant.level
        centre = np.average(response, weights=weights) * self.variant.intercept
        if self.binary:
            null = centre or 0.5
            return 1 - (weights @ special.log_expit(eta * (2 * response - 1))) / (
                weights @ np.log(np.where(response, null, 1 - null))
            )
        if self.method == "poisson":
            sizes = np.exp(self.offset)
            null = sizes * (weights @ response / (weights @ sizes) if self.variant.intercept else 1)
            return 1 - weights @ special.kl_div(response, self.fitted) / (weights @ special.kl_div(response, null))
        if self.method in QUANTILES:
            share = QUANTILES[self.method]
            losses = [
                weights @ np.maximum(share * (response - at), (share - 1) * (response - at))
                for at in [eta, 0, *response]
            ]
            return 1 - losses[0] / (min(losses[2:]) if self.variant.intercept else losses[1])
        return 1 - (weights @ (response - eta) ** 2) / (weights @ (response - centre) ** 2)

    def rsquared(self):
        assert self.call("rsquared") == close_to(self.r_squared())

    def linstat(self):
        found = self.call("linstat", ["r2", "rmse", "predicted r2", "ess", "multiple r", "auc", "penalty"])
        rmse = np.sqrt(np.average((self.y - self.fitted) ** 2, weights=self.weights))
        assert found.iloc[:2].tolist() == close_to([self.r_squared(), rmse])
        defined = [self.is_least_squares] * 3 + [self.binary, self.method in L1_SHARES]
        assert found.iloc[2:].notna().tolist() == defined

    def linsummary(self):
        if not self.is_least_squares:
            return self.refuses("linsummary", "least-squares report")
        return equal(self.call("linsummary").iloc[-len(self.wanted) :, 1].tolist(), self.wanted)

    def lindescent(self):
        if not self.is_least_squares:
            return self.refuses("lindescent", "least-squares answer")
        return equal(self.call("lindescent").iloc[-1, 1:].tolist(), self.wanted)

    @property
    def shown(self):
        return self.wanted[:-1] if self.variant.has_nuisance else self.wanted

    def linfitby(self):
        assert self.call("linfitby", np.zeros(ROWS)).iloc[0, 3 : 3 + len(self.shown)].tolist() == close_to(self.shown)

    def linrank(self):
        if not self.is_least_squares or "se=" in self.options:
            return self.refuses("linrank", "LINRANK cannot use this")
        response = np.log(self.y) if self.variant.logs_y else self.y - self.variant.level
        design = self.design.copy()
        for shop in np.unique(SHOPS) if self.variant.has_nuisance else ():  # each group has a carry-over of its own
            decay = 0.5 ** np.arange(sum(shop == SHOPS))
            design[shop == SHOPS, 2:] = np.column_stack([np.convolve(B[shop == SHOPS], decay)[: len(decay)], decay / 2])
        wanted, _ = random_intercepts(design, response, SHOPS, self.weights)
        found = self.call("linrank", SHOPS).Difference.sort_index().to_numpy()
        assert (np.log1p(found) if self.variant.logs_y else found) == pytest.approx(wanted, abs=1e-4 * np.ptp(wanted))
        return None

    def linroll(self):
        assert self.call("linroll", ROWS).iloc[-1, 3 : 3 + len(self.shown)].tolist() == close_to(self.shown)

    def lindrivers(self):
        if not (self.is_least_squares or self.method in LINKED):
            return self.refuses("lindrivers", "method=|positive=")
        unranked = 0.0
        if self.variant.has_nuisance:
            unranked = xl.rsquared(self.y, self.design[:, -1], method=self.method)
        return equal(self.call("lindrivers")["R² part"].sum(), self.r_squared() - unranked)

    def lincompare(self):
        row = self.call("lincompare", ["level=95%"]).loc["level=95%"]
        assert row["R²"] == close_to(self.r_squared())
        assert row.iloc[4] > row.iloc[3] > 0  # rows held back are predicted less well than rows seen

    def lincheck(self):
        findings = self.call("lincheck")
        assert "Input" not in findings.Check.tolist() and len(findings) > 2

    def linexplain(self):
        sentences = self.call("linexplain").tolist()
        assert sentences and not any("nan" in sentence.split() for sentence in sentences)
        if not self.is_least_squares and self.method not in LINKED:
            plain = "; ".join(
                part for part in self.variant.options.split(";") if not part.startswith(("positive", "penalty"))
            )
            assert sentences != xl.linexplain("y", self.frame, plain, self.weights).tolist()


def close_to(wanted):
    return pytest.approx(wanted, rel=2e-6, abs=1e-8)


def equal(found, wanted):
    assert found == close_to(wanted)


WITH_OPTIONS = [name.lower() for name, each in FUNCTIONS.items() if "known_y" in (p.name for p in each.parameters)]
WITH_OPTIONS.remove("linforecast")  # it chooses its own model


def test_the_walk_covers_every_method_and_model_option():
    assert {method.partition("(")[0] for method in METHODS} == set(ESTIMATORS)
    reading_or_output = {
        "headings",
        "totals",
        "doubts",
        "dates",
        "missing",
        "time",
        "decimal",
        "show",
        "level",
        "method",
    }
    reading_or_output.add("model")  # its model cannot be built by hand, so tests/test_auto.py has it
    model_options = {
        key for key, option in DECLARED.items() if not (option.used_by or option.only_for)
    } - reading_or_output
    assert all(any(f"{key}=" in variant.options for variant in VARIANTS.values()) for key in model_options)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("method", METHODS)
def test_every_function_answers_or_refuses(method, variant):
    walk = Walk(method, variant)
    if method in walk.variant.refused_by:
        assert "has no meaning with method=" in walk.call("lincheck").Finding[0]
        for name in set(WITH_OPTIONS) - {"lincheck"}:
            walk.refuses(name, "has no meaning with method=|cannot use this")
        return
    walk.wanted = walk.reference()
    walk.fitted = walk.in_y_units(walk.design @ walk.wanted + walk.offset)
    for name in WITH_OPTIONS:
        getattr(walk, name)()
