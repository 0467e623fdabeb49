"""The sentences about `focus=`, with which an explanation opens."""

import math

from xl_linreg.errors import NA, InputError
from xl_linreg.problem import Model
from xl_linreg.results.effects.focus import FocusEffect, focus_effects
from xl_linreg.results.estimate import Bounded
from xl_linreg.results.explanation import phrases
from xl_linreg.results.explanation.effects import NO_EFFECT
from xl_linreg.results.methods.base import Method
from xl_linreg.wording import figure, percent


def focus_paragraphs(model: Model, wording: Method) -> list[list[str]]:
    try:
        return [_paragraph(model, wording, effect) for effect in focus_effects(model)]
    except InputError as error:
        if error.error != NA:
            raise
        return [[error.problem, error.fix]]


def _paragraph(model: Model, wording: Method, effect: FocusEffect) -> list[str]:
    scale, level, compared = model.scale, model.options.level, list(effect.contrasts.items())
    scenarios = compared[0][0].scenarios

    def in_y_units(size: Bounded) -> str:
        write = scale.effect if scale.effects_differ_by_row else lambda change, more: figure(abs(change), 4 + more)
        return phrases.amount(size, write, level, scale.effect_unit)

    size = in_y_units(effect.change)
    if effect.change.value and not math.isnan(effect.percent.value):
        share = phrases.amount(effect.percent, lambda change, more: percent(abs(change), 3 + more), level)
        size += f", or {share.replace(f'{percent(level, 6)} interval ', '')}"
    if scenarios.feedback or any(
        each.uses_other_rows for axis, _ in compared for each in scenarios.places[axis.driver]
    ):
        size += " in the long run"
    has_others = len(scenarios.places) > len(compared)
    raw = in_y_units(Bounded(effect.raw)) if (has_others or not scale.is_linear) and not math.isnan(effect.raw) else ""
    if len(compared) == 1:
        finding = f"{phrases.opening(*compared[0])}, {wording.subject} {size}{', other things equal' * has_others}."
    else:
        both = " and ".join(phrases.new_value(*each) for each in compared)
        finding = f"By the difference in differences, {wording.subject} {size} where {both}."
    doubt = NO_EFFECT if effect.change.could_be_zero else ""
    compared_raw = "it" if model.estimator.loss.predicts_mean else "the average"
    return [finding, doubt, raw and f"Before allowing for anything else, {compared_raw} is {raw}."]
