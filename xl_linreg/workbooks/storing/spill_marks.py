"""The workbook's metadata part, which tells a dynamic array from a Ctrl+Shift+Enter formula."""

from lxml import etree

from xl_linreg.workbooks.reading.book import WorkbookFile
from xl_linreg.workbooks.reading.package import SPREADSHEET, Element, PartKind, section, sibling_tag

_DYNAMIC_ARRAYS = "http://schemas.microsoft.com/office/spreadsheetml/2017/dynamicarray"
_ALLOWED = "copy pasteAll pasteValues merge splitFirst rowColShift clearFormats clearComments assign coerce cellMeta"
_FIRST_SECTIONS = ("metadataTypes", "metadataStrings", "mdxMetadata", "futureMetadata")


def spill_mark(book: WorkbookFile) -> str:
    """The value of `cm` that marks a cell as a dynamic array. The workbook gains the record if it lacks one."""
    package = book.package
    if not package.related(book.part, "sheetMetadata"):
        package.add(
            book.part, PartKind.spreadsheet("sheetMetadata"), "metadata.xml", f'<metadata xmlns="{SPREADSHEET}"/>'
        )
    with package.editing(package.related(book.part, "sheetMetadata")[0]) as root:
        types = section(root, "metadataTypes", ())
        if "XLDAPR" not in [kind.get("name") for kind in types]:
            _append(types, "metadataType", name="XLDAPR", minSupportedVersion="120000")
            types[-1].attrib.update(dict.fromkeys(_ALLOWED.split(), "1"))
        type_number = str([kind.get("name") for kind in types].index("XLDAPR") + 1)

        blocks = section(root, "futureMetadata", _FIRST_SECTIONS, name="XLDAPR")
        wanted = {"fDynamic": "1", "fCollapsed": "0"}
        properties = [dict(found.attrib) for found in blocks.iter("{*}dynamicArrayProperties")]
        if wanted not in properties:
            extensions = etree.SubElement(_append(blocks, "bk"), sibling_tag(root, "extLst"))
            extension = etree.SubElement(extensions, sibling_tag(root, "ext"))
            extension.set("uri", "{bdbb8cdc-fa1e-496e-a857-3c3f30c029c3}")
            etree.SubElement(
                extension, f"{{{_DYNAMIC_ARRAYS}}}dynamicArrayProperties", wanted, {"xda": _DYNAMIC_ARRAYS}
            )
            properties.append(wanted)

        cells = section(root, "cellMetadata", _FIRST_SECTIONS)
        record = {"t": type_number, "v": str(properties.index(wanted))}
        records = [[dict(found.attrib) for found in block] for block in cells]
        if [record] not in records:
            etree.SubElement(_append(cells, "bk"), sibling_tag(root, "rc"), record)
            records.append([record])
        return str(records.index([record]) + 1)


def _append(parent: Element, tag: str, **attributes: str) -> Element:
    parent.set("count", str(len(parent) + 1))
    return etree.SubElement(parent, sibling_tag(parent, tag), attributes)
