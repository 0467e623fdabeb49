"""A y of two values, such as Won and Lost, read as 1 for the event and 0 for the other."""

import numpy as np

from xl_linreg.errors import NUM, InputError
from xl_linreg.inputs.values.cells import Kind, category_key, label
from xl_linreg.inputs.values.columns import Numbers, as_categories
from xl_linreg.inputs.values.conversion import Reading
from xl_linreg.model.arrays import Mask
from xl_linreg.wording import listing, nearest, quoted, short

_EVENTS = ("1", "true", "yes")
NO_OUTCOMES = ("", "")
"""y is an amount or a share."""


def are_opposites(other: str, event: str) -> bool:
    """Anyone would take a chance to be of this event."""
    return (other.lower(), event.lower()) in (("0", "1"), ("false", "true"), ("no", "yes"), ("n", "y"))


def require_event(name: str, outcomes: tuple[str, str], chosen: str | None) -> None:
    """For a result that does not say which outcome its chances are of. A reader could take them the wrong way."""
    if outcomes != NO_OUTCOMES and chosen is None and not are_opposites(*outcomes):
        other, event = outcomes
        raise InputError(
            f"{short(name)} is {quoted(other)} or {quoted(event)}, and this result cannot say which it is about.",
            f'Add "event={short(other)}" or "event={short(event)}" to the options.',
        )


def holds_shares(reading: Reading, set_aside: Mask | None) -> bool:
    values = reading.values if set_aside is None else reading.values[~set_aside]
    return bool(((values > 0) & (values < 1)).any() and not ((values < 0) | (values > 1)).any())


def as_outcomes(reading: Reading, set_aside: Mask | None, event: str | None) -> tuple[Numbers, tuple[str, str]]:
    """The column as 0 and 1, and the two values that those stand for."""
    source = reading.source
    if source.complete and event is None and _holds_zero_and_one(reading):
        return Numbers(source, reading.values, None), ("0", "1")
    categories = as_categories(reading, _not_outcomes(reading, set_aside))
    labels = [label(cell) for cell in categories.cells]
    if len(labels) != 2:
        counts = np.bincount(categories.codes + 1, minlength=1)[1:].tolist()
        raise _not_two_values(source.name, labels, counts, not np.isnan(reading.values).all())
    if event is None:
        at = next((at for at, key in enumerate(categories.keys) if key in _EVENTS and categories.keys[1] != "2"), 1)
    elif category_key(event) in categories.keys:
        at = categories.keys.index(category_key(event))
    else:
        raise InputError(f"{short(source.name)} is never {quoted(event)}, the event.", nearest(event, labels))
    values = np.where(categories.codes < 0, np.nan, categories.codes == at)
    return Numbers(source, values, categories.missing), (labels[1 - at], labels[at])


def two_texts(reading: Reading, set_aside: Mask | None) -> list[str]:
    """The two texts that the column holds, if it holds nothing else."""
    if reading.kinds is None or not (reading.kinds == Kind.TEXT).any():
        return []
    ignored = _not_outcomes(reading, set_aside)
    if (reading.kinds[~ignored] == Kind.TEXT).sum() < 3 or not np.isnan(reading.values[~ignored]).all():
        return []
    labels = [label(cell) for cell in as_categories(reading, ignored).cells]
    return labels if len(labels) == 2 else []


def refuse_two_texts(reading: Reading, set_aside: Mask | None) -> None:
    """Without method=logistic, a y of Yes and No would be blamed on its first cell."""
    if labels := [quoted(each) for each in two_texts(reading, set_aside)]:
        raise InputError(
            f"{short(reading.source.name)} holds the two texts {listing(labels)}, and a line needs numbers.",
            'Add "method=logistic" to the options, to model the chance of one of them.',
        )


def _holds_zero_and_one(reading: Reading) -> bool:
    ones, zeros = (int(np.count_nonzero(reading.values == each)) for each in (1, 0))
    return ones > 0 and zeros > 0 and ones + zeros == len(reading.values)


def _not_outcomes(reading: Reading, set_aside: Mask | None) -> Mask:
    """Missing marks are gaps. So is FALSE in a column with no TRUE, where IF(test, y) has filtered the row out."""
    ignored = np.zeros(len(reading.values), bool) if set_aside is None else set_aside.copy()
    if reading.kinds is not None:
        ignored |= reading.kinds == Kind.MISSING_WORD
        if not (reading.kinds == Kind.TRUE).any():
            ignored |= reading.kinds == Kind.FALSE
    return ignored


def _not_two_values(name: str, labels: list[str], counts: list[int], are_numbers: bool) -> InputError:
    if len(labels) < 2:
        held = f"is always {quoted(labels[0])}" if labels else "has no values"
        return InputError(
            f"{short(name)} {held}, so there is no chance to model.", "Include rows of both outcomes.", NUM
        )
    commonest = [quoted(labels[at]) for at in np.argsort(-np.array(counts), kind="stable")[:4]]
    return InputError(
        f"method=logistic needs a y of two values, but {short(name)} has {len(labels):,}: "
        f"{listing(commonest, 4, total=len(labels))}.",
        "For shares from 0 to 1, give the trials as weights. For counts, use method=poisson."
        if are_numbers and len(labels) > 4
        else "Correct the odd ones, name them in missing=, or use another method.",
    )
