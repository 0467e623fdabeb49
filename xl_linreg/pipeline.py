"""From a formula's arguments to a fitted model: read, encode, fit. This is the only place that joins those stages."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache

from xl_linreg.cache import FitCache
from xl_linreg.inputs.options import Options, read_options, refuse_meaningless_pairs
from xl_linreg.inputs.sheet import read_sheet
from xl_linreg.inputs.spec import expressions_for, sample_for
from xl_linreg.model.work import Budget
from xl_linreg.problem import Model, Problem, build_problem


def options_for(function: str, argument: object) -> Options:
    return _typed_options(function, argument) if type(argument) is str else _checked_options(function, argument)


def _checked_options(function: str, argument: object) -> Options:
    options = read_options(argument)
    refuse_meaningless_pairs(options, function)
    return options


_typed_options = lru_cache(maxsize=64)(_checked_options)


def read_problem(
    function: str, known_y: object, known_x: object, options: object, weights: object, groups: object = None
) -> Problem:
    return _problem(known_y, known_x, options_for(function, options), weights, groups)


def _problem(known_y: object, known_x: object, options: Options, weights: object, groups: object = None) -> Problem:
    sheet = read_sheet(known_y, known_x, weights, groups, options=options)
    expressions = expressions_for(sheet, options)
    return build_problem(sample_for(sheet, expressions, options), expressions, options)


# Two models are always kept, because a host that does not know the date system tries a formula under both.
_SHARED_FITS = FitCache(most_bytes=256_000_000, always_kept=2)
_fits = ContextVar("fits", default=_SHARED_FITS)


def fit_model(function: str, known_y: object, known_x: object, options: object, weights: object) -> Model:
    """The model may be shared with other calls, so nothing may change it."""
    chosen = options_for(function, options)
    return _fits.get().model(
        (known_y, known_x, weights), chosen, lambda: _problem(known_y, known_x, chosen, weights).fitted(Budget())
    )


@contextmanager
def fitting_with(fits: FitCache) -> Iterator[None]:
    """Keep models in `fits`, for a caller whose keys, and so whose models, are of use only for a while."""
    token = _fits.set(fits)
    try:
        yield
    finally:
        _fits.reset(token)
