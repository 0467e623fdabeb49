"""How headings, lists and numbers are spelled in option text."""

import math
import re

BRACKETED = r"\[(?:[^\]]|\]\])*+\]"
_ORDINARY_NAME = re.compile(r"[^\W\d_][\w ]*")
_NUMBER = re.compile(r"[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:e[-+]?[0-9]{1,3})?")


def bracketed(name: str) -> str:
    """A heading as option text must spell it."""
    return name if _ORDINARY_NAME.fullmatch(name) and name.lower() != "none" else f"[{name.replace(']', ']]')}]"


def in_place_of(name: str, term: str) -> str:
    """Option text that uses a column as `term`. The minus keeps the other columns, which `term` alone would drop."""
    return f"terms=-{name} + {term}"


def unbracketed(text: str) -> str:
    text = text.strip()
    return text[1:-1].replace("]]", "]") if re.fullmatch(BRACKETED, text) else text


def split_outside(text: str, separator: str, quoting: str = BRACKETED) -> list[str]:
    """Split at a pattern, but not inside square brackets."""
    parts, start = [], 0
    for found in re.finditer(f"{quoting}|(?P<separator>{separator})", text):
        if found["separator"]:
            parts.append(text[start : found.start()].strip())
            start = found.end()
    return [*parts, text[start:].strip()]


def option_number(text: str) -> float:
    """NaN if it is not a number. A decimal comma is a point."""
    compact = "".join(text.split()).lower()
    number = float(compact.replace(",", ".")) if _NUMBER.fullmatch(compact) else math.nan
    return number if math.isfinite(number) else math.nan
