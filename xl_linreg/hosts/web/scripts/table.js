// Reads the table that a selection means. Python decides where that is.
import { askPython } from "./python.js";
import { inExcel, rangeAt, readExcel, readWorkbook } from "./workbook.js";

const CELLS_AT_ONCE = 50_000; // Excel on the web answers a request with at most 5 MB

/** Excel moves a tracked range with its cells, as rows are inserted or its sheet is renamed. */
export function trackSelection() {
  return inExcel(async (context) => {
    const selected = context.workbook.getSelectedRange().track().load("address");
    selected.worksheet.load("id");
    await context.sync().catch((error) => {
      throw error.code === "InvalidSelection" ? new Error("Select one block of cells, or one cell inside your table.") : error;
    });
    return selected;
  });
}

/** The table as it now is. Its `values` go to Python apart from the rest. */
export async function readTable(tracked) {
  const around = await inExcel((context) => readSurroundings(context, tracked), tracked).catch((error) => {
    throw error.code ? new Error(`Excel no longer finds the table (${error.message}). Select a cell in it again.`) : error;
  });
  const blockValues = await readValues(around.block);
  const { place, samples } = await askPython("find_table", around, [blockValues]);
  const formats = await readExcel(async (context) => {
    const cells = samples.map((cell) => rangeAt(context, place.address).worksheet.getRange(cell).load("numberFormat"));
    await context.sync();
    return cells.map((cell) => cell.numberFormat[0][0]);
  });
  const values = place.address === around.block ? blockValues : await readValues(place.address);
  const { totals, date1904, facts } = await readWorkbook();
  const hidden = await readExcel(async (context) => {
    const visible = rangeAt(context, place.address).getVisibleView().load("rowCount");
    await context.sync();
    return values.length - visible.rowCount;
  });
  return { values, table: { place, formats, totals, hidden, facts: await facts(place.address, values), date1904: await date1904() } };
}

async function readSurroundings(context, selected) {
  selected.load("address");
  const block = selected.getBoundingRect(selected.getSurroundingRegion()).getEntireColumn().getUsedRangeOrNullObject(true).load("address");
  const corner = selected.getCell(0, 0).load("address");
  const touched = selected.getTables(false).load("items/name,items/showHeaders,items/showTotals");
  await context.sync();
  const ranges = touched.items.map((table) => table.getRange().load("address"));
  await context.sync();
  return {
    selected: selected.address,
    block: (block.isNullObject ? corner : block).address,
    tables: touched.items.map(({ name, showHeaders, showTotals }, at) => ({ name, showHeaders, showTotals, address: ranges[at].address })),
  };
}

/** The cells as a formula's argument would hold them: null for a blank, and an error by its code. */
function readValues(address) {
  return readExcel(async (context) => {
    const whole = rangeAt(context, address).load("rowCount,columnCount");
    await context.sync();
    const rows = [];
    while (rows.length < whole.rowCount) {
      const end = Math.min(rows.length + Math.ceil(CELLS_AT_ONCE / whole.columnCount), whole.rowCount);
      const part = whole.getRow(rows.length).getBoundingRect(whole.getRow(end - 1)).load("values,valueTypes");
      await context.sync();
      const cell = (value, type) => (type === "Empty" ? null : type === "Error" ? { code: value } : value);
      part.values.forEach((row, at) => rows.push(row.map((value, column) => cell(value, part.valueTypes[at][column]))));
    }
    return rows;
  });
}
