"""How often the 95% intervals of bridges, a focus and a turning point hold, on constructed data.

The truth is the same figure for the rows' true means, which the model fits exactly. The goal is 93% to 97%, and
each check adds the sampling error of so few trials.
"""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import xl_linreg as xl
from tests.sheets import cells_of, column
from xl_linreg.pipeline import fit_model
from xl_linreg.results.effects.focus import focus_effects

pytestmark = pytest.mark.slow
TRIALS, COUNT = 160, 200
_random = np.random.default_rng(4)
ROWS = pd.DataFrame(
    {"pilot": np.arange(COUNT) % 2, "after": np.arange(COUNT) // 100, "b": _random.uniform(0, 4, COUNT)}
)
ROWS = ROWS.assign(a=_random.uniform(1, 9, COUNT) + ROWS.pilot, size=_random.integers(5, 30, COUNT))
ETA = (0.15 * ROWS.a - 0.1 * ROWS.b + 0.3 * ROWS.pilot * (1 + ROWS.after) - 0.02 * ROWS.a * ROWS.b - 0.5).to_numpy()
FAMILIES = {
    "": (10 + ETA, lambda random, mean: mean + random.normal(0, 0.5, COUNT)),
    "log=y": (np.exp(ETA), lambda random, mean: mean * np.exp(random.normal(0, 0.5, COUNT))),
    "method=logistic": (expit(ETA), lambda random, mean: 1.0 * (random.random(COUNT) < mean)),
    "method=poisson; exposure=size": (ROWS["size"] * np.exp(ETA - 1), lambda random, mean: random.poisson(mean)),
}


def intervals(y, options, weights=None):
    """Figures × (value, lower, upper): a step of two kinds of bridge, and each focus in y's units and in percent."""
    rows, options = ROWS.assign(y=y), f"terms=a*b + pilot*after; {options}"
    bridges = [
        xl.linbridge("y", rows, *sides, options, weights) for sides in [("pilot=0", "pilot=1"), (None, {"a": 8})]
    ]
    found = [each.loc["a", "Amount":"Upper"].tolist() for each in bridges]
    for focus in ("pilot", "a", "after*pilot"):
        trials = None if weights is None else column(*weights)
        (effect,) = focus_effects(fit_model("LINEXPLAIN", "y", cells_of(rows), f"{options}; focus={focus}", trials))
        found += [effect.change, effect.percent]
    return np.array(found, float)


@pytest.mark.parametrize("options", FAMILIES)
def test_a_bridge_and_a_focus(options):
    (means, draw), random = FAMILIES[options], np.random.default_rng(1)
    truth = intervals(means, options, [1000.0] * COUNT if "logistic" in options else None)[:, 0]
    found = np.array([intervals(draw(random, means), options) for _ in range(TRIALS)])
    held = ((found[..., 1] < truth) & (truth < found[..., 2])).mean(axis=0)
    print(options, held.round(3))
    assert held == pytest.approx(0.95, abs=0.02 + 2 * np.sqrt(0.05 * 0.95 / TRIALS))
    assert held.mean() == pytest.approx(0.95, abs=0.02 + np.sqrt(0.05 * 0.95 / TRIALS))


def test_a_lasting_effect_and_a_peak():
    random, held = np.random.default_rng(2), []
    for _ in range(TRIALS):
        y = pd.Series(ROWS.a + random.normal(0, 2, COUNT)).ewm(alpha=0.4, adjust=False).mean()
        model = fit_model("LINEXPLAIN", "y", cells_of(ROWS.assign(y=y)), "terms=lag(y); focus=a", None)
        lasting = focus_effects(model)[0].change
        curved = ROWS.assign(y=random.normal(-((ROWS.a - 6) ** 2), 12))
        peak = xl.linsolve("y", curved, "max", None, "terms=a^2; interval=mean").iloc[0]
        held.append([lasting.lower < 1 < lasting.upper, peak.Lower < 6 < peak.Upper])
    print(np.mean(held, axis=0))
    assert np.mean(held, axis=0) == pytest.approx(0.95, abs=0.02 + np.sqrt(0.05 * 0.95 / TRIALS))
