"""The questions in catalogue.toml, and the formula for each."""

import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from string import Formatter

from xl_linreg.functions import FUNCTIONS
from xl_linreg.inputs.options import bracketed, read_options

_LONGEST_LITERAL = 255
_WHOLE_COLUMNS = ("actual", "predicted")


@dataclass(frozen=True)
class Field:
    """Something that the user chooses. catalogue.toml explains each attribute, here and in `Question`."""

    label: str
    takes: str
    prefer: str = ""
    blank: str = ""
    kind: str = ""
    default: str = ""
    choices: Sequence[str] = ()


@dataclass(frozen=True)
class Picks:
    """What was chosen, as a formula needs it."""

    values: Mapping[str, object]
    """By field: a heading, a number, rows of cells, or text for an option."""
    other_columns: Sequence[str] = ()
    """All but y, as terms= spells them. They are the terms by default."""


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
        """An option or a term whose field was left blank is left out. An option that the user typed wins."""
        options, typed = [], str(picks.values.get("options", ""))
        for option in filter(None, [*self.options.split("; "), "time={time}"]):
            key, _, value = option.partition("=")
            text = " + ".join(filter(None, (_filled(term, picks.values) for term in value.split(" + "))))
            if key == "terms" and "drivers" in picks.values:
                text = _shortest(text or "none", picks.other_columns)
            if text and key not in read_options(typed).given:
                options.append(f"{key}={text}")
        return "; ".join(filter(None, [*options, typed]))

    def arguments_for(
        self, function: str, picks: Picks, options: str, table: object, column: Callable[[str], object]
    ) -> dict[str, object]:
        """By parameter, in order. None is an omitted argument. `column` gives one of the table's by its heading."""
        values = {**picks.values, "table": table}
        given = {"known_y": values["y"], "known_x": table, "options": options or None}
        for parameter, key in self.arguments.items():
            given[parameter] = column(str(values[key])) if parameter in _WHOLE_COLUMNS else values.get(key)
        return {parameter.name: given.get(parameter.name) for parameter in FUNCTIONS[function].parameters}

    @property
    def example_formula(self) -> str:
        picks, name = Picks(self.example), self.example["table"]
        table, options = Verbatim(f"{name}[#All]"), self.options_for(picks)
        given = self.arguments_for(self.function, picks, options, table, lambda at: Verbatim(f"{name}[[#All],[{at}]]"))
        return formula(self.function, given)


class Verbatim(str):
    """Text that goes into a formula or an option as it is."""


def formula(function: str, arguments: Mapping[str, object]) -> str:
    return f"={function}({', '.join(map(_spelled, arguments.values())).rstrip(', ')})"


def _spelled(value: object) -> str:
    if value is None or isinstance(value, Verbatim):
        return value or ""
    if isinstance(value, str):
        pieces = (value[at : at + _LONGEST_LITERAL] for at in range(0, len(value) or 1, _LONGEST_LITERAL))
        return "&".join('"' + piece.replace('"', '""') + '"' for piece in pieces)
    if isinstance(value, list):
        return "{" + ";".join(",".join(map(_spelled, row)) for row in value) + "}"
    return repr(value).removesuffix(".0").upper()


def _shortest(terms: str, columns: Sequence[str]) -> str:
    """Where nearly every column is used as it is, name only those that are not."""
    listed = terms.split(" + ")
    unused = [f"-{column}" for column in columns if column not in listed]
    return " ".join(unused) if set(listed) <= set(columns) and 3 * len(unused) < len(listed) else terms


def _filled(template: str, values: Mapping[str, object]) -> str:
    used = {key: values.get(key) for _, key, _, _ in Formatter().parse(template) if key}
    if not all(used.values()):
        return ""
    headings = {key: bracketed(value) for key, value in used.items() if type(value) is str and key != "start"}
    return template.format_map(used | headings | {key: _spelled(used[key]) for key in used if type(used[key]) is float})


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
