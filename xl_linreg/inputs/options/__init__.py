"""The options argument."""

from xl_linreg.inputs.options.declarations import DECLARED, DEFAULTS, Options, refuse_meaningless_pairs
from xl_linreg.inputs.options.hints import misplaced_options
from xl_linreg.inputs.options.parser import asks_for_columns, read_options
from xl_linreg.inputs.options.syntax import BRACKETED, bracketed, in_place_of, option_number, split_outside, unbracketed

__all__ = [
    "BRACKETED",
    "DECLARED",
    "DEFAULTS",
    "Options",
    "asks_for_columns",
    "bracketed",
    "in_place_of",
    "misplaced_options",
    "option_number",
    "read_options",
    "refuse_meaningless_pairs",
    "split_outside",
    "unbracketed",
]
