"""How names, numbers and lists are written in a sentence."""

import difflib
import math
import unicodedata
from collections.abc import Iterable, Sequence

_LONGEST_QUOTE = 40
_LONGEST_MESSAGE = 255
_ROOM_FOR_A_PROBLEM = 110  # besides the name that it quotes


def match_key(text: str) -> str:
    """What two spellings of one heading or category have in common."""
    return " ".join(unicodedata.normalize("NFC", text).split()).casefold()


def short(text: str, longest: int = _LONGEST_QUOTE) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, this leaves a name or an address further on as it is."""
    return text[:1].upper() + text[1:]


def quoted(text: str) -> str:
    return f'"{short(text.strip())}"'


def listing(items: Sequence[str], most: int = 5, joiner: str = "and", total: int = 0, longest: int = 48) -> str:
    """As in "a, b and c", or "a, b and 7 more". `total` counts items that were not passed."""
    total = total or len(items)
    shown = [short(item, longest) for item in items[:most]]
    if total > len(shown):
        shown.append(f"{total - len(shown):,} more")
    return f" {joiner} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def joined(*sentences: str) -> str:
    """Those that are not empty, as one text."""
    return " ".join(filter(None, sentences))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def figure(value: float, digits: int = 4) -> str:
    """About `digits` significant digits, and every digit before the point. Years get no thousands separator."""
    if not 1e-4 <= abs(value) < 1e15:
        return f"{value + 0.0:.{digits}g}"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value))))
    text = f"{value:{',' if abs(value) >= 10_000 else ''}.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def amount(value: float) -> str:
    """Three digits, or all the whole ones."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else figure(value, 3)


def percent(share: float, digits: int = 3) -> str:
    return f"{figure(100 * share, digits)}%"


def digits_to_tell_from_one(value: float) -> int:
    return 1 - math.floor(math.log10(abs(1 - value))) if 1e-13 < abs(1 - value) < 1 else 0


def share_near_one(share: float) -> str:
    """A percentage with enough digits that only the whole reads as 100%."""
    return percent(share, max(3, digits_to_tell_from_one(share) - 1))


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else "p > 0.99" if p > 0.99 else f"p = {figure(p, 2)}"


def closest(wrong: str, choices: Iterable[str]) -> str | None:
    """The choice that was probably meant: one with a slip in it, or one that was cut short or run on."""
    by_key, key = {match_key(choice): choice for choice in choices}, match_key(wrong)[:200]
    close = difflib.get_close_matches(key, by_key, n=1, cutoff=0.7) or [
        each for each in by_key if min(len(each), len(key)) >= 3 and (each in key or key in each)
    ]
    return by_key[min(close, key=lambda each: abs(len(each) - len(key)))] if close else None


def nearest(wrong: str, choices: Iterable[str], problem: str = "") -> str:
    """The advice for a name that is not among the choices. It lists as many as fit in a message after `problem`."""
    by_key = {match_key(choice): choice for choice in choices}
    if (close := closest(wrong, by_key.values())) is not None:
        return f"Did you mean {quoted(close)}?"
    names = list(by_key.values())
    room = _LONGEST_MESSAGE - 1 - (len(problem) or _ROOM_FOR_A_PROBLEM + len(quoted(wrong)))
    lists = (f"Use {listing(names, most, 'or')}." for most in range(min(len(names), room // 3), 1, -1))
    return next((each for each in lists if len(each) <= room), f"Use {listing(names, 1, 'or')}.")


def term_key(name: str) -> str:
    """As `match_key`, and also blind to the ways in which one term can be spelled."""
    return match_key(name).replace(" ", "").replace("*", "×").replace("log(", "ln(")
