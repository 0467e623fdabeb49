"""The web add-ins that a workbook names. Each has a part in xl/webextensions/, which a list of task panes refers to."""

from xl_linreg.workbooks.addins import ADDIN_ID
from xl_linreg.workbooks.reading.package import Package


def task_panes_part(package: Package) -> str | None:
    return next(iter(package.related("", "webextensiontaskpanes")), None)


def web_addin_parts(package: Package, ours: bool) -> list[str]:
    """The parts that name our add-in, or else those that name any other."""
    panes = task_panes_part(package)
    parts = package.related(panes, "webextension") if panes else []
    return [part for part in parts if _names_our_addin(package, part) == ours]


def other_addins_functions(package: Package) -> frozenset[str]:
    """The custom functions that other add-ins declare, spelled as in a formula and in capitals."""
    roots = map(package.xml, web_addin_parts(package, ours=False))
    return frozenset((entry.text or "").upper() for root in roots for entry in root.iter("{*}customFunctionIds"))


def _names_our_addin(package: Package, part: str) -> bool:
    return any(ADDIN_ID in reference.get("id", "").lower() for reference in package.xml(part).iter("{*}reference"))
