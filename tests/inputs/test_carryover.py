"""The stock with which a carry-over opens, on constructed series whose spending began before the first row."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.signal import lfilter

import xl_linreg as xl

RATE, BEFORE, ROWS = 0.8, 60, 48
PERIODS = np.arange(-BEFORE, ROWS + 3)
PATTERNS = {
    "steady": lambda random: random.uniform(8, 12, len(PERIODS)),
    "growing": lambda random: random.uniform(8, 12, len(PERIODS)) * 1.03**PERIODS,
    "new": lambda random: random.uniform(8, 12, len(PERIODS)) * (PERIODS >= 0),
    "bursty": lambda random: 40.0 * (random.random(len(PERIODS)) < 0.25) + 1,
}
SHAPES = {
    "carryover(TV, 0.8)": lambda stock: stock,
    "ln(carryover(TV, 0.8) + 1)": np.log1p,
}


def campaign(pattern, term, seed, noise):
    """The rows that are seen, and the next three. The true effect is 10."""
    random = np.random.default_rng(seed)
    spend = PATTERNS[pattern](random)
    shaped = SHAPES[term](lfilter([1], [1, -RATE], spend))[BEFORE:]
    sales = 100 + 10 * shaped + noise * 10 * shaped[:ROWS].std() * random.normal(size=len(shaped))
    table = pd.DataFrame({"TV": spend[BEFORE:], "Sales": sales})
    return table[:ROWS], table[ROWS:]


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("term", SHAPES)
def test_the_effect_and_the_forecast_allow_for_earlier_spending(pattern, term):
    seen, later = campaign(pattern, term, seed=1, noise=0)
    assert xl.linfit("Sales", seen, terms=term).Coefficient[term] == pytest.approx(10, rel=0.005)
    forecast = xl.linpredict("Sales", seen, later[["TV"]], terms=term)
    assert list(forecast) == pytest.approx(list(later.Sales), rel=1e-4)


@pytest.mark.parametrize("term", SHAPES)
def test_each_group_has_its_own_stock(term):
    stores = [campaign(pattern, term, seed=2, noise=0)[0].assign(Store=pattern) for pattern in PATTERNS]
    fits = xl.linfitby("Sales", pd.concat(stores, ignore_index=True), "Store", terms=term)
    assert list(fits[term]) == pytest.approx([10] * 4, rel=0.005)
    assert not fits.columns.str.contains("Opening").any()


def test_the_opening_stock_is_listed_once_and_is_no_driver():
    table = campaign("steady", "carryover(TV, 0.8)", seed=3, noise=0.5)[0]
    table = table.assign(Radio=np.random.default_rng(0).uniform(0, 5, ROWS))
    terms = "carryover(TV, 0.8) + carryover(Radio, 0.8)"
    assert list(xl.linfit("Sales", table, terms=terms).index[3:]) == ["Opening stock (0.8)"]
    assert "Opening" not in " ".join(line for line in xl.linexplain("Sales", table, terms=terms) if "=" not in line)

    made = table.assign(
        opening=RATE ** np.arange(ROWS), **{c: lfilter([1], [1, -RATE], table[c]) for c in ("TV", "Radio")}
    )
    none, tv, radio, both = (
        smf.ols(f"Sales ~ opening{x}", made).fit().rsquared for x in ("", "+TV", "+Radio", "+TV+Radio")
    )
    wanted = {"TV": (tv - none + both - radio) / 2, "Radio": (radio - none + both - tv) / 2}
    assert xl.lindrivers("Sales", table, terms=terms)["R² part"].to_dict() == pytest.approx(wanted)


@pytest.mark.slow
@pytest.mark.parametrize(("term", "runs"), [("carryover(TV, 0.8)", 250), ("ln(carryover(TV, 0.8) + 1)", 120)])
def test_the_interval_holds_the_true_effect(term, runs):
    tables = [campaign(pattern, term, seed, noise=0.5)[0] for pattern in PATTERNS for seed in range(runs)]
    rows = [xl.linfit("Sales", table, terms=term).loc[term] for table in tables]
    assert 0.93 <= np.mean([row.Lower < 10 < row.Upper for row in rows]) <= 0.97
