"""The questions in catalogue.toml, and the formula for each."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from string import Formatter

from xl_linreg.functions import FUNCTIONS
from xl_linreg.inputs.options import bracketed

_LONGEST_LITERAL = 255


@dataclass(frozen=True)
class Field:
    """Something that the user chooses. catalogue.toml explains each attribute, here and in `Question`."""

    label: str
    takes: str
    prefer: str = ""
    blank: str = ""
    of: str = ""
    choices: Sequence[str] = ()


@dataclass(frozen=True)
class Picks:
    """What was chosen, as a formula needs it."""

    values: Mapping[str, object]
    """By field: a heading, a number, or rows of cells. For `drivers`, the text of its terms."""
    all_terms: frozenset[str] = frozenset()
    """The terms that the table has by default, which need no terms=."""


@dataclass(frozen=True)
class Question:
    key: str
    text: str
    group: str
    search: str
    fields: Sequence[str]
    function: str = ""
    arguments: Mapping[str, str] = field(default_factory=dict)
    options: str = ""
    chooses: bool = False
    in_words: Mapping[str, str] = field(default_factory=dict)
    preview: Sequence[str] = ()
    chart: str = ""
    per_row: bool = False
    sheet: str = "Answer"
    example: Mapping[str, object] = field(default_factory=dict)

    def options_for(self, picks: Picks) -> str:
        """An option or a term whose field was left blank is left out."""
        options = []
        for option in filter(None, self.options.split("; ")):
            key, _, value = option.partition("=")
            terms = " + ".join(filter(None, (_filled(term, picks.values) for term in value.split(" + "))))
            if terms and not (key == "terms" and set(terms.split(" + ")) == picks.all_terms):
                options.append(f"{key}={terms}")
        return "; ".join(options)

    def arguments_for(self, function: str, picks: Picks, table: object, options: str) -> dict[str, object]:
        """By parameter, in order. None is an omitted argument."""
        given = {"known_y": picks.values["y"], "known_x": table, "options": options or None}
        given |= {parameter: picks.values.get(key) for parameter, key in self.arguments.items()}
        return {parameter.name: given.get(parameter.name) for parameter in FUNCTIONS[function].parameters}

    @property
    def example_formula(self) -> str:
        picks, table = Picks(self.example), Reference(f"{self.example['table']}[#All]")
        return formula(self.function, self.arguments_for(self.function, picks, table, self.options_for(picks)))


class Reference(str):
    """Text that goes into a formula as it is."""


def formula(function: str, arguments: Mapping[str, object]) -> str:
    return f"={function}({', '.join(map(_spelled, arguments.values())).rstrip(', ')})"


def _spelled(value: object) -> str:
    if value is None or isinstance(value, Reference):
        return value or ""
    if isinstance(value, str):
        pieces = (value[at : at + _LONGEST_LITERAL] for at in range(0, len(value) or 1, _LONGEST_LITERAL))
        return "&".join('"' + piece.replace('"', '""') + '"' for piece in pieces)
    if isinstance(value, list):
        return "{" + ";".join(",".join(map(_spelled, row)) for row in value) + "}"
    return repr(value).removesuffix(".0").upper()


def _filled(template: str, values: Mapping[str, object]) -> str:
    used = {key: values.get(key) for _, key, _, _ in Formatter().parse(template) if key}
    if not all(used.values()):
        return ""
    is_heading = {key: isinstance(value, str) and key != "drivers" for key, value in used.items()}
    return template.format_map(
        {key: bracketed(str(value)) if is_heading[key] else value for key, value in used.items()}
    )


def matching(words: str) -> list[Question]:
    """The questions that share the start of a word with `words`, best first. scripts/search.js does the same."""
    stems = [word[:5] for word in re.findall(r"\w+", words.lower()) if word not in COMMON_WORDS]

    def score(question: Question) -> int:
        return sum(bool(re.search(rf"\b{stem}", f"{question.text} {question.search}".lower())) for stem in stems)

    return sorted(filter(score, FORMULA_QUESTIONS), key=score, reverse=True) if stems else FORMULA_QUESTIONS


_CATALOGUE = tomllib.loads((files(__package__) / "catalogue.toml").read_text("utf-8"))
COMMON_WORDS = _CATALOGUE["common_words"].split()
FIELDS = {key: Field(**entry) for key, entry in _CATALOGUE["fields"].items()}
QUESTIONS = {key: Question(key, **entry) for key, entry in _CATALOGUE["questions"].items()}
FORMULA_QUESTIONS = [question for question in QUESTIONS.values() if question.function]
"""All but Analyse Table, which adds a whole report."""
