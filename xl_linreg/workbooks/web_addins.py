"""The records in xl/webextensions/ by which Excel finds a workbook's add-ins for Mac and the web ([MS-OWEXML])."""

from lxml import etree

from xl_linreg.functions import FUNCTIONS
from xl_linreg.workbooks.addins import ADDIN_ID, ADDIN_VERSION
from xl_linreg.workbooks.formulas.spelling import WEB_PREFIX
from xl_linreg.workbooks.reading.package import OFFICE_RELATIONSHIPS, Package, PartKind, relationship_id, sibling_tag

_SCHEMAS = "http://schemas.microsoft.com/office"
_PANES = PartKind(
    "application/vnd.ms-office.webextensiontaskpanes+xml", f"{_SCHEMAS}/2011/relationships/webextensiontaskpanes"
)
_EXTENSION = PartKind("application/vnd.ms-office.webextension+xml", f"{_SCHEMAS}/2011/relationships/webextension")
_PANES_PART = "xl/webextensions/taskpanes.xml"
_NO_PANES = f'<wetp:taskpanes xmlns:wetp="{_SCHEMAS}/webextensions/taskpanes/2010/11"/>'
_CLOSED_PANE = {"dockstate": "right", "visibility": "0", "width": "350", "row": "0"}
_FUNCTION_IDS = "".join(f"<we:customFunctionIds>{WEB_PREFIX}{name}</we:customFunctionIds>" for name in FUNCTIONS)
# The first reference finds an add-in that an administrator deployed, and the second one that its user added. One from a
# shared folder is known by that folder's path, which we cannot know. Both GUIDs match files that Excel saved.
_RECORD = (
    f'<we:webextension xmlns:we="{_SCHEMAS}/webextensions/webextension/2010/11"'
    f' xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" id="{{{ADDIN_ID.upper()}}}">'
    f'<we:reference id="{ADDIN_ID}" version="{ADDIN_VERSION}" store="EXCatalog" storeType="EXCatalog"/>'
    "<we:alternateReferences>"
    f'<we:reference id="{ADDIN_ID}" version="{ADDIN_VERSION}" store="developer" storeType="Registry"/>'
    "</we:alternateReferences><we:properties/><we:bindings/><we:snapshot/><we:extLst>"
    '<a:ext uri="{D87F86FE-615C-45B5-9D79-34F1136793EB}"><we:containsCustomFunctions/></a:ext>'
    '<a:ext uri="{7C84B067-C214-45C3-A712-C9D94CD141B2}">'
    f"<we:customFunctionIdList>{_FUNCTION_IDS}</we:customFunctionIdList></a:ext>"
    "</we:extLst></we:webextension>"
)


def name_web_addin(package: Package) -> None:
    """A record that is there already stays, because Excel noted in it where this user's add-in came from."""
    if _web_addin_parts(package, ours=True):
        return
    panes = _task_panes_part(package)
    if panes is None:
        package.add("", _PANES, panes := _PANES_PART, _NO_PANES)
    record_id = package.add(panes, _EXTENSION, package.unused_name("webextension{}.xml"), _RECORD)
    with package.editing(panes) as root:
        pane = etree.SubElement(root, sibling_tag(root, "taskpane"), _CLOSED_PANE)
        reference = {f"{{{OFFICE_RELATIONSHIPS}}}id": record_id}
        etree.SubElement(pane, sibling_tag(root, "webextensionref"), reference, {"r": OFFICE_RELATIONSHIPS})


def remove_web_addin(package: Package) -> None:
    """Excel would otherwise ask whoever opens the file to install it. Other add-ins stay."""
    panes, ours = _task_panes_part(package), _web_addin_parts(package, ours=True)
    if not (panes and ours):
        return
    ids = {link.id for link in package.relationships(panes) if link.target in ours}
    with package.editing(panes) as root:
        for reference in root.findall("{*}taskpane/{*}webextensionref"):
            if relationship_id(reference) in ids:
                root.remove(next(reference.iterancestors()))
    for part in ours:
        package.remove(panes, part)
    if len(root) == 0:
        package.remove("", panes)


def _task_panes_part(package: Package) -> str | None:
    return next(iter(package.related("", "webextensiontaskpanes")), None)


def _web_addin_parts(package: Package, ours: bool) -> list[str]:
    """The parts that name our add-in, or else those that name any other."""
    panes = _task_panes_part(package)
    parts = package.related(panes, "webextension") if panes else []
    return [part for part in parts if _names_our_addin(package, part) == ours]


def other_addins_functions(package: Package) -> frozenset[str]:
    """The custom functions that other add-ins declare, spelled as in a formula and in capitals."""
    roots = map(package.xml, _web_addin_parts(package, ours=False))
    return frozenset((entry.text or "").upper() for root in roots for entry in root.iter("{*}customFunctionIds"))


def _names_our_addin(package: Package, part: str) -> bool:
    return any(ADDIN_ID in reference.get("id", "").lower() for reference in package.xml(part).iter("{*}reference"))
