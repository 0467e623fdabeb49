"""What a sentence calls a driver. A table keeps the name that terms= uses."""

from xl_linreg.inputs.terms.encoding import Encoding
from xl_linreg.wording import short


def names_in_words(encoding: Encoding) -> dict[str, str]:
    """Only of the drivers that are named like a formula: month(Date) is "the month", and trend(Date) "the trend"."""
    calendar = [each for each in encoding.predictors if each.read_as == "dates"]
    names = {}
    for each in calendar:
        is_alone = all(other.driver == each.driver for other in calendar if other.keyword == each.keyword)
        names[each.driver] = f"the {each.keyword}" if is_alone else f"the {each.keyword} of {short(each.heading, 24)}"
    return names


def name_in_words(encoding: Encoding, driver: str, longest: int = 40) -> str:
    return names_in_words(encoding).get(driver) or short(driver, longest)
