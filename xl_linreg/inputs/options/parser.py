"""Reading the options argument: a text, a range of texts, or a range of keys and values."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from xl_linreg.errors import NUM, CellError, InputError
from xl_linreg.inputs import limits
from xl_linreg.inputs.options.declarations import DECLARED, DEFAULTS, Options
from xl_linreg.inputs.options.hints import A_LAG, what_was_meant
from xl_linreg.inputs.options.syntax import BRACKETED, split_outside
from xl_linreg.inputs.ranges import as_rows, filled_height
from xl_linreg.inputs.values.cells import Kind, is_blank, kind_of, label
from xl_linreg.model.estimators import ESTIMATORS
from xl_linreg.wording import nearest, quoted

_KEYS = {key.replace(" ", ""): key for key in DECLARED}
# A comma also ends an option when a key follows it.
_ANY_KEY = "|".join(key.replace(" ", r"[\s_]*") for key in DECLARED)
_BETWEEN_OPTIONS = rf"[;\n]|,(?=\s*(?i:{_ANY_KEY})\s*=)"
_QUOTED = rf"{BRACKETED}|'(?:[^']|''){{0,100}}+'(?=!)"  # a sheet's name has at most 31 characters
_UP_TO_UNCLOSED = re.compile(rf"(?:[^\[]|{BRACKETED})*+")
_MOST_UNCLOSED = 10


def read_options(argument: object, base: Options = DEFAULTS) -> Options:
    if argument is None:
        return base
    chosen: dict[str, Any] = {}
    given = dict(base.given)
    for typed_key, text in _pairs(argument):
        key = _KEYS.get(re.sub(r"[\s_]", "", typed_key).lower())
        if key is None:
            problem = f"There is no option {quoted(typed_key)}."
            raise InputError(problem, what_was_meant(typed_key) or nearest(typed_key, DECLARED, problem))
        if not text:
            raise InputError(f"The option {key} has no value.", f"Put one after {key}=, or remove it.")
        value, given[key] = DECLARED[key].read(key, text), text
        if chosen.setdefault(key.replace(" ", "_"), value) != value:
            raise InputError(f"The option {key} is given twice, with different values.", "Keep one of them.")
    if "lags" in chosen and "se" not in chosen and not base.se.covariance.uses_time:
        raise InputError("The option lags only tunes se=hac, and adds nothing to the model.", A_LAG)
    options = replace(base, given=given, **chosen)
    if options.is_auto and "gaps" not in given:
        options = replace(options, gaps="keep")
    if options.is_auto and "event" in given and "method" not in given:
        options = replace(options, method=ESTIMATORS["logistic"])
    return options


def _pairs(argument: object) -> Iterator[tuple[str, str]]:
    rows = as_rows(argument, "options")
    length = 0
    for number, row in enumerate(rows[: filled_height(rows)]):
        for cell in row:
            if isinstance(cell, CellError):
                raise InputError(f"The options hold the error {cell}.", "Mend the cell that it comes from.", cell)
            length += len(cell) if isinstance(cell, str) else cell is not None
        if length > limits.LONGEST_OPTIONS:
            limit = f"{limits.LONGEST_OPTIONS:,} characters"
            raise InputError(f"The options are over the limit of {limit}.", "Shorten them.", NUM)
        key = row[0]
        if len(row) == 2 and kind_of(key) is Kind.TEXT and "=" not in label(key).removesuffix("="):
            is_heading = number == 0 and label(key).lower() in ("option", "options", "key", "setting")
            if not is_blank(row[1]) and not is_heading:
                name = label(key).rstrip("=: ")
                _refuse_unclosed_brackets(label(row[1]))
                is_flag = name.lower() == "intercept" and row[1] == 1  # LINEST's 1 in a cell, not typed in a text
                yield name, "yes" if is_flag else label(row[1])
        else:
            for cell in row:
                yield from _pairs_in(cell, alone=len(rows) == len(row) == 1)


def _pairs_in(cell: object, alone: bool) -> Iterator[tuple[str, str]]:
    text = cell if isinstance(cell, str) else label(cell)
    _refuse_unclosed_brackets(text)
    for part in filter(None, split_outside(text, _BETWEEN_OPTIONS, _QUOTED)):
        key, equals, value = part.partition("=")
        if equals:
            yield key.strip(), value.strip()
        elif part == "0" and alone:
            raise InputError(
                "The options are a bare 0, which could be an empty cell.",
                'Write "intercept=no" for a fit through zero, or leave the options out.',
            )
        elif part.lower() in ("true", "false") or (part == "1" and alone):
            yield "intercept", "yes" if part == "1" else part
        else:
            raise InputError(
                f"The options hold {quoted(part)}, which is not of the form key=value.",
                "A semicolon ends an option, so use a comma inside a term, as in kink(Hours, 8)."
                if part.count(")") > part.count("(")
                else what_was_meant(part) or 'Write them as in "interval=prediction; level=90%".',
            )


def _refuse_unclosed_brackets(text: str) -> None:
    """A few may be part of a heading. But each costs a scan to the end of the text, at every split."""
    closed = _UP_TO_UNCLOSED.match(text) if text.count("[") > _MOST_UNCLOSED else None
    if closed and text.count("[", closed.end()) > _MOST_UNCLOSED:
        raise InputError(
            f"In the options, the [ of {quoted(text[closed.end() :])} is never closed.", "Put a ] after the heading."
        )


def asks_for_columns(argument: object) -> bool:
    """Whether the options, even faulty ones, mention an interval or `show=`."""
    try:
        return not read_options(argument).predicts_bare
    except InputError:
        return re.search("interval|show", str(argument), re.IGNORECASE) is not None
