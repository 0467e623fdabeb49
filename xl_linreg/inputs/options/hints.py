"""Advice for options that are not written as they must be: what the writer most likely meant."""

import re

from xl_linreg.errors import InputError
from xl_linreg.inputs.options.declarations import DECLARED
from xl_linreg.wording import match_key, quoted

A_LAG = "For the value of an earlier row, add a term such as lag(Sales) to terms=."

_INSTEAD = {
    "weight weights": "Give the weights as the argument after the options.",
    "const constant": 'Write "intercept=no" for a fit through zero.',
    "quantile percentile": "Write it as in method=quantile(90%).",
    "cluster clustered": "Write it as in se=cluster(Store).",
    "sum": 'Write "total=yes" for the sum of the predictions.',
    "lag": A_LAG,
    "kink step": "It goes in terms=, as in terms=kink(Hours, 8) + step(Hours, 4).",
    "carryover adstock": "It goes in terms=, as in terms=carryover(TV, 0.5).",
    "trend seasonality month quarter weekday": "It goes in terms=, as in terms=trend(Date) + month(Date).",
    "category ln sqrt": "It goes in terms=, as in terms=category(Zone) + ln(Miles).",
}
_BY_WORD = {word: advice for words, advice in _INSTEAD.items() for word in words.split()}
_KEYS_OF_WORDS = ("method", "se", "interval")
"""The options whose values name them, as `logistic` can only be a method."""


def what_was_meant(typed: str) -> str | None:
    """For a key that does not exist, or a word with no key, such as `cluster`, `logistic` or `kink(Hours, 8)`."""
    word = match_key(typed.partition("(")[0])
    if word in _BY_WORD:
        return _BY_WORD[word]
    for key in _KEYS_OF_WORDS:
        if word != "none" and f"`{word}`" in DECLARED[key].values:
            return f'Write "{key}={word}".'
    return None


def misplaced_options(parameter: str, argument: object, signature: str) -> InputError | None:
    """A comma too few or too many puts the options in another argument, whose own error would hide the cause."""
    while isinstance(argument, list | tuple) and len(argument) == 1:
        argument = argument[0]
    key = re.match(r"([\w ]+)=", argument) if isinstance(argument, str) else None
    if key is None or match_key(key[1]) not in DECLARED or parameter in ("options", "models"):
        return None
    return InputError(
        f"{parameter} holds {quoted(key.string)}, which belongs in options.",
        f"Write it as {signature}. To skip an argument, put two commas.",
    )
