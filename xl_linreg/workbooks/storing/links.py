"""The link from a workbook to the add-in for Windows, through which Excel finds our functions."""

from pathlib import PurePath

from lxml import etree

from xl_linreg.functions import FUNCTIONS
from xl_linreg.workbooks.formulas.spelling import is_addin, renumbered
from xl_linreg.workbooks.reading.book import WorkbookFile
from xl_linreg.workbooks.reading.package import OFFICE_RELATIONSHIPS, SPREADSHEET, PartKind, section, sibling_tag
from xl_linreg.workbooks.storing.formula_parts import edit_formulas

_LINK = (
    f'<externalLink xmlns="{SPREADSHEET}" xmlns:r="{OFFICE_RELATIONSHIPS}"><externalBook r:id="rId1">'
    '<sheetNames><sheetName val="Sheet1"/></sheetNames><definedNames>'
    + "".join(f'<definedName name="{name}"/>' for name in FUNCTIONS)
    + '</definedNames><sheetDataSet><sheetData sheetId="0"/></sheetDataSet></externalBook></externalLink>'
)
_IN_STARTUP_FOLDER = "http://schemas.microsoft.com/office/2006/relationships/xlExternalLinkPath/xlStartup"
STARTUP_ADDIN = PurePath("XLSTART", "xl-linreg.xlam")


def link_to_addin(book: WorkbookFile, addin: PurePath) -> int:
    """Make the workbook's link lead to `addin`, and return the number by which formulas know it."""
    package = book.package
    ours = [number for number, link in enumerate(book.links, 1) if is_addin(link)]
    for part in [book.link_parts[number - 1] for number in ours] or [_add_link(book)]:
        package.replace(part, _LINK)
        package.relate(part, *_relationship(addin), TargetMode="External")
    return ours[0] if ours else len(book.links) + 1


def _relationship(addin: PurePath) -> tuple[str, str]:
    """The type and target of a link. One into XLSTART names no folder, so it holds on any PC and names no user."""
    if addin.parent.name.upper() == "XLSTART":
        return _IN_STARTUP_FOLDER, addin.name
    address = str(addin).lstrip("/").replace("%", "%25").replace(" ", "%20").replace("#", "%23")
    return f"{OFFICE_RELATIONSHIPS}/externalLinkPath", f"file:///{address}"


def _add_link(book: WorkbookFile) -> str:
    """Add a link after all the others, and return its part."""
    package = book.package
    name = package.unused_name("externalLinks/externalLink{}.xml")
    link_id = package.add(book.part, PartKind.spreadsheet("externalLink"), name, _LINK)
    with package.editing(book.part) as root:
        references = section(root, "externalReferences", ("sheets", "functionGroups"))
        etree.SubElement(references, sibling_tag(root, "externalReference"), {f"{{{OFFICE_RELATIONSHIPS}}}id": link_id})
    return next(link.target for link in package.relationships(book.part) if link.id == link_id)


def remove_addin_links(book: WorkbookFile) -> None:
    """Remove every link to the add-in, and renumber the other links in every formula."""
    staying = [number for number, link in enumerate(book.links, 1) if not is_addin(link)]
    with book.package.editing(book.part) as root:
        for references in root.findall("{*}externalReferences"):
            for number, reference in enumerate(list(references), 1):
                if number not in staying:
                    references.remove(reference)
                    book.package.remove(book.part, book.link_parts[number - 1])
            if not staying:
                root.remove(references)
        # Excel also notes the folder where the workbook was last saved, which usually holds the same user name.
        for folder in root.findall("{*}AlternateContent/{*}Choice/{*}absPath/../.."):
            root.remove(folder)
    numbers = {old: new for new, old in enumerate(staying, 1)}
    for part, content in list(book.package.parts.items()):
        if part.endswith(".xml") and (len(numbers) < len(book.links) or b"linreg" in content):
            edit_formulas(book.package, part, lambda text, _: renumbered(text, numbers), cells_too=True)
