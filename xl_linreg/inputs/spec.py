"""A model as a value: its sheet and its options. Advice and searches edit it, and its text is written last."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from xl_linreg.inputs.options import DEFAULTS, Options, read_options
from xl_linreg.inputs.sample import Sample
from xl_linreg.inputs.sheet import Sheet
from xl_linreg.inputs.terms.focus import with_focus
from xl_linreg.inputs.terms.named_columns import other_requests
from xl_linreg.inputs.terms.parser import Expression, read_terms, spelled
from xl_linreg.inputs.terms.rows import sample_for


class SetOption(NamedTuple):
    key: str
    value: str | None
    """As it would be typed. None takes the option away."""


class AddTerms(NamedTuple):
    terms: tuple[str, ...]
    """Each as `terms=` spells it."""
    instead_of: int | None = None
    """The column of known_x whose plain term they replace."""


class LeaveOut(NamedTuple):
    column: int


Edit = SetOption | AddTerms | LeaveOut


@dataclass(frozen=True)
class ModelSpec:
    options: Options
    sheet: Sheet

    @cached_property
    def expressions(self) -> list[Expression]:
        return expressions_for(self.sheet, self.options)

    def sample(self) -> Sample:
        return sample_for(self.sheet, self.expressions, self.options)

    def to_text(self, keys: Iterable[str] | None = None) -> str:
        """Option text, with the terms first. It holds all that was given or edited, or only these keys."""
        given = self.options.given
        wanted = dict.fromkeys(["terms", *given] if keys is None else keys)
        return "; ".join(f"{key}={given[key]}" for key in wanted if key in given)

    def edit(self, *edits: Edit) -> "ModelSpec":
        """An edit of one term keeps every other. A new method takes away the options that it would refuse."""
        options, expressions = self.options, None
        for edit in edits:
            if isinstance(edit, SetOption):
                options = _with_option(options, edit)
            else:
                expressions = self._edited_terms(self.expressions if expressions is None else expressions, edit)
        if expressions is not None:
            options = _with_option(options, SetOption("terms", self._terms_text(expressions)))
        return ModelSpec(options, self.sheet)

    def _edited_terms(self, expressions: list[Expression], edit: AddTerms | LeaveOut) -> list[Expression]:
        if isinstance(edit, LeaveOut):
            return [each for each in expressions if edit.column not in each.columns]
        kept = [each for each in expressions if not (each.is_plain and each.columns == {edit.instead_of})]
        return kept + [each for term in edit.terms for each in read_terms(term, self.sheet)]

    def _terms_text(self, expressions: list[Expression]) -> str | None:
        """Only after a minus are the other columns understood, so without one every term is listed."""
        default = expressions_for(self.sheet, replace(self.options, terms=None))
        if expressions == default:
            return None
        used = {column for each in expressions for column in each.columns}
        unwanted = [f"-{spelled(each, self.sheet)}" for each in default if not each.columns & used]
        if not unwanted or all(each.text for each in expressions):
            return " + ".join(spelled(each, self.sheet) for each in expressions) or "none"
        named = {column for each in expressions if each.text for column in each.columns}
        return " + ".join(
            [" ".join(unwanted), *(spelled(each, self.sheet) for each in expressions if each.columns & named)]
        )


def _with_option(options: Options, edit: SetOption) -> Options:
    if edit.value is None:
        field = edit.key.replace(" ", "_")
        given = {key: text for key, text in options.given.items() if key != edit.key}
        return replace(options, given=given, **{field: getattr(DEFAULTS, field)})
    options = read_options([[edit.key, edit.value]], options)
    for key in options.unsuited_to(options.method) if edit.key == "method" else ():
        options = _with_option(options, SetOption(key, None))
    return options


def expressions_for(sheet: Sheet, options: Options) -> list[Expression]:
    """The columns of `se=cluster()` and `exposure=` are predictors only if `terms=` lists them."""
    others = {each.column for each in other_requests(sheet, options)}
    free = sheet._replace(taken=sheet.taken | others) if others else sheet
    return with_focus(read_terms(options.terms, free), options.focus, sheet)
