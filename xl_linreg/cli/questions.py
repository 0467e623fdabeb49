"""`xl-linreg questions`: finds the formula for a question."""

from typing import Annotated

import typer

from xl_linreg.errors import InputError


def questions(
    words: Annotated[list[str] | None, typer.Argument(help="Such as: pay gap. Leave them out for all.")] = None,
) -> None:
    """List the questions that the functions answer, each with an example of its formula."""
    from xl_linreg.presentation.questions.catalogue import matching

    if not (found := matching(" ".join(words or []))):
        raise InputError("No question has those words.", "List them all with: xl-linreg questions")
    for question in found:
        print(f"{question.text}\n  {question.example_formula}")
