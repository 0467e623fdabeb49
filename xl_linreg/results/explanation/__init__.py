"""LINEXPLAIN: the model in sentences that can go into an email.

The first rows stand alone as the answer, and a report's first page shows them: the effect of the focus or the top
driver, the next drivers (if any), how much is explained, the typical error, and the data that the model rests on.
"""

import textwrap
from collections.abc import Iterable

from xl_linreg.problem import Model
from xl_linreg.results.explanation import whole_model
from xl_linreg.results.explanation.drivers import Drivers
from xl_linreg.results.explanation.effects import focus_paragraphs
from xl_linreg.results.found_numbers import found_remark
from xl_linreg.results.methods import method_of
from xl_linreg.results.table import LONGEST_TEXT, Table

_CAUSATION = "This describes how the numbers move together. It does not show that one causes the other."


def explanation_table(model: Model) -> Table:
    wording = method_of(model)
    drivers = Drivers(model, wording)
    focus = [row for paragraph in focus_paragraphs(model, wording) for row in in_rows(paragraph)]
    details = drivers.paragraphs() or ([] if focus else [whole_model.fixed_part(model, wording)])
    searches = [found_remark(model, each) for each in model.found]
    answer = [
        searches if focus else [*searches, *details.pop(0)],
        drivers.next_in_order(),
        whole_model.share_explained(model, wording),
        whole_model.accuracy(model, wording),
        whole_model.coverage(model, drivers.names),
    ]
    packed = [in_rows(paragraph) for paragraph in answer]
    rows = focus + [row for each in packed for row in each[:1]] + [row for each in packed for row in each[1:]]
    details += whole_model.remarks(model, wording)
    if drivers.names:
        details += [*whole_model.written_out(model, wording), [_CAUSATION]]
    rows += [row for paragraph in details for row in in_rows(paragraph)]
    return Table(("Explanation",), (rows,), bare=True)


def in_rows(sentences: Iterable[str]) -> list[str]:
    """As many whole sentences in each row as a cell can hold."""
    rows: list[str] = []
    for sentence in filter(None, sentences):
        if rows and len(rows[-1]) + len(sentence) < LONGEST_TEXT:
            rows[-1] += f" {sentence}"
        else:
            rows += textwrap.wrap(sentence, LONGEST_TEXT, break_on_hyphens=False)
    return rows
