// Adds a question's answer as Python lays it out, on new sheets or in empty columns. No existing cell is written.
import { watchCalls } from "./calls.js";
import { draw, fitRows } from "./draw.js";
import { askPython } from "./python.js";
import { inExcel, rangeAt, readExcel } from "./workbook.js";

/**
 * `asked` holds the question, what was chosen and the table. Gives the `sheet` and `cell` where the answer starts, the
 * ids of the sheets `added`, what was `lost` in drawing it, and the `problem` if its first formula fails in the sheet.
 */
export async function insert(asked, values, isBeside) {
  const room = await readExcel((context) => readRoom(context, asked.table.place.address, isBeside));
  const steps = await askPython("steps", { ...asked, ...room }, [values]);
  const ours = steps.filter(([action, , , content]) => action === "table" && content.startsWith("=LIN"));
  const cells = ours.map(([, sheet, address]) => `'${sheet.replaceAll("'", "''")}'!${address.split(":")[0]}`);
  const { done, reasons, shown } = await watchCalls(cells, () => draw(steps));
  await inExcel((context) => fitRows(context, steps)).catch(() => {});

  const [, sheet, cell] = steps.at(-1);
  const isUnknown = shown[0].value === "#NAME?";
  const problem = isUnknown ? await askPython("advice", { error: "#NAME?", formula: ours[0][3], was_called: false }) : reasons[0];
  return { sheet, cell, ...done, problem };
}

async function readRoom(context, address, isBeside) {
  const home = rangeAt(context, address).worksheet;
  const protection = (isBeside ? home : context.workbook).protection.load("protected");
  const sheets = context.workbook.worksheets.load("items/name");
  const used = home.getUsedRange().load("address");
  await context.sync();
  if (protection.protected && isBeside) throw new Error("This sheet is protected. Choose Review > Unprotect Sheet to lift that.");
  if (protection.protected) {
    throw new Error("This workbook's structure is protected, so no sheet can be added. Choose Review > Protect Workbook to lift that.");
  }
  return { taken: sheets.items.map((sheet) => sheet.name), used: isBeside ? used.address : null };
}
