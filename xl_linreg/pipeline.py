"""From a formula's arguments to a fitted model: read, encode, fit. This is the only place that joins those stages."""

from contextlib import AbstractContextManager
from contextvars import ContextVar
from functools import lru_cache

from xl_linreg.building import build_problem
from xl_linreg.cache import FitCache
from xl_linreg.context import holding
from xl_linreg.inputs.options import Options, read_options, refuse_meaningless_pairs
from xl_linreg.inputs.sheet import Sheet, read_sheet
from xl_linreg.inputs.spec import expressions_for
from xl_linreg.inputs.terms.rows import sample_for
from xl_linreg.model.work import Budget
from xl_linreg.problem import Model, Problem
from xl_linreg.search.auto import fit_as_asked, with_method_for_y
from xl_linreg.wording import match_key

_NEED_NO_EVENT = ("RSQUARED", "LINSTAT", "LINCHECK", "LINEXPLAIN", "LINDRIVERS")
_NAME_THE_EVENT_IN_A_NOTE = ("LINFIT", "LINRESID", "LINFITBY", "LINROLL")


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
    problem = _problem(known_y, known_x, options_for(function, options), weights, groups)
    _require_event(function, problem)
    return problem


def _require_event(function: str, problem: Problem) -> None:
    """Unless the result names its outcome, or is the same for both. LINSTAT judges each statistic itself."""
    if not problem.has_two_values or function in _NEED_NO_EVENT:
        return
    options = problem.options
    has_note = options.show is None or "note" in map(match_key, options.show.split(","))
    is_total = function == "LINPREDICT" and options.total and not options.predicts_bare
    if not (has_note and (is_total or function in _NAME_THE_EVENT_IN_A_NOTE)):
        problem.require_event()


def _problem(known_y: object, known_x: object, options: Options, weights: object, groups: object = None) -> Problem:
    return problem_on(read_sheet(known_y, known_x, weights, groups, options=options), options)


def problem_on(sheet: Sheet, options: Options) -> Problem:
    options = with_method_for_y(sheet, options)
    expressions = expressions_for(sheet, options)
    return build_problem(sample_for(sheet, expressions, options), expressions, options)


# Two models are always kept, because a host that does not know the date system tries a formula under both.
_SHARED_FITS = FitCache(capacity=256_000_000, always_kept=2)
_fits = ContextVar("fits", default=_SHARED_FITS)


def fit_model(
    function: str, known_y: object, known_x: object, options: object, weights: object, problem: Problem | None = None
) -> Model:
    """The model may be shared with other calls, so nothing may change it. `problem` saves reading the cells again."""
    chosen = options_for(function, options)

    def fit() -> Model:
        return fit_as_asked(problem or _problem(known_y, known_x, chosen, weights), Budget())

    model = _fits.get().model((known_y, known_x, weights), chosen, fit)
    _require_event(function, model)
    return model


def fitting_with(fits: FitCache) -> AbstractContextManager[None]:
    """Keep models in `fits`, for a caller whose keys, and so whose models, are of use only for a while."""
    return holding(_fits, fits)
