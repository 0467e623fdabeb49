"""Readers of an option's value. Each takes the key and the text, and gives the value or says what to write."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from xl_linreg.errors import NUM, InputError
from xl_linreg.inputs import limits
from xl_linreg.inputs.options.syntax import BRACKETED, option_number, split_outside, unbracketed
from xl_linreg.model.estimators import ESTIMATORS
from xl_linreg.model.estimators.base import Estimator
from xl_linreg.model.inference.covariance import CLASSIC, COVARIANCES, CovarianceType
from xl_linreg.wording import closest, listing, nearest, quoted

_YES_OR_NO = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}
_WITH_ARGUMENT = re.compile(r"([^(]*)(?:\((.*)\))?", re.DOTALL)
_METHOD_SYNONYMS = {"ols": "least squares", "linear": "least squares", "logit": "logistic", "robust": "huber"}


def wrong_value(key: str, text: str, fix: str) -> InputError:
    return InputError(f"The option {key} cannot be {quoted(text)}.", fix)


def as_text(_key: str, text: str) -> str:
    return text


def one_of(*choices: str, **synonyms: str) -> Callable[[str, str], str]:
    spellings = {choice.replace(" ", ""): choice for choice in choices} | synonyms

    def read(key: str, text: str) -> str:
        word = re.sub(r"[\s_-]", "", text).lower()
        if word not in spellings:
            advice, every = nearest(text, choices), listing(choices, len(choices), "or")
            raise wrong_value(key, text, f"{advice} Use {every}." if closest(text, choices) else advice)
        return spellings[word]

    return read


def yes_or_no(key: str, text: str) -> bool:
    if key == "intercept" and text == "1":
        raise InputError(
            "The option intercept=1 could mean an intercept, or an intercept of exactly 1.",
            'Write "intercept=yes" or "fixed intercept=1".',
        )
    if text.lower() not in _YES_OR_NO:
        raise wrong_value(key, text, "Use yes or no.")
    return _YES_OR_NO[text.lower()]


def number(is_allowed: Callable[[float], bool], advice: str) -> Callable[[str, str], float]:
    def read(key: str, text: str) -> float:
        if not is_allowed(value := option_number(text)):
            raise wrong_value(key, text, advice)
        return value

    return read


any_number = number(math.isfinite, "Use a number.")
positive_number = number(lambda value: value > 0, "Use a number above 0.")


def whole_number(lowest: int) -> Callable[[str, str], int]:
    read = number(lambda value: value >= lowest and value.is_integer(), f"Use a whole number, {lowest} or more.")
    return lambda key, text: int(read(key, text))


def headings(key: str, text: str) -> int | None:
    words = {"auto": None, "none": 0, "no": 0, "yes": 1}
    return words[text.lower()] if text.lower() in words else whole_number(0)(key, text)


def as_list(_key: str, text: str) -> tuple[str, ...]:
    return tuple(unbracketed(part) for part in split_outside(text, ",") if part)


def degree(key: str, text: str) -> int:
    return limits.check_degree(whole_number(1)(key, text))


def steps(key: str, text: str) -> int:
    if (count := whole_number(1)(key, text)) > limits.MOST_STEPS:
        raise InputError(f"The option steps is over the limit of {limits.MOST_STEPS:,}.", "Use fewer steps.", NUM)
    return count


def penalty(key: str, text: str) -> float | None:
    if re.sub(r"[\s_-]", "", text).lower() in ("crossvalidated", "cv", "auto"):
        return None
    advice = "Use a number, 0 or more, or leave it out to have it chosen for you."
    return number(lambda value: value >= 0, advice)(key, text)


def cycles(key: str, text: str) -> tuple[float, ...]:
    if text.lower() in ("none", "no", "false", "0", "1"):
        return ()
    lengths = [option_number(text)] if option_number(text) >= 2 else sorted(map(option_number, as_list(key, text)))
    if not (0 < len(lengths) <= 2 and all(2 <= length < 1e6 for length in lengths)):
        raise wrong_value(key, text, "Use the number of periods in a cycle, such as 12, or none.")
    return tuple(lengths)


def term_names(_key: str, text: str) -> tuple[str, ...]:
    """A comma inside a term, as in lag(TV, 2), does not end it."""
    names = split_outside(text, ",", rf"{BRACKETED}|\((?:{BRACKETED}|[^()\[])*+\)")
    words = {"none": (), "no": (), "false": (), "yes": ("all",), "true": ("all",)}
    return words.get(text.lower(), tuple(filter(None, names)))


def _share(text: str) -> float:
    """0.9, 90 and 90% are the same."""
    value = option_number(text.removesuffix("%"))
    return value / 100 if text.endswith("%") or value > 1 else value


def level(key: str, text: str) -> float:
    if not 0 < (share := _share(text)) < 1:
        raise wrong_value(key, text, "Use a level above 0% and below 100%, such as 90%.")
    return share


def decimal(key: str, text: str) -> str:
    marks = {".": ".", "point": ".", "dot": ".", ",": ",", "comma": ","}
    if text.lower() not in marks:
        raise wrong_value(key, text, 'Use "decimal=." or "decimal=,".')
    return marks[text.lower()]


def _name_and_argument(text: str) -> tuple[str, str | None]:
    parts = _WITH_ARGUMENT.fullmatch(text)
    return (parts[1].strip(), parts[2]) if parts else (text, None)


def method(key: str, text: str) -> Estimator:
    name, argument = _name_and_argument(text)
    estimator = ESTIMATORS[one_of(*ESTIMATORS, **_METHOD_SYNONYMS)(key, name)]
    try:
        return estimator.with_argument(None if argument is None else _share(argument.strip()))
    except ValueError as advice:
        raise wrong_value(key, text, str(advice)) from None


class StandardErrors(NamedTuple):
    """The value of `se=`."""

    covariance: CovarianceType = CLASSIC
    cluster_column: str | None = None


def standard_errors(key: str, text: str) -> StandardErrors:
    name, argument = _name_and_argument(text)
    covariance = COVARIANCES[one_of(*COVARIANCES, hc3="robust", clustered="cluster")(key, name)]
    column = unbracketed(argument or "") or None
    if covariance.uses_clusters and column is None:
        raise wrong_value(key, text, "Name the column that groups the rows, as in se=cluster(Store).")
    if argument is not None and not covariance.uses_clusters:
        raise wrong_value(key, text, f"Write se={name} with nothing after it.")
    return StandardErrors(covariance, column)


def as_name(_key: str, text: str) -> str:
    return unbracketed(text)
