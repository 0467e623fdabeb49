"""A kept model answers as a fresh one does, and is no larger than the cache believes."""

import gc
import random
import sys
import types
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import xl_linreg
from xl_linreg import call
from xl_linreg.cache import BoundedCache, FitCache, most_bytes_held_by
from xl_linreg.functions import FUNCTIONS
from xl_linreg.inputs.ranges import KeyedRange
from xl_linreg.model.estimators import ESTIMATORS
from xl_linreg.pipeline import fit_model, fitting_with
from xl_linreg.problem import Problem

METHODS = [f"method={name}{'(80%)' if name == 'quantile' else ''}" for name in ESTIMATORS]
OTHER_MODELS = ["degree=2; se=robust", "se=hac", "se=cluster(Kind)", "terms=a + lag(y, 1); log=y", "gaps=keep"]
SHAPES = ["", "level=80%; interval=mean", "show=Note", "total=yes; interval=prediction"]
FROM_A_FIT = [
    name
    for name in FUNCTIONS
    if name not in ("LINCOMPARE", "LINFITBY", "LINFORECAST", "LINRANK", "LINROLL", "LINSCORE")
]


def data(rows, options="", kinds=3):
    generator = np.random.default_rng(rows)
    a, b, noise = generator.normal(10, 2, (3, rows))
    y = (a + noise > 20) * 1.0 if "logistic" in options else a + b + noise
    x = [[*pair, f"Kind {at % kinds}"] for at, pair in enumerate(zip(a.tolist(), b.tolist()))]
    if "lag" not in options:
        x[3][1] = None
    return [["y"], *y[:, None].tolist()], [["a", "b", "Kind"], *x]


def keyed(*ranges):
    return [KeyedRange(object(), lambda cells=cells: cells) for cells in ranges]


def run(name, y, x, options):
    cases = [["a", "b", "Kind"], [9.0, 30.0, "Kind 1"], [11.0, 9.0, "Kind 0"]]
    given = {"known_y": y, "known_x": x, "options": options, "new_x": cases, "target": 0.7}
    given |= {"others": [row[1:] for row in cases[:2]], "statistic": [["r2", "press", "aic", "p:a", "equation"]]}
    return repr(call(name, *(given.get(each.name) for each in FUNCTIONS[name].parameters)))


@pytest.fixture
def fits(monkeypatch):
    """A weak reference to each model that is fitted."""
    found, fitted = [], Problem.fitted

    def watched(problem, budget):
        found.append(weakref.ref(model := fitted(problem, budget)))
        return model

    monkeypatch.setattr(Problem, "fitted", watched)
    return found


@pytest.mark.parametrize("model", METHODS + OTHER_MODELS)
def test_no_function_changes_a_model_or_escapes_a_refusal(model, fits):
    cells = data(30, model)
    work = [(name, f"{model}; {shape}") for name in FROM_A_FIT for shape in SHAPES[:2]]
    work += [("LINPREDICT", f"{model}; {shape}") for shape in SHAPES[2:]]
    fresh = {(name, options): run(name, *cells, options) for name, options in work}
    assert "CellError(code='#VALUE!')" not in fresh["LINFIT", f"{model}; "]
    kept = keyed(*cells)
    fits.clear()
    for name, options in random.Random(model).sample(work * 2, 2 * len(work)):
        assert run(name, *kept, options) == fresh[name, options], (name, options)
    assert len(fits) <= 1 + 4  # LINDRIVERS fits its own


def test_options_that_change_the_fit_are_told_apart():
    cells = data(30)
    kept = keyed(*cells)
    models = ["", "fixed intercept=0", "fixed intercept=1", "intercept=no", "se=hac; lags=1", "se=hac; lags=2"]
    models += [f"method=quantile({share})" for share in (0.3, 0.4)] + [f"method=ridge; penalty={n}" for n in (1, 2)]
    answers = [run("LINFIT", *kept, options) for options in models]
    assert answers == [run("LINFIT", *cells, options) for options in models]
    assert len(set(answers)) == len(models)


def test_a_refusal_is_found_once():
    y, x = data(30)
    y[5] = ["soon"]
    decoded = []
    ranges = [[KeyedRange(at, lambda c=c: decoded.append(1) or c) for at, c in enumerate((y, x))] for _ in range(2)]
    with fitting_with(FitCache(10**6, 1)):
        assert call("LINFIT", *ranges[0]) == call("LINFIT", *ranges[1]) == call("LINFIT", y, x)
    assert len(decoded) == 2


@pytest.mark.parametrize("kind", [list, np.array])
def test_a_caller_may_change_its_own_cells_in_place(kind):
    y, x = kind([[1.0], [2.0], [3.0]]), kind([[0.0], [1.0], [2.0]])
    for last, slope in ((3.0, 1), (3.0, 1), (5.0, 2), (5.0, 2), (7.0, 3)):
        y[2][0] = last
        assert call("LINSTAT", y, x, "slope") == [[pytest.approx(slope)]]


def test_the_pandas_door_neither_copies_nor_keeps_its_callers_arrays(monkeypatch):
    x = np.random.default_rng(1).normal(size=(50, 2))
    y, shared, fitted = x.sum(axis=1) ** 2, [], Problem.fitted

    def watched(problem, budget, original=weakref.ref(x)):  # noqa: B008
        shared.append(np.shares_memory(problem.design.variables, original()))
        return fitted(problem, budget)

    monkeypatch.setattr(Problem, "fitted", watched)
    assert xl_linreg.rsquared(y, x) == xl_linreg.rsquared(y, x)
    arrays = [weakref.ref(y), weakref.ref(x)]
    del y, x
    assert shared == [True, True] and [each() for each in arrays] == [None, None]


def bytes_reached_from(root):
    seen, waiting, total = set(), [root], 0
    while waiting:
        each = waiting.pop()
        if id(each) in seen or isinstance(each, type | types.ModuleType):
            continue
        seen.add(id(each))
        total += sys.getsizeof(each)
        if isinstance(each, np.ndarray):
            waiting.append(each.base)
        else:
            waiting += each.__closure__ or () if isinstance(each, types.FunctionType) else gc.get_referents(each)
    return total


@pytest.mark.parametrize(
    ("model", "rows", "kinds"),
    [*((model, 1500, 3) for model in METHODS + OTHER_MODELS), ("", 12, 2), ("se=robust", 300, 60)],
)
def test_the_bound_allows_for_all_that_a_model_works_out_later(model, rows, kinds):
    kept = keyed(*data(rows, model, kinds))
    for name in ("LINFIT", "LINSTAT", "LINCHECK", "LINEXPLAIN", "LINRESID", "LINPREDICT"):
        run(name, *kept, f"{model}; interval=mean")
    grown = fit_model("LINFIT", *kept, model, None)
    assert most_bytes_held_by(grown) / 12 < bytes_reached_from(grown) <= most_bytes_held_by(grown)


def test_old_models_are_let_go(fits):
    cells = data(30)
    with fitting_with(FitCache(3 * most_bytes_held_by(fit_model("LINFIT", *cells, None, None)) + 5000, 1)):
        for _ in range(8):
            call("RSQUARED", *keyed(*cells))
        assert [each() is not None for each in fits[1:]] == [False] * 5 + [True] * 3


def test_a_model_too_large_for_the_cache_goes_before_the_next_is_fitted(fits):
    y, x = data(30)
    alive = []
    with fitting_with(FitCache(0, 1)):
        call("RSQUARED", *keyed(y, x))
        call("RSQUARED", KeyedRange(object(), lambda: alive.append(fits[0]()) or y), *keyed(x))
        assert alive == [None] and fits[1]() is not None


def test_putting_a_key_twice_counts_it_once():
    cache = BoundedCache(2, 0)
    for key in "abb":
        cache.put(key, key, 1)
    assert [cache.get("a"), cache.get("b")] == ["a", "b"]


def test_threads_share_a_cache_that_is_too_small_for_them():
    cache, sheets = FitCache(200_000, 1), [data(rows) for rows in range(20, 25)]
    kept = [keyed(*cells) for cells in sheets]
    work = [(at, f"level={level}%") for at in range(len(sheets)) for level in (80, 90)]
    fresh = [run("LINFIT", *sheets[at], options) for at, options in work]

    def answer(job):
        with fitting_with(cache):
            return run("LINFIT", *kept[job[0]], job[1])

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(answer, work * 10)) == fresh * 10
    finally:
        sys.setswitchinterval(interval)
